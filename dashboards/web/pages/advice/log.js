/** The team's log of changes, each with how often its pattern came up before and after. */

/** @import { Adopted, Decide, Decided, Decisions, Side } from "../../../types/advice.js" */

import { withCode } from "../../lib/code.js";
import { amount, count, day, interval, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { useSaving } from "../../ui/saving.js";

const EFFECTS = {
  gone: ["good", "Gone"],
  reduced: ["good", "Rarer"],
  continues: ["bad", "Goes on"],
  too_little_data: ["", "Too little data"],
};

/** @param {{ id: string, decide: Decide }} props */
function Reopen({ id, decide }) {
  const { send, isSaving, failure } = useSaving(decide);
  return html`<button class="text-button" disabled=${isSaving} onClick=${() => send("reopen", { id })}>Reopen</button>
    ${failure}`;
}

/** @param {string} name @param {Side} figures */
const side = (name, figures) =>
  html`<div>
    <dt>${name}</dt>
    <dd>
      <strong>${amount(figures.rate, "rate")}</strong>
      <small>${count(figures.with_pattern)} of ${plural(figures.sessions, "session")}</small>
      ${figures.low !== null && html`<small>95%: ${interval(figures, "rate")}</small>`}
    </dd>
  </div>`;

/** @param {Adopted} row */
const effect = ({ verdict, before, after, sessions_needed: needed }) =>
  html`<dl class="effect">${side("Before", before)}${side("After", after)}</dl>
    <p>
      <span class="tag ${EFFECTS[verdict][0]}">${EFFECTS[verdict][1]}</span>
      ${
        verdict === "too_little_data" &&
        html` <small
          >${needed === null ? "It was too rare before to show its end." : `${plural(needed, "more session")} would show its end.`}</small
        >`
      }
    </p>`;

/** @param {{ decisions: Decisions, decide?: Decide }} props */
export function Log({ decisions: { adopted, dismissed }, decide }) {
  const entry = (/** @type {Decided | Adopted} */ row) =>
    html`<li key=${row.id}>
      <header>
        <div>
          <h3>${withCode(row.title || "Its words were erased")}</h3>
          <small>${[row.project, day(row.decided_at), row.note].filter(Boolean).join(" · ")}</small>
        </div>
        ${decide && html`<${Reopen} id=${row.id} decide=${decide} />`}
      </header>
      ${"verdict" in row && html`<p>${withCode(row.change)}</p>${effect(row)}`}
    </li>`;
  const note =
    adopted.length > 0
      ? "The share of the project's sessions that had it, under no filter. It is no trial: other changes can do the same."
      : "Make a change and adopt its proposal. This then shows how often it came up before and after.";
  const list = (/** @type {Decided[]} */ rows) =>
    rows.length > 0 &&
    html`<ul class="advice-list">
      ${rows.map(entry)}
    </ul>`;
  return html`<${Card} title="Adopted" note=${note}>${list(adopted)}<//>
    ${dismissed.length > 0 && html`<${Card} title="Dismissed">${list(dismissed)}<//>`}`;
}
