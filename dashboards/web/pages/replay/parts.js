/** Small parts of the pages that show single sessions, cases and runs. */

/** @import { ComponentChildren } from "preact" */

import { useEffect, useLayoutEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { count } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { href, link, navigate } from "../../lib/route.js";
import { Icon } from "../../ui/icon.js";

const SETTLE_MS = 250;

/** A fact without a value is left out. @param {{ facts: Record<string, ComponentChildren> }} props */
export const Facts = ({ facts }) =>
  html`<dl class="fact-list">
    ${Object.entries(facts).map(
      ([name, value]) =>
        value &&
        html`<div>
          <dt>${name}</dt>
          <dd>${value}</dd>
        </div>`,
    )}
  </dl>`;

/** @param {{ label: string, value: ComponentChildren, children?: ComponentChildren }} props */
export const Stat = ({ label, value, children }) =>
  html`<div class="card tile">
    <span class="clip">${label}</span>
    <p class="figure">${value}</p>
    <small>${children}</small>
  </div>`;

/** @param {{ name: string, total?: number, isOn: boolean, changes: import("../../lib/route.js").Changes }} props */
export const Choice = ({ name, total, isOn, changes }) =>
  html`<button class="choice" aria-pressed=${isOn} disabled=${total === 0 && !isOn} onClick=${() => navigate(changes)}>
    ${name}${total !== undefined && html`<span>${count(total)}</span>`}
  </button>`;

/** @param {URLSearchParams} route */
export const offsetOf = (route) => Math.max(0, Number.parseInt(route.get("offset") ?? "") || 0);

/** @param {{ offset: number, size: number, total: number }} props */
export function Pager({ offset, size, total }) {
  const turn = (/** @type {string} */ label, /** @type {string} */ icon, /** @type {number} */ to) =>
    to > -size && to < total
      ? html`<a class="icon-button" aria-label=${label} ...${link({ offset: to > 0 ? String(to) : null, at: null })}>
          <${Icon} name=${icon} />
        </a>`
      : html`<span class="icon-button" aria-hidden="true"><${Icon} name=${icon} /></span>`;
  return html`<nav class="paging" aria-label="Paging">
    <span>${count(offset + 1)}–${count(Math.min(offset + size, total))} of ${count(total)}</span>
    ${turn("Previous page", "back", offset - size)}${turn("Next page", "forward", offset + size)}
  </nav>`;
}

/** A page past the end, as after a filter is narrowed, gives way to the first. @param {boolean} isPastEnd */
export function useFirstPage(isPastEnd) {
  useEffect(() => {
    if (isPastEnd) replaceRoute({ offset: null });
  }, [isPastEnd]);
}

/** Changes the view and adds nothing to the history. @param {import("../../lib/route.js").Changes} changes */
export function replaceRoute(changes) {
  history.replaceState(null, "", href(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Keeps a choice in the URL once it has settled, since browsers ration changes of history. A click or a key may lead
 * away, so the choice is written before either acts.
 * @param {string} key @param {string | null} value
 */
export function useInUrl(key, value) {
  useLayoutEffect(() => {
    const [ending, address] = [new AbortController(), location.search];
    const write = (/** @type {Event=} */ event) => {
      if (event instanceof KeyboardEvent && event.repeat) return;
      if (location.search === address) history.replaceState(null, "", href({ [key]: value }));
      stop();
    };
    const timer = setTimeout(write, SETTLE_MS);
    const stop = () => {
      clearTimeout(timer);
      ending.abort();
    };
    for (const type of ["click", "keydown"]) addEventListener(type, write, { capture: true, signal: ending.signal });
    return stop;
  }, [key, value]);
}

/** The id of a list's chosen item, which Back and a reload return to. @param {URLSearchParams} route */
export function useChoice(route) {
  const [id, setId] = useState(route.get("at"));
  useLayoutEffect(() => setId(route.get("at")), [String(route)]);
  useInUrl("at", id);
  return /** @type {const} */ ([id, setId]);
}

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
    timer.current = setTimeout(apply, SETTLE_MS);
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
