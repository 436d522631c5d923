/** Verdicts as a table, each with its like-for-like change as a point and an interval. */

/** @import { Figures } from "#api" */
/** @import { Changes as Target } from "../lib/route.js" */
/** @import { Column } from "../ui/table.js" */

import { compared, qualifiers, standing, subject } from "../lib/findings.js";
import { amount, change } from "../lib/format.js";
import { html } from "../lib/html.js";
import { link } from "../lib/route.js";
import { Table } from "../ui/table.js";

/** Half the axis, as a log ratio. It holds every change that has a verdict. @param {Figures[]} rows */
function reach(rows) {
  const sizes = rows.map((row) => (row.verdict === "too_little_data" ? 0 : Math.abs(Math.log1p(row.change ?? 0))));
  return 1.3 * Math.max(Math.LN2, ...sizes.filter(Number.isFinite));
}

/** @param {Figures} row @param {number} end */
function mark(row, end) {
  const { change: value, low, high, verdict } = row;
  if (value === null) return null;
  const place = (/** @type {number} */ fraction) => 50 + 50 * Math.max(-1, Math.min(1, Math.log1p(fraction) / end));
  return html`<div
    class="track change ${verdict === "too_little_data" ? "thin" : ""}"
    data-tone=${standing(row).tone}
    aria-hidden="true"
  >
    ${low !== null && high !== null && html`<i style=${{ left: `${place(low)}%`, right: `${100 - place(high)}%` }}></i>`}
    <b style=${{ left: `${place(value)}%` }}></b>
  </div>`;
}

/** @param {Figures} row */
export const changeRange = ({ low, high }) =>
  low === null || high === null ? "unknown" : `${change(1 + low)} to ${change(1 + high)}`;

/** @param {Figures} row */
export const verdictTag = (row) => html`<span class="tag ${standing(row).tone}">${standing(row).name}</span>`;

/**
 * @template {Figures} Row
 * @param {object} props
 * @param {Row[]} props.rows
 * @param {[string, string]} props.sides the headings of the two figures
 * @param {(row: Row) => Target} props.target
 * @param {Column<Row>[]} [props.extra] after the metric's name
 * @param {number} [props.first]
 * @param {string} [props.label]
 */
export function Changes({ rows, sides, target, extra = [], first, label = "Verdicts" }) {
  const end = reach(rows);
  /** @type {Column<Row>[]} */
  const columns = [
    [
      "Metric",
      (row) =>
        html`<a class="row-link plain" title=${row.sentence} ...${link(target(row))}>${subject(row)}</a>
          <small class="qualifier">${qualifiers(row)}</small>`,
      "subject",
    ],
    ...extra,
    ["Verdict", verdictTag],
    [sides[0], (row) => amount(compared(row).before, row.unit), "number muted wide-only"],
    [sides[1], (row) => amount(compared(row).after, row.unit), "number wide-only"],
    [
      "On like work",
      (row) => (row.change === null ? html`<i class="muted">unknown</i>` : change(1 + row.change)),
      "number",
    ],
    ["", (row) => mark(row, end), "bar-cell wide-only"],
    ["95% interval", changeRange, "number muted"],
  ];
  return html`<div class="changes"><${Table} label=${label} columns=${columns} rows=${rows} first=${first} /></div>
    <p class="footnote">
      <span class="wide-only">The change is on like work, so it need not match the two figures. </span>
      ${rows.some((row) => compared(row).isTypical) && "A typical value is a geometric mean, which a few huge ones move less than the mean."}
    </p>`;
}
