/** What a metric means, and the query behind the rows that are shown. */

/** @import { Answer, Metric } from "#api" */
/** @import { Query } from "../../lib/api.js" */

import { useAllows } from "../../lib/access.js";
import { get, metricQuery, useAnswer } from "../../lib/api.js";
import { withCode } from "../../lib/code.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { Loaded } from "../../ui/states.js";
import { toConsole } from "./console.js";

/** @typedef {{ metric: Metric, by: string[], scope: Query }} Asked */

/** @param {Asked} props */
function Sql({ metric, by, scope }) {
  const path = `metrics/${encodeURIComponent(metric.name)}/sql`;
  const state = useAnswer(() => get(path, metricQuery(by, scope)), [path, by, scope]);
  /** @type {string | undefined} */
  const query = state.isLoading ? undefined : state.data?.rows[0].sql;
  const open = query && html`<a class="button" ...${toConsole(query)}>Open in the console</a>`;
  const body = (/** @type {Answer<{ sql: string }>} */ { rows: [row] }) =>
    html`<pre class="sql" tabindex="0">${row?.sql}</pre>`;
  const note = "It gives the groups, values, numerators and denominators above, under the same filters.";
  return html`<${Card} title="SQL" note=${note} control=${open}><${Loaded} state=${state} height=${280}>${body}<//><//>`;
}

/** @param {Asked} props */
export function Definition(props) {
  const { name, worse, across_agents: isAcrossAgents, limits } = props.metric;
  // The query has the settings' teams and guardrails written in.
  const maySeeSql = useAllows("whole store");
  return html`<${Card} title="How to read it" note=${html`<code>${name}</code>`}>
      <dl class="terms">
        <dt>Worse when</dt>
        <dd>${words(worse ?? "neither higher nor lower")}</dd>
        <dt>Compares</dt>
        <dd>${isAcrossAgents ? "Across agents" : "Within one agent only"}</dd>
        ${
          limits &&
          html`<dt>Limits</dt>
            <dd>${withCode(limits)}</dd>`
        }
      </dl>
    <//>
    ${maySeeSql && html`<${Sql} ...${props} />`}`;
}
