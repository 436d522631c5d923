/** A saved case's texts. What is typed stays a draft until it is saved, wherever the reader goes meanwhile. */

import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";

const TEXTS = /** @type {const} */ ([
  ["prompt", "What the agent is asked"],
  ["check", "A command that exits with 0 when the work is right"],
  ["expected", "What a good result is, in words"],
  ["rubric", "What the judge holds a trial to"],
  ["repository", "A remote address or a folder"],
  ["commit", "Where the work starts"],
  ["setup", "A command that installs what the check needs"],
]);
/** A verdict of `cases verify` rests on these. */
const TRIED = ["check", "repository", "commit", "setup"];

/** @param {{ saved: import("#work").Case, set: import("./eval-set.js").EvalSet }} props */
export function Fields({ saved, set }) {
  const draft = set.draftOf(saved.id);
  const changed = Object.keys(draft);
  const save = (/** @type {Event} */ event) => {
    event.preventDefault();
    if (changed.length === 0) return;
    const texts = Object.entries(draft).map(([name, text]) => [name, text?.trim() ?? ""]);
    set.keepDraft(saved.id, Object.fromEntries(texts));
    const clear = texts.flatMap(([name = "", text]) => (text ? [] : name));
    set.label(saved, { ...Object.fromEntries(texts.filter(([, text]) => text)), clear });
  };
  const press = (/** @type {KeyboardEvent & { currentTarget: HTMLTextAreaElement }} */ event) => {
    const isSaving = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    if (isSaving) event.currentTarget.form?.requestSubmit();
    if (isSaving || event.key === "Escape") event.currentTarget.blur();
  };
  const field = (/** @type {typeof TEXTS[number]} */ [name, hint]) => {
    const type = (/** @type {{ currentTarget: HTMLTextAreaElement }} */ { currentTarget: { value } }) => {
      const next = { ...draft, [name]: value };
      // A change that is under way may replace the saved text, so going back to that is a change too.
      if (value === (saved[name] ?? "") && !set.isSaving) delete next[name];
      set.keepDraft(saved.id, next);
    };
    return html`<label class="labels">
      <small>${words(name)}</small>
      <textarea
        rows="1"
        class=${saved.needs_person.includes(name) ? "needed" : ""}
        required=${name === "prompt"}
        placeholder=${hint}
        spellcheck=${false}
        value=${draft[name] ?? saved[name] ?? ""}
        onInput=${type}
        onKeyDown=${press}
      ></textarea>
    </label>`;
  };
  const effect = changed.some((name) => TRIED.includes(name))
    ? "It will have to be verified again."
    : changed.includes("prompt") && "It stays verified, and is flagged until you have held the prompt against the check.";
  return html`<form class="case-fields" onSubmit=${save}>
    ${TEXTS.map(field)}
    <div class="case-actions ${changed.length > 0 ? "unsaved" : ""}">
      <button class="button ${changed.length > 0 ? "primary" : ""}" disabled=${changed.length === 0}>Save</button>
      ${
        changed.length > 0 &&
        html`<button class="button quiet" type="button" onClick=${() => set.keepDraft(saved.id, {})}>Revert</button>
          ${saved.verified === "yes" && effect && html`<small>${effect}</small>`}`
      }
    </div>
  </form>`;
}
