/** The first page: what was spent and whether anything got worse, then the headline metrics. */

import { html } from "../../lib/html.js";
import { useScan } from "../../lib/findings.js";
import { timelessScope } from "../../lib/scope.js";
import { ByModel } from "../../ui/by-model.js";
import { Heading } from "../../ui/card.js";
import { Filters } from "../../ui/filters.js";
import { Legend } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Loaded } from "../../ui/states.js";
import { Findings } from "./findings.js";
import { Period } from "./period.js";
import { Spent } from "./spent.js";
import { useTested } from "./tested.js";
import { Tile } from "./tile.js";

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, scope, metrics, activity } = props;
  const scan = useScan(route);
  // While another week loads, the last answer is still there, and its verdicts are not this week's.
  const scanned = scan.isLoading ? undefined : scan.data;
  const tested = useTested(route, scanned?.summary);
  const headlines = metrics.filter((metric) => metric.is_headline);
  const work = timelessScope(route);
  const tile = (/** @type {import("#api").Metric} */ metric) =>
    html`<${Tile} key=${metric.name} metric=${metric} scope=${work} tested=${tested} scan=${scanned} />`;
  const findings = (/** @type {object} */ answer) => html`<${Findings} ...${answer} route=${route} />`;
  const trends = (/** @type {string[]} */ all, /** @type {string[]} */ drawn) => html`
    <${Legend} models=${all} drawn=${drawn} />
    <div class="metrics">
      ${headlines.map((metric) => html`<${MetricCard} key=${metric.name} metric=${metric} scope=${scope} models=${drawn} />`)}
    </div>
  `;
  return html`<div class="stack">
    <${Period} route=${route} activity=${activity} tested=${tested?.week} />
    <${Filters} route=${route} activity=${activity} only="work" />
    ${scan.error === undefined && html`<${Spent} scope=${work} tested=${tested} />`}
    <section class="card" aria-label="Findings"><${Loaded} state=${scan} height=${150}>${findings}<//></section>
    ${scan.error === undefined && html`<div class="tiles">${headlines.map(tile)}</div>`}
    <${Heading} title="Week by week"><${Filters} route=${route} activity=${activity} only="dates" /><//>
    <${ByModel} ...${props}>${trends}<//>
  </div>`;
}
