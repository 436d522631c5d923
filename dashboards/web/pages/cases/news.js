/** What has just been done to the eval set, with the way back, and what could not be done. */

/** @import { Change } from "./outbox.js" */

import { withCode } from "../../lib/code.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../ui/icon.js";
import { useKeys } from "../../ui/keys.js";
import { discardRefused, enqueue, isRefused, kept, sendAgain, tell } from "./outbox.js";

const WORDS = {
  add: { doing: "Adding", done: "Added", refused: "Not added" },
  label: { doing: "Saving", done: "Saved", refused: "Not saved" },
  remove: { doing: "Removing", done: "Removed", refused: "Not removed" },
  restore: { doing: "Putting back", done: "Put back", refused: "Not put back" },
};

/** @param {Change | undefined} change */
function takeBack(change) {
  if (!change) return;
  const { number, action, turn, caseId, title, isUndo } = change;
  enqueue({ action: action === "remove" ? "restore" : "remove", turn, caseId, title, reverses: number, isUndo: !isUndo });
}

/** @param {Change} change */
function said({ action, isDone, outcome }) {
  if (!isDone) return WORDS[action].doing;
  if (outcome?.isVoid) return action === "add" ? "The set has this task already" : "Left in the set";
  return WORDS[action].done;
}

/** @param {{ refused: Change[] }} props */
const Refusals = ({ refused }) =>
  html`<div class="refusals" role="alert">
    <ul>
      ${refused.map(
        ({ action, title, outcome }) =>
          html`<li>
            <p class="clip"><strong class="bad">${WORDS[action].refused}</strong> ${title}</p>
            <small>${withCode(outcome?.refusal ?? "")}</small>
          </li>`,
      )}
    </ul>
    <button class="button" onClick=${sendAgain}>Try again</button>
    <button class="button quiet" onClick=${discardRefused}>Discard</button>
  </div>`;

/** It stays up after the choice has moved on, so that no change goes unseen. @param {{ set: import("./eval-set.js").EvalSet }} props */
export function News({ set }) {
  const made = kept.changes.filter((change) => !isRefused(change));
  const moves = made.filter(({ action }) => action !== "label");
  const undoable = moves.findLast(({ number, isUndo }) => !isUndo && !moves.some(({ reverses }) => reverses === number));
  useKeys({ u: ({ repeat }) => set.isAllowed && !repeat && takeBack(undoable) });

  const waiting = made.filter(({ isDone }) => !isDone);
  const refused = kept.changes.filter((change) => change.isDone && isRefused(change));
  // A label that is saved shows by itself, unless the server has something to say of it.
  const last = made.findLast(({ action, outcome }) => action !== "label" || outcome?.warnings?.length);
  const shown = last && last.number > kept.dismissed ? last : undefined;
  const dismiss = () => {
    kept.dismissed = kept.count;
    tell();
  };
  if (!set.isAllowed) return null;
  return html`<aside class="set-news" aria-label="Changes to the eval set" aria-live="polite" aria-busy=${set.isSaving}>
    ${refused.length > 0 && html`<${Refusals} refused=${refused} />`}
    ${
      shown &&
      html`<div class="latest">
        <p class="clip"><strong>${said(shown)}</strong> ${shown.title}</p>
        ${waiting.length > 1 && html`<small>${plural(waiting.length, "change")} waiting</small>`}
        ${
          undoable &&
          shown.action !== "label" &&
          html`<button
            class="button"
            title="${WORDS[undoable.action].done}: ${undoable.title}"
            onClick=${() => takeBack(undoable)}
          >
            ${shown === undoable ? "Undo" : "Undo more"}<kbd aria-hidden="true">U</kbd>
          </button>`
        }
        ${shown.isUndo && !shown.outcome?.isVoid && html`<button class="button" onClick=${() => takeBack(shown)}>Redo</button>`}
        <button class="icon-button" aria-label="Close this notice" onClick=${dismiss}><${Icon} name="close" /></button>
        ${shown.outcome?.warnings?.map((text) => html`<small class="aside">${withCode(text)}</small>`)}
      </div>`
    }
  </aside>`;
}
