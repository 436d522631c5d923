/** The URL changes that lead from one page to another. Pass them to `link` or `navigate`. */

/** @import { Changes } from "./route.js" */

import { LASTING } from "./scope.js";

/**
 * Another page. The filter bar's choices come along, and the options of the page that is left do not.
 * @param {string | null} page its name in the registry, or null for the first @param {Changes} [options]
 * @returns {Changes}
 */
export function toPage(page, options = {}) {
  const own = [...new URLSearchParams(location.search).keys()].filter((key) => !LASTING.includes(key));
  return { ...Object.fromEntries(own.map((key) => [key, null])), page, ...options };
}

/**
 * The page that shows what a figure of this one is made of. The weeks that a link led to come along, or it would not.
 * @param {string} page @param {Changes} [options]
 */
export const toDetail = (page, options = {}) =>
  toPage(page, { weeks: new URLSearchParams(location.search).get("weeks"), ...options });

/**
 * The sessions behind one number: `?page=sessions&metric=retry_rate&where=week=2026-W45&where=model=m`.
 * Each `where` is the API's own, so an empty value selects the rows where that group is unknown.
 * @param {string | null} metric orders the sessions, worst first
 * @param {Record<string, string | null | undefined>} groups null is unknown, and undefined is no filter
 */
export function toSessions(metric, groups) {
  const named = Object.entries(groups).filter(([, value]) => value !== undefined);
  return toDetail("sessions", { metric, where: named.map(([key, value]) => `${key}=${value ?? ""}`) });
}

/**
 * A replay, opened at one turn, with one file's calls or one call picked out, where those are given.
 * @param {string | null} session @param {string | null} [turn] @param {string | null} [file]
 * @param {string | null} [call]
 */
export const toReplay = (session, turn, file, call) => toPage("replay", { session, turn, file, call });
