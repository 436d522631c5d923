/** What every page needs before it can draw, and the watch for new data in the store. */

/** @import { Answer, Source, Store } from "#api" */

import { useEffect, useRef, useState } from "/vendor/preact/hooks.js";
import { api, useAnswer } from "./api.js";
import { setTimezone } from "./format.js";
import { modelStyles } from "./models.js";

/** The pause between two looks at the store, where the page follows it and where it only tells of a change. */
const PAUSE_MS = { following: 3000, telling: 30_000 };
/** A pause is at least this many times as long as the last look took, so that a large store is asked less often. */
const PAUSE_PER_LOOK = 10;

/** Models come unfiltered, so that no filter changes a colour. */
async function load() {
  const [sources, { rows: metrics }, { rows: activity }] = await Promise.all([
    api.store(),
    api.metrics(),
    api.activity(["week", "model", "agent", "agent_version"]),
  ]);
  setTimezone(sources.summary.timezone);
  return { store: sources.summary, sources, metrics, activity, styles: modelStyles(activity) };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Catalog */

/**
 * A commit's number would not do: it also moves with each acknowledgement, and with projects that a token may not see.
 * Upkeep changes the size and no other figure, so that counts only on a page that shows it.
 * @param {Answer<Source, Store>} answer @param {boolean} withSize
 */
const contents = ({ rows, summary }, withSize) => JSON.stringify([rows, summary.turns, withSize && summary.bytes]);

/**
 * Looks at the store until it differs from the catalog.
 * @param {Catalog | undefined} catalog @param {boolean} isFollowing
 */
function useWatch(catalog, isFollowing) {
  const last = useRef({ at: performance.now(), took: 0 });
  const [seen, setSeen] = useState(/** @type {{ outdated?: Catalog, failure?: string }} */ ({}));
  const hasChanged = catalog !== undefined && seen.outdated === catalog;
  useEffect(() => {
    if (!catalog || hasChanged) return;
    let isCurrent = true;
    const look = async () => {
      const began = performance.now();
      const found = await api.store().then(
        (now) => (contents(now, isFollowing) === contents(catalog.sources, isFollowing) ? {} : { outdated: catalog }),
        (error) => ({ failure: error.message }),
      );
      last.current = { at: performance.now(), took: performance.now() - began };
      if (isCurrent) setSeen(found);
    };
    const pause = Math.max(PAUSE_MS[isFollowing ? "following" : "telling"], PAUSE_PER_LOOK * last.current.took);
    // A hidden tab gets no frames, so it asks nothing until it is shown again.
    const timer = setTimeout(
      () => requestAnimationFrame(() => isCurrent && look()),
      last.current.at + pause - performance.now(),
    );
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [catalog, isFollowing, seen]);
  return { hasChanged, failure: seen.failure };
}

/**
 * An empty store, and a page that is about the store, follow it. On any other page the figures must not move while
 * they are read, nor a form be drawn anew, so the catalog is outdated until the reader leaves or refreshes it.
 * @param {import("../pages/registry.js").Entry | undefined} page
 */
export function useCatalog(page) {
  const state = useAnswer(load, []);
  const isFollowing = Boolean(page?.followsStore) || state.data?.store.sessions === 0;
  const { hasChanged, failure } = useWatch(state.data, isFollowing);
  const isDue = hasChanged && isFollowing;
  useEffect(() => {
    if (hasChanged) state.retry();
  }, [isDue, page]);
  return {
    // What is shown does not dim while the next catalog loads.
    state: { ...state, isLoading: false },
    isOutdated: hasChanged && !isFollowing && !state.isLoading,
    failure: isFollowing ? failure : undefined,
  };
}
