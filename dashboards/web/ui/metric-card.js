/** One metric by week, as a chart or as a table. */

/** @import { Answer, Estimate, Metric } from "#api" */
/** @import { Query } from "../lib/api.js" */

import { useState } from "/vendor/preact/hooks.js";
import { Bars } from "../charts/bars.js";
import { WeeklyChart } from "../charts/weekly.js";
import { api, useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { toDetail } from "../lib/links.js";
import { modelOf } from "../lib/models.js";
import { link } from "../lib/route.js";
import { Icon } from "./icon.js";
import { isInLegend } from "./legend.js";
import { Empty, Loaded, Warnings } from "./states.js";

/**
 * @param {object} props
 * @param {Metric} props.metric
 * @param {Query} props.scope
 * @param {string[]} [props.models] a line for each; without them, one for everyone
 */
export function MetricCard({ metric, scope, models }) {
  const [isTable, setTable] = useState(false);
  const by = models ? ["week", "model"] : ["week"];
  const state = useAnswer(() => api.metric(metric.name, by, scope), [metric.name, by, scope]);
  const body = (/** @type {Answer<Estimate>} */ answer) => {
    const rows = answer.rows.filter((row) => !models || models.includes(modelOf(row)));
    if (rows.every((row) => row.value === null)) {
      return html`<${Empty} title="Nothing to measure"><p>No dated work here is of the kind that this counts.</p><//>`;
    }
    const newestFirst = rows.toSorted((a, b) => (b.week ?? "").localeCompare(a.week ?? ""));
    return html`${
        isTable
          ? html`<div class="weekly-table"><${Bars} metric=${metric} rows=${newestFirst} by=${by} first=${100} /></div>`
          : html`<${WeeklyChart} metric=${metric} rows=${answer.rows} by=${by[1]} names=${models} />`
      } <${Warnings} warnings=${answer.warnings.filter((text) => !isInLegend(text))} metric=${metric} />`;
  };
  const switchLabel = `Show as a ${isTable ? "chart" : "table"}`;
  return html`<section class="card metric" aria-label=${metric.title}>
    <header>
      <div class="card-title">
        <h2><a class="plain" ...${link(toDetail("explore", { metric: metric.name, by }))}>${metric.title}</a></h2>
        ${metric.worse && html`<small>${metric.worse === "higher" ? "Lower" : "Higher"} is better</small>`}
        <button class="icon-button" aria-label=${switchLabel} title=${switchLabel} onClick=${() => setTable(!isTable)}>
          <${Icon} name=${isTable ? "chart" : "table"} />
        </button>
      </div>
      <p class="definition">${metric.definition}</p>
    </header>
    <${Loaded} state=${state} height=${190}>${body}<//>
  </section>`;
}
