/** What stands above every page: where the reader is, the entry's tabs, and the filters. */

/** @import { Entry, Section } from "../pages/registry.js" */

import { useEffect, useRef } from "/vendor/preact/hooks.js";
import { html } from "../lib/html.js";
import { toPage } from "../lib/links.js";
import { link } from "../lib/route.js";
import { NO_FILTERS, scopeOf } from "../lib/scope.js";
import { Filters } from "./filters.js";
import { Views } from "./navigation.js";

/** @param {{ section: Section, page: Entry, isOutdated: boolean }} props */
export function PageHead({ section, page, isOutdated }) {
  const heading = useRef(/** @type {HTMLElement | null} */ (null));
  const shown = useRef(page);
  // The link that had the focus may be gone, and a screen reader should say where it now is. A tab stays, and keeps it.
  useEffect(() => {
    const isOnTab = document.activeElement?.matches(".views [aria-current]");
    if (shown.current !== page && !isOnTab) heading.current?.focus({ preventScroll: true });
    shown.current = page;
  }, [page]);
  return html`<div class="page-head">
    <div class="crumbs">
      ${page.under && html`<a ...${link(toPage(page.under))}>${section.title}</a>`}
      <h1 tabindex="-1" ref=${heading}>${page.under ? page.title : section.title}</h1>
    </div>
    <${Views} section=${section} current=${page} />
    <p class="outdated" aria-live="polite">
      ${isOutdated && html`The data has changed. <button class="text-button" onClick=${() => location.reload()}>Refresh</button>`}
    </p>
  </div>`;
}

/**
 * The filter bar. A page that no filter reaches says so instead, since the reader may have brought some along.
 * @param {{ page: Entry, route: URLSearchParams, activity: import("#api").Activity[] }} props
 */
export function PageFilters({ page, route, activity }) {
  if (page.placesFilters) return null;
  if (!page.wholly) return html`<${Filters} route=${route} activity=${activity} />`;
  if (scopeOf(route).length === 0) return null;
  return html`<p class="aside">
    The filters do not apply here: this page shows ${page.wholly}. <a ...${link(NO_FILTERS)}>Clear them</a>
  </p>`;
}
