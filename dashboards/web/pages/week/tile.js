/** A headline metric in the tested week, for all chosen work together. Only the scan's verdict gives it a colour. */

/** @import { Answer, Estimate, Finding, Metric, Scan } from "#api" */

import { Sparkline } from "../../charts/sparkline.js";
import { api, useAnswer } from "../../lib/api.js";
import { isThin } from "../../lib/evidence.js";
import { ALL_MODELS, compared, toFinding, VERDICTS } from "../../lib/findings.js";
import { amount, change, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { weeksUpTo } from "../../lib/weeks.js";
import { Loaded } from "../../ui/states.js";

const TREND_WEEKS = 12;
const BASELINE_WINDOWS = 4;

/** @param {Estimate[]} rows @param {string[]} weeks */
function pooled(rows, weeks) {
  const chosen = rows.filter((row) => weeks.includes(row.week ?? ""));
  if (chosen.length === 1) return chosen[0]?.value ?? null;
  const sum = (/** @type {"numerator" | "denominator"} */ key) =>
    chosen.reduce((total, row) => total + (row[key] ?? 0), 0);
  return sum("denominator") > 0 ? sum("numerator") / sum("denominator") : null;
}

/** @param {number} before @param {number} after @param {string} unit */
function difference(before, after, unit) {
  if (unit !== "rate") return before > 0 ? change(after / before) : "up";
  const points = (100 * (after - before)).toLocaleString("en", {
    signDisplay: "exceptZero",
    minimumFractionDigits: 1,
    maximumFractionDigits: 1,
  });
  return `${points.replace("-", "−")} pt`;
}

/** A verdict can be of more weeks than the tile shows, or of typical values. @param {Finding} row @param {number} window */
function verdictNote(row, window) {
  const { name, tone } = VERDICTS[row.verdict];
  const isOfTypical = compared(row).isTypical && ["regressed", "improved"].includes(row.verdict);
  const isPooled = row.weeks.length > window && row.verdict !== "too_little_data";
  return html`<span class=${tone}
    >${isOfTypical ? `Typically ${name.toLowerCase()}` : name}${isPooled && ` over ${row.weeks.length} weeks`}</span
  >`;
}

/**
 * The figure does not wait for the scan, which adds the change and the verdict.
 * @param {object} props
 * @param {Metric} props.metric
 * @param {import("../../lib/api.js").Query} props.scope
 * @param {import("./tested.js").Tested} [props.tested]
 * @param {Answer<Finding, Scan>} [props.scan]
 */
export function Tile({ metric, scope, tested, scan }) {
  // A rate's parts add up over models, so it shares the request of its chart.
  const state = useAnswer(
    () => api.metric(metric.name, metric.unit === "rate" ? ["week", "model"] : ["week"], scope),
    [metric.name, scope],
  );
  const tests = scan?.rows.filter((row) => row.metric === metric.name && !row.kind) ?? [];
  // Where one model did all the work, the scan has no test of all models.
  const overall = tests.find((row) => row.model === ALL_MODELS || (tests.length === 1 && !row.against));
  const worse = tests.filter((row) => row.verdict === "regressed" && row !== overall);
  const lead = overall?.verdict === "regressed" ? overall : (worse[0] ?? overall);
  const body = (/** @type {Answer<Estimate>} */ { rows }) => {
    const { week = "", window = 1 } = tested ?? {};
    const weeks = weeksUpTo(week, window * (1 + BASELINE_WINDOWS));
    const own = overall?.weeks.length === window ? overall : undefined;
    const after = own ? own.after : pooled(rows, weeks.slice(-window));
    const before = own ? own.before : pooled(rows, weeks.slice(0, -window));
    const isSolid = rows.some((row) => weeks.slice(-window).includes(row.week ?? "") && !isThin(row));
    const isWeak = overall ? overall.verdict === "too_little_data" : !isSolid;
    // The change in the tag takes the verdict's colour only if the verdict is of these very figures.
    const tone = own && !compared(own).isTypical ? VERDICTS[own.verdict].tone : "unknown";
    const name = overall ? verdictNote(overall, window) : isWeak && after !== null ? "Thin data" : "Not tested";
    const note = lead === overall ? name : html`<span class="bad">Worse for ${plural(worse.length, "model")}</span>`;
    return html`<div data-tone=${tone === "unknown" ? undefined : tone}>
      <p class="figure ${after === null ? "unknown" : ""} ${isWeak ? "muted" : ""}">
        ${after === null ? "Unknown" : amount(after, metric.unit)}
        ${scan && after !== null && before !== null && html`<span class="tag ${tone}" title="From ${amount(before, metric.unit)}">${difference(before, after, metric.unit)}</span>`}
      </p>
      <small>${scan ? note : "Testing…"}</small>
      <${Sparkline} values=${weeksUpTo(week, TREND_WEEKS).map((one) => pooled(rows, [one]))} />
    </div>`;
  };
  const target = lead && scan ? toFinding(lead, scan.summary) : toPage("explore", { metric: metric.name });
  return html`<div class="card tile week-tile">
    <a class="row-link" title=${metric.definition} ...${link(target)}>${metric.title}</a>
    <${Loaded} state=${{ ...state, data: tested && state.data }} height=${83}>${body}<//>
  </div>`;
}
