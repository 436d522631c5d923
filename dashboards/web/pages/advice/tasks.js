/** How sessions differ by their opening prompt, and the turns that are worth showing to an agent. */

/** @import { Answer } from "#api" */
/** @import { GoodTurn, PromptPart } from "../../../types/advice.js" */
/** @import { Query } from "../../lib/api.js" */

import { get, useAnswer } from "../../lib/api.js";
import { amount, count, times, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Icon } from "../../ui/icon.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

/** @type {[measure: string, title: string, unit: string][]} */
const MEASURES = [
  ["pushback_rate", "Pushback rate", "rate"],
  ["typical_session_usd", "Typical cost of a session", "usd"],
  ["kept_rate", "Turns that were kept", "rate"],
];

/** @param {string} unit @returns {import("../../ui/table.js").Column<PromptPart>[]} */
const columns = (unit) => [
  ["The prompt states", (row) => words(row.part)],
  [
    "Sessions with / without",
    (row) => `${count(row.sessions_with)} / ${count(row.sessions_without)}`,
    "number muted wide-only wraps",
  ],
  ["With it", (row) => amount(row.with, unit), "number wide-only"],
  ["Without", (row) => amount(row.without, unit), "number wide-only"],
  ["On like tasks", (row) => (row.ratio === null ? html`<i class="muted">too few</i>` : times(row.ratio)), "number"],
  ["95% interval", ({ low, high }) => low !== null && high !== null && `${times(low)} to ${times(high)}`, "number muted"],
];

/** @param {{ scope: Query }} props */
export function TaskPrompts({ scope }) {
  const state = useAnswer(() => get("advice/prompts", scope), [scope]);
  const body = (/** @type {Answer<PromptPart, { note: string }>} */ { rows, summary, warnings }) => {
    const table = (/** @type {(typeof MEASURES)[number]} */ [measure, title, unit]) =>
      html`<section class="prompt-parts">
        <h3>${title}</h3>
        <${Table} label=${title} columns=${columns(unit)} rows=${rows.filter((row) => row.measure === measure)} />
      </section>`;
    return html`<p class="proposal">${summary.note}</p>
      ${MEASURES.map(table)}<${Warnings} warnings=${warnings} />`;
  };
  const note = "Sessions whose opening prompt has a part, against the others. A ratio needs 10 like sessions on each side.";
  return html`<${Card} title="Task prompts" note=${note}><${Loaded} state=${state} height=${420}>${body}<//><//>`;
}

/** @param {GoodTurn} turn */
function goodTurn({ task_type: task, project, is_kept: isKept, checks, prompt, session_id: session, turn_id: id }) {
  const checked = checks && `Checked with ${checks.join(", ")}`;
  const facts = [task && words(task), project, isKept ? "Kept" : "Not traced", checked];
  return html`<li>
    <div>
      <a class="row-link plain" ...${link(toReplay(session, id))}>${prompt}</a>
      <small class="clip">${facts.filter(Boolean).join(" · ")}</small>
    </div>
    <${Icon} name="forward" />
  </li>`;
}

/** @param {{ scope: Query }} props */
export function GoodTurns({ scope }) {
  const state = useAnswer(() => get("advice/examples", scope), [scope]);
  const body = (/** @type {Answer<GoodTurn>} */ { rows, warnings }) =>
    html`${
        rows.length > 0
          ? html`<ul class="examples">
              ${rows.map(goodTurn)}
            </ul>`
          : html`<${Empty} title="No such turn here" />`
      }<${Warnings} warnings=${warnings} />`;
  const note = "Turns that passed their checks at once and drew no pushback, by task type. Open one to replay it.";
  return html`<${Card} title="Examples to show an agent" note=${note}>
    <${Loaded} state=${state} height=${420}>${body}<//>
  <//>`;
}
