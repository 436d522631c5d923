/** @import { Answer, Estimate, Metric } from "#api" */

import { Bars } from "../charts/bars.js";
import { Matrix } from "../charts/matrix.js";
import { api, useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { Card } from "./card.js";
import { isInLegend } from "./legend.js";
import { Empty, Loaded, Warnings } from "./states.js";

/**
 * A card with one metric by one group: as bars, the longest first, or with `models` a column for each.
 * @param {object} props
 * @param {string} props.title
 * @param {string} [props.note] stands in for the metric's definition
 * @param {import("preact").ComponentChildren} [props.control]
 * @param {Metric} props.metric
 * @param {string} props.by
 * @param {string[]} [props.models]
 * @param {boolean} [props.isDetailed] the bars come with their intervals, medians and what was left out
 * @param {import("../lib/api.js").Query} props.scope
 */
export function Breakdown({ title, note, control, metric, by, models, isDetailed, scope }) {
  const groups = models ? ["model", by] : [by];
  // The last answer stays up while the next loads, so it carries its own grouping.
  const load = async () => ({ ...(await api.metric(metric.name, groups, scope)), group: by });
  const state = useAnswer(load, [metric.name, groups, scope]);
  const view = (/** @type {Estimate[]} */ rows, /** @type {string} */ group) => {
    if (models) return html`<${Matrix} metric=${metric} rows=${rows} by=${group} models=${models} />`;
    const sorted = rows.toSorted((a, b) => (b.value ?? -1) - (a.value ?? -1));
    return html`<${Bars} metric=${metric} rows=${sorted} by=${[group]} first=${8} isBrief=${!isDetailed} />`;
  };
  const body = (/** @type {Answer<Estimate> & { group: string }} */ { rows, warnings, group }) =>
    !models && rows.every((row) => row.value === null)
      ? html`<${Empty} title="Nothing to measure"
          ><p>${warnings.join(" ").replaceAll(metric.name, metric.title)}</p><//
        >`
      : html`${view(rows, group)}<${Warnings}
            warnings=${warnings.filter((text) => !models || !isInLegend(text))}
            metric=${metric}
          />`;
  return html`<${Card} title=${title} note=${note ?? metric.definition} control=${control}>
    <${Loaded} state=${state} height=${200}>${body}<//>
  <//>`;
}
