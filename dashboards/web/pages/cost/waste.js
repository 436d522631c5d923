/** The part of the spend that bought nothing, or had to be done again. */

/** @import { Answer, Spend, SpendTotals, Waste as Kind, Wasted } from "#api" */
/** @import { Column } from "../../ui/table.js" */

import { amount } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

/** @type {Record<Kind, string>} */
const TITLES = {
  cache_rebuild_usd: "Caches rebuilt",
  invalid_call_usd: "Invalid calls",
  pushback_usd: "Turns pushed back",
  unkept_usd: "Work never kept",
};

/** @param {number | null} usd */
export const dollars = (usd) => (usd === null ? html`<i class="muted">unknown</i>` : amount(usd, "usd"));

/** The kind of waste that a warning is about, if any, with its title. @param {string} warning */
export const wasteOf = (warning) => Object.entries(TITLES).find(([kind]) => warning.startsWith(kind));

/** @param {Answer<Spend, SpendTotals>} answer */
function body({ summary, warnings }) {
  if (summary.usd === null) return html`<${Empty} title="Unknown"><p>Nothing here has a price.</p><//>`;
  // A kind that is known for only some of the spend has a warning, and its figures are lower bounds.
  const bound = (/** @type {Wasted} */ { kind, usd }) =>
    usd !== null && warnings.some((text) => text.startsWith(kind)) && "≥ ";
  /** @type {Column<Wasted>[]} */
  const columns = [
    ["Kind", (row) => TITLES[row.kind]],
    ["Cost", (row) => [bound(row), dollars(row.usd)], "number strong"],
    ["Of the spend", (row) => [bound(row), amount(row.share, "rate")], "number muted"],
  ];
  const own = warnings.flatMap((text) => {
    const [kind, title] = wasteOf(text) ?? [];
    return kind ? text.replace(kind, `“${title}”`) : [];
  });
  return html`<p class="figure">${dollars(summary.waste_usd)}</p>
    <p class="definition total-note">
      ${summary.waste_share !== null && `${amount(summary.waste_share, "rate")} of the spend.`}
    </p>
    <${Table} label="Waste" columns=${columns} rows=${summary.wastes} />
    <${Warnings} warnings=${own} />`;
}

/** @param {{ state: import("../../lib/api.js").Loading<Answer<Spend, SpendTotals>> }} props */
export const Waste = ({ state }) =>
  html`<${Card} title="Waste and rework" note="No dollar counts twice. Not all of it could have been saved.">
    <${Loaded} state=${state} height=${240}>${body}<//>
  <//>`;
