import { useEffect, useLayoutEffect, useRef } from "/vendor/preact/hooks.js";
import { html } from "../lib/html.js";
import { replaceRoute } from "../lib/route.js";
import { Icon } from "./icon.js";

const PAUSE_MS = 250;

/** Applies what is typed after a pause. @param {{ label: string, value: string }} props */
export function Search({ label, value }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  useLayoutEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  const apply = () => replaceRoute({ q: input.current?.value.trim(), offset: null });
  const type = () => {
    clearTimeout(timer.current);
    timer.current = setTimeout(apply, PAUSE_MS);
  };
  const leave = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Enter") return;
    clearTimeout(timer.current);
    apply();
    input.current?.blur();
  };
  return html`<label class="field find">
    <${Icon} name="explore" />
    <input
      id="find"
      type="search"
      ref=${input}
      aria-label=${label}
      placeholder=${label}
      onInput=${type}
      onKeyDown=${leave}
    />
    <kbd>/</kbd>
  </label>`;
}

export const focusSearch = () => document.getElementById("find")?.focus();
