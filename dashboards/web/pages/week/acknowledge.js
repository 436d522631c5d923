/** The button and the form that acknowledge a finding, a whole incident or a broken limit. */

/** @import { Scan } from "#api" */
/** @typedef {{ review: import("./review.js").Review, summary: Scan, id: string, what: "finding" | "incident" | "limit" }} Props */

import { useLayoutEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { html } from "../../lib/html.js";
import { useSaving } from "../../ui/saving.js";

/** Even in the widest letters, this many fit the server's limit of bytes. */
const NOTE_LETTERS = 500;

/** An id holds only under the week, the window and the filter that showed it. @param {Props & { onClose: () => void }} props */
function Form({ review, summary: { week, window, where }, id, what, onClose }) {
  const note = useRef(/** @type {HTMLInputElement | null} */ (null));
  const { send, isSaving, failure } = useSaving(review.change);
  const isBusy = isSaving || review.isLoading;
  useLayoutEffect(() => note.current?.focus(), []);
  const submit = async (/** @type {SubmitEvent & { currentTarget: HTMLFormElement }} */ event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const body = { id, note: form.get("note"), accept: form.has("accept"), week, window, where };
    if (await send(event.currentTarget, "ack", body)) onClose();
  };
  const cancel = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && onClose();
  return html`<form class="acknowledge" aria-label="Acknowledge the ${what}" onSubmit=${submit} onKeyDown=${cancel}>
    <label class="field active wide">
      <span>Note</span>
      <input name="note" ref=${note} required maxlength=${NOTE_LETTERS} placeholder="Why it needs no attention" />
    </label>
    ${what !== "limit" && html`<label><input type="checkbox" name="accept" /> Accept the new level as the baseline</label>`}
    <div class="controls">
      <button class="button primary" disabled=${isBusy}>Acknowledge</button>
      <button class="button" type="button" onClick=${onClose}>Cancel</button>
    </div>
    <small>No alert is sent while it lasts. An accepted level is no finding any more, and later weeks are held against it.</small>
    ${failure}
  </form>`;
}

/** @param {Props} props */
export function Acknowledge(props) {
  const [isOpen, setOpen] = useState(false);
  const opener = useRef(/** @type {HTMLElement | null} */ (null));
  if (!props.review.mayChange) return null;
  const close = () => {
    if (document.activeElement?.closest(".acknowledge")) opener.current?.focus();
    setOpen(false);
  };
  return html`<button class="button" ref=${opener} aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
      Acknowledge the ${props.what}
    </button>
    ${isOpen && html`<${Form} ...${props} onClose=${close} />`}`;
}
