/** What became of the agents' work, as far as git has shown it. */

/** @import { Metric } from "#api" */
/** @import { Total } from "../../lib/totals.js" */

import { useAnswer } from "../../lib/api.js";
import { isThin } from "../../lib/evidence.js";
import { amount, basis } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toDetail } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { knownTotals } from "../../lib/totals.js";
import { Card } from "../../ui/card.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";

/** @type {Record<string, string>} */
const CAPTIONS = {
  code_survival_rate: "of new lines reached the main branch",
  code_retention_rate: "of those were still there after 30 days",
  cost_per_landed_change_usd: "for each change that landed",
};

/** @param {Total} total */
const line = ({ metric, row }) =>
  html`<li key=${metric.name}>
    <p class="figure ${isThin(row) ? "muted" : ""}">${amount(row.value, metric.unit)}</p>
    <p>
      <a class="plain" title=${metric.definition} ...${link(toDetail("explore", { metric: metric.name }))}
        >${CAPTIONS[metric.name]}</a
      >
      <small>${basis(row, metric)}${isThin(row) && " · thin data"}</small>
    </p>
  </li>`;

/** @param {Total[]} totals */
function body(totals) {
  if (totals.length === 0) {
    return html`<${Empty} title="Not traced">
      <p>Run <code>tracewheel outcomes git</code> in a clone, to see which of this work reached the main branch.</p>
    <//>`;
  }
  const all = totals.flatMap(({ metric, warnings }) => warnings.map((text) => text.replace(metric.name, metric.title)));
  return html`<ul class="kept">
      ${totals.map(line)}
    </ul>
    <${Warnings} warnings=${all} />`;
}

/** @param {{ metrics: Metric[], scope: import("../../lib/api.js").Query }} props */
export function Kept({ metrics, scope }) {
  const state = useAnswer(() => knownTotals(metrics, scope), [scope]);
  return html`<${Card} title="What was kept" note="Only of the work whose fate is known.">
    <${Loaded} state=${state} height=${120}>${body}<//>
  <//>`;
}
