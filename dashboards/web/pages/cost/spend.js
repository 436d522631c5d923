/** What was spent, where it went, and what of it was wasted or kept. */

/** @import { Answer, Grouping, Metric, Spend as Spent, Waste } from "#api" */
/** @import { Query } from "../../lib/api.js" */
/** @import { Column } from "../../ui/table.js" */

import { useGroupings } from "../../lib/access.js";
import { api, useAnswer } from "../../lib/api.js";
import { amount, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { named } from "../../lib/metrics.js";
import { navigate } from "../../lib/route.js";
import { priceBasis, shareOf } from "../../lib/spend.js";
import { Card, Heading } from "../../ui/card.js";
import { Model } from "../../ui/model.js";
import { Select } from "../../ui/select.js";
import { ShareBar } from "../../ui/share-bar.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";
import { Totals } from "../../ui/totals.js";

const GROUPINGS = ["model", "month", "week", "project", "team", "agent", "task_type", "branch", "pull_request"];
const KEPT = ["code_survival_rate", "code_retention_rate", "cost_per_landed_change_usd"];

/** In the order in which a dollar is given to one. @type {[Waste, string][]} */
const WASTES = [
  ["cache_rebuild_usd", "Caches rebuilt"],
  ["invalid_call_usd", "Invalid calls"],
  ["pushback_usd", "Turns pushed back"],
  ["unkept_usd", "Work never kept"],
];

/** @typedef {Answer<Spent, Spent> & { by: Grouping }} Grouped */

/** @param {number | null} usd */
const dollars = (usd) => (usd === null ? html`<i class="muted">unknown</i>` : amount(usd, "usd"));

/** The kind of waste that a warning is about, if any. @param {string} warning */
const wasteOf = (warning) => WASTES.find(([key]) => warning.startsWith(key));

/** @param {Grouped} answer */
function groups({ rows, summary, warnings, by }) {
  if (summary.responses === 0) return html`<${Empty} title="No responses here" />`;
  const top = Math.max(...rows.map((row) => row.usd ?? 0));
  const name = (/** @type {Spent} */ { [by]: value }) => {
    if (!value) return html`<i class="muted">unknown</i>`;
    return by === "model" ? html`<${Model} name=${value} />` : html`<span class="clip name" title=${value}>${value}</span>`;
  };
  /** @type {Column<Spent>[]} */
  const columns = [
    [words(by), name],
    ["Spend", (row) => dollars(row.usd), "number strong"],
    ["", (row) => row.usd !== null && html`<${ShareBar} value=${row.usd} top=${top} />`, "bar-cell wide-only"],
    ["Share", (row) => shareOf(row.usd, summary.usd), "number muted wide-only"],
    ["Of it, waste", (row) => shareOf(row.waste_usd, row.usd), "number muted"],
  ];
  const newestFirst = rows.toSorted((a, b) => (b[by] ?? "").localeCompare(a[by] ?? ""));
  return html`<p class="figure">${dollars(summary.usd)}</p>
    <p class="definition total-note">${priceBasis(summary)}</p>
    <${Table} label="Spend" columns=${columns} rows=${["month", "week"].includes(by) ? newestFirst : rows} first=${7} />
    <${Warnings} warnings=${warnings.filter((text) => !wasteOf(text))} />`;
}

/** @param {Grouped} answer */
function wastes({ summary, warnings }) {
  if (summary.usd === null) return html`<${Empty} title="Unknown"><p>Nothing here has a price.</p><//>`;
  // A kind that is known for only some of the spend has a warning, and its figures are lower bounds.
  const bound = (/** @type {Waste} */ key) =>
    summary[key] !== null && warnings.some((text) => text.startsWith(key)) && "≥ ";
  /** @type {Column<[Waste, string]>[]} */
  const columns = [
    ["Kind", ([, title]) => title],
    ["Cost", ([key]) => [bound(key), dollars(summary[key])], "number strong"],
    ["Of the spend", ([key]) => [bound(key), shareOf(summary[key], summary.usd)], "number muted"],
  ];
  const own = warnings.flatMap((text) => {
    const [key, title] = wasteOf(text) ?? [];
    return key ? text.replace(key, `“${title}”`) : [];
  });
  return html`<p class="figure">${dollars(summary.waste_usd)}</p>
    <p class="definition total-note">
      ${summary.waste_usd !== null && `${shareOf(summary.waste_usd, summary.usd)} of the spend.`}
    </p>
    <${Table} label="Waste" columns=${columns} rows=${WASTES} />
    <${Warnings} warnings=${own} />`;
}

/** @param {{ route: URLSearchParams, scope: Query, metrics: Metric[] }} props */
export function Spend({ route, scope, metrics }) {
  const groupings = useGroupings(GROUPINGS);
  const by = groupings.find((key) => key === route.get("spend")) ?? "model";
  // The last answer stays up while the next loads, so it carries its own grouping.
  const state = useAnswer(async () => ({ ...(await api.spend(by, scope)), by }), [by, scope]);
  const choose = (/** @type {string} */ key) => navigate({ spend: key });
  const control = html`<${Select} label="By" value=${by} options=${groupings} nameOf=${words} onChange=${choose} />`;
  return html`<div class="pair uneven">
      <${Card} title="Spend" note="Each response is charged to its own model and time." control=${control}>
        <${Loaded} state=${state} height=${280}>${groups}<//>
      <//>
      <${Card} title="Waste and rework" note="No dollar counts twice. Not all of it could have been saved.">
        <${Loaded} state=${state} height=${280}>${wastes}<//>
      <//>
    </div>
    <${Heading} title="What was kept">
      <p class="definition">Of the work that <code>tracewheel outcomes git</code> has traced</p>
    <//>
    <${Totals} metrics=${named(metrics, KEPT)} scope=${scope} />`;
}
