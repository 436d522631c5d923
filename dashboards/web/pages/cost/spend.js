/** The total, its course, and where it went. */

/** @import { Answer, Estimate, Grouping, Spend as Spent, SpendTotals } from "#api" */
/** @import { Loading, Query } from "../../lib/api.js" */
/** @import { Column } from "../../ui/table.js" */
/** @typedef {Answer<Spent, SpendTotals> & { by: Grouping, kept: Estimate[] }} Grouped */

import { groupName } from "../../charts/bars.js";
import { SpendChart } from "../../charts/spend.js";
import { api, useAnswer } from "../../lib/api.js";
import { isThin } from "../../lib/evidence.js";
import { amount, fraction, UNKNOWN, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { isPeriod } from "../../lib/periods.js";
import { navigate } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Select } from "../../ui/select.js";
import { ShareBar } from "../../ui/share-bar.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { dollars, wasteOf } from "./waste.js";

/** @param {Spent} total */
const priceBasis = ({ estimated_usd: estimated }) =>
  `At list prices${estimated ? `, with an estimated ${amount(estimated, "usd")} for output that the logs do not count` : ""}.`;

/** @param {Estimate | undefined} row */
const survival = (row) =>
  !row || row.value === null
    ? UNKNOWN
    : html`<span class=${isThin(row) ? "muted" : ""} title="${fraction(row)} lines">${amount(row.value, "rate")}</span>`;

/** @param {Grouped} answer */
function groups({ rows, by, kept }) {
  const top = Math.max(...rows.map((row) => row.usd ?? 0));
  /** @type {Column<Spent>[]} */
  const columns = [
    [words(by), (row) => groupName(row, by)],
    ["Spend", (row) => dollars(row.usd), "number strong"],
    ["", (row) => row.usd !== null && html`<${ShareBar} value=${row.usd} top=${top} />`, "bar-cell short wide-only"],
    ["Share", (row) => amount(row.share, "rate"), "number muted wide-only"],
    ["Waste", (row) => amount(row.waste_share, "rate"), "number"],
  ];
  if (kept.some((row) => row.value !== null)) {
    columns.push(["Lines kept", (row) => survival(kept.find((other) => other[by] === row[by])), "number wide-only wraps"]);
  }
  const newestFirst = rows.toSorted((a, b) => (b[by] ?? "").localeCompare(a[by] ?? ""));
  return html`<${Table} label="Spend" columns=${columns} rows=${isPeriod(by) ? newestFirst : rows} first=${7} />`;
}

/** @param {{ state: Loading<Grouped>, by: string, groupings: string[], scope: Query }} props */
export function Spend({ state, by, groupings, scope }) {
  const weekly = useAnswer(() => api.spend("week,model", scope), [scope]);
  const chart = (/** @type {Answer<Spent>} */ { rows }) => html`<${SpendChart} rows=${rows} hasKey=${by !== "model"} />`;
  const body = (/** @type {Grouped} */ answer) => {
    const { summary, warnings } = answer;
    if (summary.responses === 0) return html`<${Empty} title="No responses here" />`;
    const isPartial = summary.usd !== null && (summary.unpriced_responses > 0 || summary.absent_subagents > 0);
    return html`<p class="figure">${isPartial && html`<small class="bound">At least</small>`}${dollars(summary.usd)}</p>
      <p class="definition total-note">${priceBasis(summary)}</p>
      <${Loaded} state=${weekly} height=${190}>${chart}<//>
      ${groups(answer)}
      <${Warnings} warnings=${warnings.filter((text) => !wasteOf(text))} />`;
  };
  const choose = (/** @type {string} */ key) => navigate({ spend: key });
  const control = html`<${Select} label="By" value=${by} options=${groupings} nameOf=${words} onChange=${choose} />`;
  return html`<${Card} title="Spend" note="Each response is charged to its own model and time." control=${control}>
    <${Loaded} state=${state} height=${480}>${body}<//>
  <//>`;
}
