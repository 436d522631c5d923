/** A headline metric in the chosen week, for all chosen work together. Only the scan's verdict gives it a colour. */

/** @import { Answer, Estimate, Finding, Metric, Scan } from "#api" */

import { Sparkline } from "../../charts/sparkline.js";
import { api, useAnswer } from "../../lib/api.js";
import { isThin } from "../../lib/evidence.js";
import { ALL_MODELS, compared, toFinding, VERDICTS } from "../../lib/findings.js";
import { amount, change } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { weeksUpTo } from "../../lib/weeks.js";
import { Loaded } from "../../ui/states.js";

const TREND_WEEKS = 12;

/** A verdict can be of more weeks than the tile shows, or of typical values, and then it says so. @param {Finding} row */
function verdictNote(row) {
  const { name, tone } = VERDICTS[row.verdict];
  const isClear = ["regressed", "improved"].includes(row.verdict);
  const verdict = isClear && compared(row).isTypical ? `Typically ${name.toLowerCase()}` : name;
  const weeks = row.weeks.length > 1 && row.verdict !== "too_little_data" && ` over ${row.weeks.length} weeks`;
  const size = isClear && row.change !== null && `: ${change(1 + row.change)} on like work`;
  return html`<span class=${tone}>${verdict}${weeks}${size}</span>`;
}

/**
 * The figure does not wait for the scan, which adds the verdict.
 * @param {object} props
 * @param {Metric} props.metric
 * @param {import("../../lib/api.js").Query} props.scope
 * @param {string} [props.week]
 * @param {Answer<Finding, Scan>} [props.scan]
 */
export function Tile({ metric, scope, week, scan }) {
  const load = async () => {
    if (!week) return undefined;
    const weeks = weeksUpTo(week, TREND_WEEKS);
    const { rows } = await api.metric(metric.name, ["week"], [["since", weeks[0] ?? week], ["until", week], ...scope]);
    return weeks.map((one) => rows.find((row) => row.week === one));
  };
  const state = useAnswer(load, [metric.name, week, scope]);
  const tests = scan?.rows.filter((row) => row.metric === metric.name && !row.kind) ?? [];
  // Where one model did all the work, the scan has no test of all models.
  const overall = tests.find((row) => row.model === ALL_MODELS || (tests.length === 1 && !row.against));
  const worse = tests.filter((row) => row.verdict === "regressed");
  const lead = overall?.verdict === "regressed" ? overall : (worse[0] ?? overall);
  const body = (/** @type {(Estimate | undefined)[]} */ trend) => {
    const own = trend.at(-1);
    const [value, isWeak] = [own?.value ?? null, own !== undefined && isThin(own)];
    const tone = overall && VERDICTS[overall.verdict].tone;
    const name = overall ? verdictNote(overall) : isWeak && value !== null ? "Thin data" : "Not tested";
    const models = worse.length > 1 ? "several models" : lead?.model;
    const note = lead === overall ? name : html`<span class="bad">Worse for ${models}</span>`;
    return html`<div data-tone=${tone === "unknown" ? undefined : tone}>
      <p class="figure ${value === null ? "unknown" : ""} ${isWeak ? "muted" : ""}">
        ${value === null ? "Unknown" : amount(value, metric.unit)}
      </p>
      <small>${scan ? note : "Testing…"}</small>
      <${Sparkline} values=${trend.map((point) => point?.value ?? null)} />
    </div>`;
  };
  const target = lead && scan ? toFinding(lead, scan.summary) : toPage("explore", { metric: metric.name });
  return html`<div class="card tile week-tile">
    <a class="row-link" title=${metric.definition} ...${link(target)}>${metric.title}</a>
    <${Loaded} state=${state} height=${99}>${body}<//>
  </div>`;
}
