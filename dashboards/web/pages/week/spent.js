/** What the tested weeks cost, against as many before them. */

/** @import { Query } from "../../lib/api.js" */
/** @import { Tested } from "./tested.js" */

import { api, useAnswer } from "../../lib/api.js";
import { amount, change, plural, today } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { inWeeks } from "../../lib/scope.js";
import { priceBasis, shareOf } from "../../lib/spend.js";
import { datesOf, weekBefore, weeksUpTo } from "../../lib/weeks.js";
import { Loaded } from "../../ui/states.js";

/** @param {Tested} tested @param {Query} scope */
async function load({ week, window }, scope) {
  const weeks = weeksUpTo(week, 2 * window);
  const total = async (/** @type {string[]} */ some) =>
    (await api.spend("week", [...Object.entries(datesOf(some)), ...scope])).summary;
  const [before, now] = await Promise.all([total(weeks.slice(0, window)), total(weeks.slice(window))]);
  return { before, now, window, isOver: week <= weekBefore(today()) };
}

/** @param {import("#api").Spend} total */
function lacking({ unpriced_responses: unpriced, absent_subagents: absent }) {
  const parts = [
    unpriced > 0 && `${plural(unpriced, "response")} with no price`,
    absent > 0 && `${plural(absent, "sub-agent")} with no log`,
  ].filter(Boolean);
  return parts.length > 0 && `It leaves out ${parts.join(" and ")}.`;
}

/** @param {Awaited<ReturnType<typeof load>>} answer */
function body({ before, now, window, isOver }) {
  if (now.usd === null) {
    return html`<p class="figure unknown">Unknown</p>
      <small>${now.responses === 0 ? "No response was logged." : "No response has a price."}</small>`;
  }
  const earlier = window > 1 ? `the ${window} weeks before` : "the week before";
  const trend = isOver ? before.usd && change(now.usd / before.usd) : "so far";
  const sentences = [
    before.usd === null ? `Nothing is priced in ${earlier}.` : `It was ${amount(before.usd, "usd")} ${earlier}.`,
    now.waste_usd !== null && `Waste and rework took ${shareOf(now.waste_usd, now.usd)}.`,
  ];
  return html`<p class="figure">${amount(now.usd, "usd")}${trend ? html`<span class="tag">${trend}</span>` : null}</p>
    <div>
      <p>${sentences.filter(Boolean).join(" ")}</p>
      <small>${priceBasis(now)} ${lacking(now)}</small>
    </div>`;
}

/** @param {{ scope: Query, tested?: Tested }} props */
export function Spent({ scope, tested }) {
  const state = useAnswer(async () => tested && load(tested, scope), [tested?.week, tested?.window, scope]);
  const dates = tested && inWeeks(weeksUpTo(tested.week, tested.window));
  return html`<section class="card spent" aria-label="Spend">
    <a class="row-link" ...${link(toPage("cost", dates))}>Spend</a>
    <${Loaded} state=${state} height=${39}>${body}<//>
  </section>`;
}
