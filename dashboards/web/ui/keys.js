/** Single keys that act on a whole page. */

import { useEffect, useLayoutEffect } from "/vendor/preact/hooks.js";
import { html } from "../lib/html.js";

/**
 * Typing in a field, and the browser's own shortcuts, are left alone.
 * @param {Record<string, (event: KeyboardEvent) => unknown>} actions
 */
export function useKeys(actions) {
  useLayoutEffect(() => {
    const press = (/** @type {KeyboardEvent} */ event) => {
      const target = /** @type {Element} */ (event.target);
      const own = event.key === "Enter" ? ", a, button, summary" : "";
      const isTaken = target.closest(`input, select, textarea, dialog${own}`);
      if (isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
      const action = actions[event.key] ?? actions[event.key.toLowerCase()];
      if (!action) return;
      event.preventDefault();
      action(event);
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  });
}

/**
 * A filter that was used by pointer gives up the focus, or it would take the next Enter or letter for itself.
 * One that was reached by keyboard keeps it.
 */
export function useKeysAfterPointer() {
  useEffect(() => {
    let isPointing = false;
    const release = (/** @type {string} */ kinds) => () => {
      const focused = document.activeElement;
      if (isPointing && focused instanceof HTMLElement && focused.matches(kinds)) focused.blur();
    };
    const ending = new AbortController();
    const options = { signal: ending.signal };
    addEventListener("pointerdown", () => (isPointing = true), options);
    addEventListener("keydown", () => (isPointing = false), options);
    addEventListener("click", release("a, button, summary"), options);
    addEventListener("change", release("select"), options);
    return () => ending.abort();
  }, []);
}

/** @param {{ hints: Record<string, string> }} props what each list of keys does */
export const KeyHints = ({ hints }) =>
  html`<p class="key-hints">
    ${Object.entries(hints).map(
      ([action, keys]) => html`<span>${keys.split(" ").map((key) => html`<kbd>${key}</kbd>`)} ${action}</span>`,
    )}
  </p>`;
