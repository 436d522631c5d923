/** The first page: the week's four questions, then its findings, its headline metrics and their history. */

import { html } from "../../lib/html.js";
import { timelessScope } from "../../lib/scope.js";
import { ByModel } from "../../ui/by-model.js";
import { Heading } from "../../ui/card.js";
import { Filters } from "../../ui/filters.js";
import { Legend } from "../../ui/legend.js";
import { MetricCard } from "../../ui/metric-card.js";
import { Acknowledged } from "./acknowledged.js";
import { Advice, Arrivals, Spend, Trust } from "./answers.js";
import { Findings } from "./findings.js";
import { latestWeek, Period } from "./period.js";
import { useReview } from "./review.js";
import { Tile } from "./tile.js";
import { Worse } from "./worse.js";

/** @param {import("../registry.js").PageProps} props */
export function Page(props) {
  const { route, scope, metrics, activity } = props;
  const [week, work] = [route.get("week") ?? latestWeek(activity), timelessScope(route)];
  const review = useReview(route, week);
  // While another week loads, the last answer is still there, and its verdicts are not this week's.
  const scan = review.scan.isLoading ? undefined : review.scan.data;
  // An address can name the week by one of its days, and the scan then says which week that is.
  const named = /^\d{4}-W\d\d$/.test(week) ? week : scan?.summary.week;
  const headlines = metrics.filter((metric) => metric.is_headline);
  const tile = (/** @type {import("#api").Metric} */ metric) =>
    html`<${Tile} key=${metric.name} metric=${metric} scope=${work} week=${named} scan=${scan} />`;
  const trends = (/** @type {string[]} */ all, /** @type {string[]} */ drawn) => html`
    <${Legend} models=${all} drawn=${drawn} />
    <div class="metrics">
      ${headlines.map((metric) => html`<${MetricCard} key=${metric.name} metric=${metric} scope=${scope} models=${drawn} />`)}
    </div>
  `;
  return html`<div class="stack">
    <${Period} week=${named ?? week} activity=${activity} />
    <${Filters} route=${route} activity=${activity} only="work" />
    <div class="answers">
      <${Spend} week=${week} scope=${work} />
      <${Worse} state=${review.scan} route=${route} activity=${activity} />
      <${Advice} week=${week} scope=${work} />
      <${Trust} week=${week} scope=${work} />
    </div>
    ${review.scan.error === undefined && html`<${Findings} review=${review} route=${route} />`}
    <${Acknowledged} review=${review} />
    ${review.scan.data && html`<${Arrivals} week=${week} scope=${work} />`}
    ${review.scan.error === undefined && html`<div class="tiles week-tiles">${headlines.map(tile)}</div>`}
    <${Heading} title="Week by week"><${Filters} route=${route} activity=${activity} only="dates" /><//>
    <${ByModel} ...${props}>${trends}<//>
  </div>`;
}
