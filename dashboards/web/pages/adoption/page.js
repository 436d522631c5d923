import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { Breakdown } from "../../ui/breakdown.js";
import { ByModel } from "../../ui/by-model.js";
import { Heading } from "../../ui/card.js";
import { Legend } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Tabs } from "../../ui/tabs.js";
import { Totals } from "../../ui/totals.js";

const TOTALS = [
  "active_users",
  "prompts_per_user_week",
  "skill_use_rate",
  "first_pass_rate",
  "change_regression_rate",
  "intervention_minutes",
];
/** @type {[string, string][]} */
const WHO = [
  ["project", "Project"],
  ["team", "Team"],
  ["agent", "Agent"],
];

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, metrics, scope } = props;
  const who = WHO.find(([key]) => key === route.get("who"))?.[0] ?? "project";
  const weekly = (/** @type {string[]} */ names, /** @type {string[] | undefined} */ models = undefined) =>
    named(metrics, names).map((metric) => html`<${MetricCard} metric=${metric} scope=${scope} models=${models} />`);
  const breakdown = (/** @type {string} */ name, /** @type {object} */ options) =>
    named(metrics, [name]).map((metric) => html`<${Breakdown} metric=${metric} scope=${scope} ...${options} />`);
  const tabs = html`<${Tabs} label="Group by" name="who" value=${who} options=${WHO} />`;
  const sections = (/** @type {string[]} */ all, /** @type {string[]} */ drawn) => html`
    <${Totals} metrics=${named(metrics, TOTALS)} scope=${scope} />
    <${Heading} title="Adoption" />
    <div class="pair">${weekly(["active_users", "prompts_per_user_week"])}</div>
    <div class="pair">
      ${breakdown("task_type_share", { title: "What people ask for", note: "Turns by task type.", by: "task_type" })}
      ${breakdown("prompts_per_user_week", { title: "Where it is used", note: "Prompts per user and week.", by: who, control: tabs })}
    </div>
    <${Heading} title="Delivery">
      <p class="definition">Verdicts come from <code>tracewheel outcomes</code></p>
    <//>
    <div class="pair">
      ${breakdown("first_pass_rate", { title: "Accepted at the first pass", by: "model" })}
      ${breakdown("change_regression_rate", { title: "Reverted later", by: "model" })}
    </div>
    <div class="pair">
      ${breakdown("code_survival_rate", { title: "Lines that reached the main branch", by: "model" })}
      ${breakdown("cost_per_landed_change_usd", { title: "Cost per landed change", by: "model" })}
    </div>
    <${Legend} models=${all} drawn=${drawn} />
    <div class="pair">${weekly(["interventions_per_session", "unverified_finish_rate"], drawn)}</div>
  `;
  return html`<${ByModel} ...${props}>${sections}<//>`;
}
