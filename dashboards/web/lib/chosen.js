/** The chosen item of a list, which changes too fast for the URL to follow each step. */

import { useLayoutEffect, useState } from "/vendor/preact/hooks.js";
import { href } from "./route.js";

const SETTLE_MS = 250;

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
