/** A row of tiles, each one metric over everything that the filters select. */

/** @import { Metric } from "#api" */
/** @import { Query } from "../lib/api.js" */

import { api, useAnswer } from "../lib/api.js";
import { isExact, isThin } from "../lib/evidence.js";
import { amount, basis, interval } from "../lib/format.js";
import { html } from "../lib/html.js";
import { toDetail } from "../lib/links.js";
import { link } from "../lib/route.js";
import { Icon } from "./icon.js";
import { Loaded } from "./states.js";

/** @param {{ metric: Metric, scope: Query }} props */
function Total({ metric, scope }) {
  const state = useAnswer(() => api.metric(metric.name, [], scope), [metric.name, scope]);
  const body = (/** @type {import("#api").Answer<import("#api").Estimate>} */ { rows: [total], warnings }) => {
    if (!total || total.value === null)
      return html`<p class="figure unknown">Unknown</p>
        <small>Nothing to count</small>`;
    const caveat = warnings.join("\n").replaceAll(metric.name, metric.title);
    return html`<p class="figure ${isThin(total) ? "muted" : ""}">
        ${amount(total.value, metric.unit)}
        ${caveat && html`<span class="caveat" role="img" title=${caveat} aria-label=${caveat}><${Icon} name="warning" /></span>`}
      </p>
      ${!isExact(total) && html`<small>95%: ${interval(total, metric.unit)}</small>`}
      <small>${basis(total, metric)}${isThin(total) && " · thin data"}</small>`;
  };
  return html`<div class="card tile">
    <a class="row-link" title=${metric.definition} ...${link(toDetail("explore", { metric: metric.name }))}
      >${metric.title}</a
    >
    <${Loaded} state=${state} height=${66}>${body}<//>
  </div>`;
}

/** @param {{ metrics: Metric[], scope: Query }} props */
export const Totals = ({ metrics, scope }) =>
  html`<div class="tiles">
    ${metrics.map((metric) => html`<${Total} key=${metric.name} metric=${metric} scope=${scope} />`)}
  </div>`;
