/** A long list, a page at a time. */

import { useEffect } from "/vendor/preact/hooks.js";
import { count } from "../lib/format.js";
import { html } from "../lib/html.js";
import { link, replaceRoute } from "../lib/route.js";
import { Icon } from "./icon.js";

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
