/** Who uses the agents and for what, what that asks of them, and what was delivered. */

/** @import { Total } from "../../lib/totals.js" */

import { useAnswer } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { knownTotals } from "../../lib/totals.js";
import { Breakdown } from "../../ui/breakdown.js";
import { Heading } from "../../ui/card.js";
import { KEY } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Tabs } from "../../ui/tabs.js";
import { Totals } from "../../ui/totals.js";

const TOTALS = ["active_users", "prompts_per_user_week", "skill_use_rate", "pushback_rate"];
const DELIVERY = ["first_pass_rate", "change_regression_rate", "intervention_minutes"];
/** @type {[string, string][]} */
const WHO = [
  ["project", "Project"],
  ["team", "Team"],
  ["agent", "Agent"],
];
const WAIT_NOTE =
  "How long a turn stood still for an approval or an answer. One lunch break moves the mean, so read the median too.";

/** Only what has been given a verdict is shown. @param {import("../registry.js").PageProps} props */
function Delivery({ metrics, scope }) {
  const state = useAnswer(() => knownTotals(named(metrics, DELIVERY), scope), [scope]);
  const card = (/** @type {Total} */ { metric }) =>
    html`<${Breakdown} key=${metric.name} title=${metric.title} metric=${metric} by="model" scope=${scope} />`;
  const body = (/** @type {Total[]} */ totals) =>
    totals.length > 0
      ? html`<div class="pair">${totals.map(card)}</div>`
      : html`<div class="card">
          <${Empty} title="No verdicts here">
            <p><code>tracewheel outcomes</code> takes them from git or from a review sheet.</p>
          <//>
        </div>`;
  return html`<${Loaded} state=${state} height=${160}>${body}<//>`;
}

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, metrics, scope } = props;
  const who = WHO.find(([key]) => key === route.get("who"))?.[0] ?? "project";
  const weekly = (/** @type {string[]} */ ...names) =>
    named(metrics, names).map((metric) => html`<${MetricCard} metric=${metric} scope=${scope} />`);
  const breakdown = (/** @type {string} */ name, /** @type {object} */ options) =>
    named(metrics, [name]).map((metric) => html`<${Breakdown} metric=${metric} scope=${scope} ...${options} />`);
  const control = html`<${Tabs} label="Group by" name="who" value=${who} options=${WHO} />`;
  return html`<div class="stack">
    <${Totals} metrics=${named(metrics, TOTALS)} scope=${scope} />
    <div class="pair">${weekly("active_users", "prompts_per_user_week")}</div>
    ${KEY}
    <div class="pair">
      ${breakdown("task_type_share", { title: "What people ask for", note: "Turns by task type.", by: "task_type" })}
      ${breakdown("active_users", { title: "Where it is used", note: "Users. One can count in several rows.", by: who, control })}
    </div>
    <${Heading} title="What it asks of people" />
    <div class="pair">${weekly("pushback_rate", "interventions_per_session")}</div>
    ${breakdown("approval_wait_ms", { title: "Waiting for people", note: WAIT_NOTE, by: who, isDetailed: true })}
    <${Heading} title="Delivery" />
    <${Delivery} ...${props} />
  </div>`;
}
