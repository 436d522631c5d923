/** The whole view lives in the URL's query, so that any view can be sent as a link. */

import { useEffect, useState } from "/vendor/preact/hooks.js";

/** @typedef {Record<string, string | string[] | null | undefined>} Changes A blank value removes its key. */

/** @param {Changes} changes */
export function href(changes) {
  const query = new URLSearchParams(location.search);
  for (const [key, values] of Object.entries(changes)) {
    query.delete(key);
    for (const value of [values].flat()) if (value) query.append(key, value);
  }
  return query.size > 0 ? `?${query}` : location.pathname;
}

/** @param {Changes} changes */
export function navigate(changes) {
  history.pushState(null, "", href(changes));
  if ("page" in changes) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Changes the view and adds nothing to the history. @param {Changes} changes */
export function replaceRoute(changes) {
  history.replaceState(null, "", href(changes));
  dispatchEvent(new PopStateEvent("popstate"));
}

export function useRoute() {
  const [search, setSearch] = useState(location.search);
  useEffect(() => {
    const update = () => setSearch(location.search);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return new URLSearchParams(search);
}

/**
 * The attributes of a link that changes the view in place, and can still be copied or opened in a new tab.
 * @param {Changes} changes
 */
export function link(changes) {
  return {
    href: href(changes),
    onClick: (/** @type {MouseEvent} */ event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
      event.preventDefault();
      navigate(changes);
    },
  };
}
