import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { Breakdown } from "../../ui/breakdown.js";
import { ByModel } from "../../ui/by-model.js";
import { Heading } from "../../ui/card.js";
import { Legend } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Totals } from "../../ui/totals.js";
import { Context } from "./context.js";
import { Spend } from "./spend.js";

const TOTALS = [
  "cost_per_turn_usd",
  "tokens_per_turn",
  "cache_hit_rate",
  "opening_context_tokens",
  "dead_context_share",
  "compaction_rate",
];
const WEEKLY = ["cost_per_turn_usd", "tokens_per_turn", "cache_hit_rate", "cache_rebuild_share"];

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, metrics, scope } = props;
  const sections = (/** @type {string[]} */ all, /** @type {string[]} */ drawn) => html`
    <${Totals} metrics=${named(metrics, TOTALS)} scope=${scope} />
    <${Context} scope=${scope}
      >${named(metrics, ["cost_per_turn_usd"]).map((metric) => html`<${Breakdown} title="Cost per turn, by project" note="At list prices." metric=${metric} by="project" scope=${scope} />`)}<//
    >
    <${Legend} models=${all} drawn=${drawn} />
    <div class="pair">
      ${named(metrics, WEEKLY).map((metric) => html`<${MetricCard} metric=${metric} scope=${scope} models=${drawn} />`)}
    </div>
  `;
  return html`<div class="stack">
    <${Spend} route=${route} scope=${scope} metrics=${metrics} />
    <${Heading} title="Turns and their context">
      <p class="definition">A turn counts whole under its main model, with its helpers' responses</p>
    <//>
    <${ByModel} ...${props}>${sections}<//>
  </div>`;
}
