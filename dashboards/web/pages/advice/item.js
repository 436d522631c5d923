/** One proposal, with its evidence and the form that records a decision about it. */

/** @import { Advice, Decide, Example } from "../../../types/advice.js" */

import { useEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { withCode } from "../../lib/code.js";
import { amount, count, day, plural, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { useSaving } from "../../ui/saving.js";

const TARGETS = { instructions: "For the instructions", allow_list: "For the allow-list", team: "For the team" };

/** @param {Example} example */
const example = ({ id, session_id: session, turn_id: turn, started_at: time, text, worked }) =>
  html`<li>
    <a ...${link(toReplay(session, turn, null, id === turn ? null : id))}>${text || id}</a>
    <small>${day(time)}${worked && html` · then this worked: <code>${worked}</code>`}</small>
  </li>`;

/** @param {{ row: Advice, action: "adopt" | "dismiss", decide: Decide, onClose: () => void }} props */
function Form({ row, action, decide, onClose }) {
  const form = useRef(/** @type {HTMLFormElement | null} */ (null));
  const { send, isSaving, failure } = useSaving(decide);
  useEffect(() => form.current?.querySelector("input")?.focus(), []);
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const filled = [...new FormData(form.current ?? undefined)].filter(([, value]) => String(value).trim());
    if (await send(action, { ids: [row.id], ...Object.fromEntries(filled) })) onClose();
  };
  const cancel = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && onClose();
  return html`<form class="advice-form" ref=${form} onSubmit=${submit} onKeyDown=${cancel}>
    <label><small>Note</small><input name="note" /></label>
    ${
      action === "adopt" &&
      html`<label><small>Your change, if it differs</small><input name="change" /></label>
        <label><small>Since, if not now</small><input name="at" type="date" min="2000-01-01" max="9999-12-31" /></label>`
    }
    <div class="controls">
      <button class="button primary" disabled=${isSaving}>${action === "adopt" ? "Record as adopted" : "Dismiss it"}</button>
      <button class="button" type="button" onClick=${onClose}>Cancel</button>
    </div>
    ${failure}
  </form>`;
}

/** @param {{ row: Advice, decide?: Decide }} props */
export function Item({ row, decide }) {
  const [action, setAction] = useState(/** @type {"adopt" | "dismiss" | null} */ (null));
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  const button = (/** @type {"adopt" | "dismiss"} */ name) => {
    const open = (/** @type {{ currentTarget: HTMLElement }} */ event) => {
      opener.current = event.currentTarget;
      setAction(action === name ? null : name);
    };
    return html`<button class="button" aria-expanded=${action === name} onClick=${open}>${words(name)}</button>`;
  };
  const close = () => {
    setAction(null);
    if (opener.current?.closest("li")?.contains(document.activeElement)) opener.current.focus();
  };
  const evidence = `${plural(row.count, "time")} in ${plural(row.sessions, "session")}`;
  const people = row.people !== null && `${count(row.people)} ${row.people === 1 ? "person" : "people"}`;
  const elsewhere = row.also_in?.join(", ");
  const [cost, unit] =
    row.weekly_usd === null && row.weekly_wait_minutes !== null
      ? [amount(row.weekly_wait_minutes, "minutes"), "of waiting a week"]
      : [amount(row.weekly_usd, "usd"), "a week"];
  return html`<li aria-label=${row.title}>
    <header>
      <div>
        <h3>${withCode(row.title)}</h3>
        <small>${[row.project, words(row.kind), evidence, people].filter(Boolean).join(" · ")}</small>
        ${elsewhere && html`<p><small>Also in ${elsewhere}. Choose a project to see its own.</small></p>`}
        ${row.status === "adopted" && html`<p><span class="tag bad">Adopted, and it goes on</span></p>`}
      </div>
      <p class="number"><strong>${cost}</strong><small>${unit}</small></p>
    </header>
    <p class="proposal"><small>${TARGETS[row.target]}</small>${withCode(row.proposal)}</p>
    <footer>
      <details class="folded">
        <summary>${plural(row.examples.length, "example")}</summary>
        <ul class="advice-examples">
          ${row.examples.map(example)}
        </ul>
      </details>
      ${decide && html`<div class="controls">${button("adopt")}${button("dismiss")}</div>`}
    </footer>
    ${decide && action && html`<${Form} key=${action} row=${row} action=${action} decide=${decide} onClose=${close} />`}
  </li>`;
}
