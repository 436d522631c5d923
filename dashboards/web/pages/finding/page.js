/** One finding: when it began, whether it is the model or the workload, where it lies, and its worst turns. */

/** @import { Answer, Finding, Metric, Scan } from "#api" */
/** @import { PageProps } from "../registry.js" */
/** @import { Review } from "../week/review.js" */

import { Changes } from "../../charts/changes.js";
import { withCode } from "../../lib/code.js";
import { advisedWindow, ALL_MODELS, compared, headline, toFinding, VERDICTS } from "../../lib/findings.js";
import { amount, count, plural, quantity, roughDollars } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { busiestModels } from "../../lib/models.js";
import { link } from "../../lib/route.js";
import { inWeeks, timelessScope } from "../../lib/scope.js";
import { calendarDay, weekDays } from "../../lib/weeks.js";
import { Card } from "../../ui/card.js";
import { Stat } from "../../ui/facts.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Verdict } from "../../ui/verdict.js";
import { Acknowledged } from "../week/acknowledged.js";
import { whose } from "../week/findings.js";
import { useReview } from "../week/review.js";
import { Causes, Split } from "./causes.js";
import { Examples } from "./examples.js";
import { History } from "./history.js";
import { Notes } from "./notes.js";

/** @typedef {[name: string, value: string | null, note: string]} Figure */

/** @param {Finding} row @param {"before" | "after"} side @param {string} name @param {string} when @returns {Figure} */
function sideOf(row, side, name, when) {
  const shown = compared(row);
  const value = amount(shown[side], row.unit);
  return shown.isTypical
    ? [`${name}, typically`, value, `${when}; the mean is ${quantity(row[side], row.unit)}`]
    : [name, value, when];
}

/** @param {Finding} row @param {Scan} summary @returns {Figure[]} */
const figures = (row, { week }) => [
  sideOf(
    row,
    "before",
    row.against ? `For ${row.against}` : "Before",
    plural(row.baseline_weeks.length, "baseline week"),
  ),
  sideOf(row, "after", "Now", row.weeks.length > 1 ? `${row.weeks.length} weeks to ${week}` : weekDays(week)),
  ["Sessions of like work", count(row.sessions), `Against ${count(row.sessions_before)}`],
  ["Began around", row.began && calendarDay(row.began), `First flagged in ${row.since}`],
  [
    "Extra tokens a week",
    row.weekly_tokens === null ? null : amount(row.weekly_tokens, "tokens"),
    row.weekly_usd === null ? "An estimate" : `About ${roughDollars(row.weekly_usd)}`,
  ],
];

/** @param {PageProps & Answer<Finding, Scan> & { row: Finding, metric: Metric, review: Review }} props */
function Details({ row, metric, rows, summary, review, route, activity }) {
  const related = rows.filter((other) => other !== row && row.incident && other.incident === row.incident);
  const window = advisedWindow(row, summary, activity);
  const weeks = row.weeks.length > 0 ? row.weeks.toSorted() : [summary.week];
  const [first = summary.week] = weeks;
  const own = row.model === ALL_MODELS ? [] : [row.model];
  const tested = busiestModels(activity.filter(({ week }) => week && week >= first && week <= summary.week));
  const concerned = [...own, ...(row.against ? [row.against] : []), ...tested];
  /** What selects this finding's calls. */
  const groups = { model: own[0], kind: row.kind ?? undefined };
  const period = inWeeks(weeks);
  // A note that was made under another week or window is kept under that one's id.
  const isOwn = (/** @type {import("#api").Alert} */ alert) =>
    alert.id === row.id || (alert.metric === row.metric && alert.model === row.model && alert.note === row.note);
  const tile = (/** @type {Figure} */ [name, value, note]) =>
    value && html`<${Stat} label=${name} value=${value}>${note}<//>`;
  return html`<div class="stack">
    <section class="card" tabindex="-1" aria-label="Finding">
      <${Verdict} tone=${VERDICTS[row.verdict].tone} title=${headline(row)}>
        <p class="sentence">${withCode(row.sentence ?? null)}</p>
        ${summary.where.length > 0 && html`<p>Only the work with ${summary.where.join(" and ")} was tested.</p>`}
        ${window && html`<a class="button more" ...${link(toPage(null, { week: summary.week, window: String(window) }))}>Pool ${window} weeks</a>`}
        ${row.incident && html`<${Notes} row=${row} members=${[row, ...related]} summary=${summary} review=${review} />`}
      <//>
    </section>
    <${Acknowledged} review=${review} only=${isOwn} />
    <div class="tiles">${figures(row, summary).map(tile)}</div>
    <div class="pair uneven">
      <${History}
        route=${route}
        metric=${metric}
        row=${row}
        scope=${timelessScope(route)}
        models=${[...new Set([...concerned, ...busiestModels(activity)])]}
        concerned=${concerned}
        shaded=${[row.since && row.since < first ? row.since : first, summary.week]}
      />
      <${Examples} metric=${metric} row=${row} groups=${groups} period=${period} scope=${timelessScope(route)} />
    </div>
    <div class="pair">
      <${Split} row=${row} />
      <${Causes} row=${row} groups=${groups} period=${period} />
    </div>
    ${
      related.length > 0 &&
      html`<${Card}
        title="Got worse with it"
        note="Findings that began at about the same time and share a model or a cause."
      >
        <${Changes}
          rows=${related}
          sides=${["Before", "Now"]}
          extra=${[["Model", whose]]}
          target=${(/** @type {Finding} */ other) => toFinding(other, summary)}
        />
      <//>`
    }
  </div>`;
}

/** @param {PageProps} props */
export function Page(props) {
  const { route, metrics } = props;
  const [id, review] = [route.get("finding"), useReview(route, route.get("week"))];
  const body = (/** @type {Answer<Finding, Scan>} */ answer) => {
    const row = answer.rows.find((other) => other.id === id);
    const metric = metrics.find(({ name }) => name === row?.metric);
    if (row && metric) {
      return html`<${Details} key=${row.id} ...${props} ...${answer} row=${row} metric=${metric} review=${review} />`;
    }
    const isAccepted = review.alerts.data?.rows.some((alert) => alert.id === id && alert.state === "accepted");
    return html`<div class="stack">
      <div class="card">
        <${Empty} title=${isAccepted ? "Its level was accepted" : "This week has no such finding"}>
          <p>${isAccepted ? "It is the baseline now." : "Logs, settings or filters may have changed since the link was made."}</p>
          <a class="button" ...${link(toPage(null, { week: route.get("week"), window: route.get("window") }))}>See the week</a>
          <a ...${link(toPage("explore", { metric: route.get("metric") }))}>Explore the metric</a>
        <//>
      </div>
      <${Acknowledged} review=${review} only=${(/** @type {import("#api").Alert} */ alert) => alert.id === id} />
    </div>`;
  };
  return html`<${Loaded} state=${review.scan} height=${420}>${body}<//>`;
}
