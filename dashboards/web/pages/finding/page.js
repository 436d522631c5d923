/** One finding: when it began, whether it is the model or the workload, where it lies, and its worst turns. */

/** @import { Answer, Finding, Metric, Scan } from "#api" */
/** @import { PageProps } from "../registry.js" */

import { Changes } from "../../charts/changes.js";
import { ALL_MODELS, compared, headline, toFinding, useScan, VERDICTS } from "../../lib/findings.js";
import { amount, count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { busiestModels } from "../../lib/models.js";
import { link } from "../../lib/route.js";
import { inWeeks, timelessScope } from "../../lib/scope.js";
import { calendarDay, weekDays } from "../../lib/weeks.js";
import { Card } from "../../ui/card.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Verdict } from "../../ui/verdict.js";
import { whose } from "../week/findings.js";
import { Causes, Split } from "./causes.js";
import { Examples } from "./examples.js";
import { History } from "./history.js";

/** @typedef {[name: string, value: string | null, note: string]} Figure */

/** @param {Finding} row @param {"before" | "after"} side @param {string} name @param {string} when @returns {Figure} */
function sideOf(row, side, name, when) {
  const shown = compared(row);
  const value = amount(shown[side], row.unit);
  return shown.isTypical
    ? [`${name}, typically`, value, `${when}; the mean is ${amount(row[side], row.unit)}`]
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
    row.weekly_usd === null ? "An estimate" : `About ${amount(row.weekly_usd, "usd")}`,
  ],
];

/** @param {PageProps & Answer<Finding, Scan> & { row: Finding, metric: Metric }} props */
function Details({ row, metric, rows, summary, route, activity }) {
  const related = rows.filter((other) => other !== row && row.incident && other.incident === row.incident);
  const weeks = row.weeks.length > 0 ? row.weeks.toSorted() : [summary.week];
  const [first = summary.week] = weeks;
  const own = row.model === ALL_MODELS ? [] : [row.model];
  const tested = busiestModels(activity.filter(({ week }) => week && week >= first && week <= summary.week));
  const models = [...new Set([...own, ...(row.against ? [row.against] : []), ...tested, ...busiestModels(activity)])];
  /** What selects this finding's calls. */
  const groups = { model: own[0], kind: row.kind ?? undefined };
  const period = inWeeks(weeks);
  const tile = (/** @type {Figure} */ [name, value, note]) =>
    value &&
    html`<div class="card tile">
      <span class="clip">${name}</span>
      <p class="figure">${value}</p>
      <small>${note}</small>
    </div>`;
  return html`<div class="stack">
    <section class="card">
      <${Verdict} tone=${VERDICTS[row.verdict].tone} title=${headline(row)}>
        <p class="sentence">${row.sentence}</p>
        ${summary.where.length > 0 && html`<p>Only the work with ${summary.where.join(" and ")} was tested.</p>`}
      <//>
    </section>
    <div class="tiles">${figures(row, summary).map(tile)}</div>
    <div class="pair uneven">
      <${History}
        route=${route}
        metric=${metric}
        row=${row}
        scope=${timelessScope(route)}
        models=${models}
        shaded=${[row.since && row.since < first ? row.since : first, summary.week]}
      />
      <${Examples} metric=${metric} row=${row} groups=${groups} period=${period} />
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
  const body = (/** @type {Answer<Finding, Scan>} */ answer) => {
    const row = answer.rows.find(({ id }) => id === route.get("finding"));
    const metric = metrics.find(({ name }) => name === row?.metric);
    if (row && metric) return html`<${Details} key=${row.id} ...${props} ...${answer} row=${row} metric=${metric} />`;
    return html`<${Empty} title="This week has no such finding">
      <p>Logs or settings may have changed since the link was made.</p>
      <a class="button" ...${link(toPage(null, { week: route.get("week") }))}>See the week</a>
      <a ...${link(toPage("explore", { metric: route.get("metric") }))}>Explore the metric</a>
    <//>`;
  };
  return html`<${Loaded} state=${useScan(route)} height=${420}>${body}<//>`;
}
