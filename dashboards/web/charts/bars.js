/** Estimates as bars with their intervals. They are table cells, so they read aloud and take the keyboard. */

/** @import { Estimate, Metric } from "#api" */
/** @import { Column } from "../ui/table.js" */

import { isExact, isThin } from "../lib/evidence.js";
import { amount, basis, count, interval, words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { toSessions } from "../lib/links.js";
import { groupOf, groupsOf } from "../lib/metrics.js";
import { modelOf, useModelStyle } from "../lib/models.js";
import { link } from "../lib/route.js";
import { Model } from "../ui/model.js";
import { Table } from "../ui/table.js";

const SMALL_GROUP = 30;

/** The value of a full bar. A small group may run off the end, or it would flatten the rest. @param {Estimate[]} rows */
export function barScale(rows) {
  const top = (/** @type {Estimate[]} */ some) =>
    some.reduce(
      (most, row) => Math.max(most, row.value ?? 0, isThin(row) ? 0 : Math.min(row.high ?? 0, 2 * (row.value ?? 0))),
      0,
    );
  const large = rows.filter((row) => !isThin(row) && (row.denominator ?? Infinity) >= SMALL_GROUP);
  return top(2 * large.length >= rows.length ? large : rows) || top(rows) || 1;
}

/** @param {{ row: Estimate, top: number }} props */
export function Bar({ row, top }) {
  const styleOf = useModelStyle();
  if (!row.value) return null;
  const place = (/** @type {number} */ value) => 100 * Math.max(0, Math.min(1, value / top));
  const color = "model" in row ? styleOf(modelOf(row)).colour : "var(--neutral)";
  return html`<span class="estimate-bar ${isThin(row) ? "thin" : ""}" style=${{ color }} aria-hidden="true">
    <b class=${row.value > top ? "cut" : ""} style=${{ width: `${place(row.value)}%` }}></b>
    ${
      !isThin(row) &&
      row.low !== null &&
      row.high !== null &&
      html`<i style=${{ left: `${place(row.low)}%`, right: `${100 - place(row.high)}%` }}></i>`
    }
  </span>`;
}

/** @param {import("#api").Groups} row @param {string} key */
export function groupName(row, key) {
  if (key === "model") return html`<${Model} name=${modelOf(row)} />`;
  const value = groupOf(row, key);
  if (value === null) return html`<i class="muted">unknown</i>`;
  const isWord = ["kind", "error_class", "invalid_reason", "task_type"].includes(key);
  return html`<span class="clip name" title=${value}>${isWord ? words(value) : value}</span>`;
}

/**
 * One metric by any groupings, a row each.
 * @param {{ metric: Metric, rows: Estimate[], by: string[], first?: number, isBrief?: boolean }} props
 */
export function Bars({ metric, rows, by, first, isBrief }) {
  const top = barScale(rows);
  const figure = (/** @type {Estimate} */ row) => (row.value === null ? "unknown" : amount(row.value, metric.unit));
  // No filter selects the sessions that have no tag at all.
  const value = (/** @type {Estimate} */ row) =>
    by.includes("tag") && groupOf(row, "tag") === null
      ? figure(row)
      : html`<a
          class="row-link plain ${isThin(row) ? "muted" : "strong"}"
          ...${link(toSessions(metric.name, groupsOf(row, by)))}
        >
          ${figure(row)}
        </a>`;
  /** @type {Column<Estimate>[]} */
  const columns = by.map((key) => [
    key === "model" && metric.is_by_leading_model ? "Led by" : words(key),
    (row) => groupName(row, key),
  ]);
  columns.push(
    [rows.some((row) => "median" in row) ? "Mean" : "Value", value, "number"],
    ["", (row) => html`<${Bar} row=${row} top=${top} />`, isBrief ? "bar-cell short" : "bar-cell"],
  );
  if (!isBrief && !rows.every(isExact))
    columns.push(["95% interval", (row) => interval(row, metric.unit), "number muted"]);
  if (!isBrief && rows.some((row) => "median" in row)) {
    columns.push(["Median", (row) => amount(row.median ?? null, metric.unit), "number"]);
    columns.push(["95th percentile", (row) => amount(row.p95 ?? null, metric.unit), "number"]);
  }
  columns.push(["Based on", (row) => basis(row, metric), "number muted wide-only"]);
  if (!isBrief && rows.some((row) => row.left_out))
    columns.push(["Left out", (row) => count(row.left_out), "number muted"]);
  return html`<${Table} label=${metric.title} columns=${columns} rows=${rows} first=${first} />`;
}
