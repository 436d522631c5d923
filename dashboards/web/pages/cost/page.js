/** What was spent, what of it was wasted or kept, and what drives it. */

import { useGroupings } from "../../lib/access.js";
import { api, useAnswer } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { Heading } from "../../ui/card.js";
import { KEY } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Kept } from "./kept.js";
import { Spend } from "./spend.js";
import { Waste } from "./waste.js";

const GROUPINGS = ["model", "month", "week", "project", "team", "agent", "task_type", "branch", "pull_request"];

/** @param {string} by @param {import("../../lib/api.js").Query} scope */
async function load(by, scope) {
  const [spend, kept] = await Promise.all([api.spend(by, scope), api.metric("code_survival_rate", [by], scope)]);
  // The last answer stays up while the next loads, so it carries its own grouping.
  return { ...spend, kept: kept.rows, by };
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, metrics, scope }) {
  const groupings = useGroupings(GROUPINGS);
  const by = groupings.find((key) => key === route.get("spend")) ?? "model";
  const state = useAnswer(() => load(by, scope), [by, scope]);
  // A turn or a change costs what every model did in it. Beside one model's spend, that would read as the model's own.
  const isOfOneModel = Boolean(route.get("model"));
  const shown = (/** @type {string[]} */ ...names) =>
    named(metrics, names).filter((metric) => !isOfOneModel || metric.unit !== "usd");
  const kept = shown("code_survival_rate", "code_retention_rate", "cost_per_landed_change_usd");
  const card = (/** @type {import("#api").Metric} */ metric) =>
    html`<${MetricCard} key=${metric.name} metric=${metric} scope=${scope} />`;
  return html`<div class="stack">
    <div class="pair uneven">
      <${Spend} state=${state} by=${by} groupings=${groupings} scope=${scope} />
      <div class="stack"><${Waste} state=${state} /><${Kept} metrics=${kept} scope=${scope} /></div>
    </div>
    <${Heading} title="What drives it">
      ${isOfOneModel && html`<p class="definition">Models share turns, so one model has no cost per turn here</p>`}
    <//>
    <div class=${isOfOneModel ? "stack" : "pair"}>${shown("cost_per_turn_usd", "cache_hit_rate").map(card)}</div>
    ${KEY}
  </div>`;
}
