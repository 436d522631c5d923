/** When each model and agent version first appeared in the store, for the marks on weekly charts. */

/** @import { Activity as Group } from "#api" */

import { createContext } from "/vendor/preact/preact.js";

export const Activity = createContext(/** @type {Group[]} */ ([]));

/**
 * What was there in the first week is no change, and neither is an agent's first version.
 * @param {Group[]} activity by week, model, agent and agent version
 * @param {string[] | null} models only their changes, or null for everyone's
 * @returns {Map<string, string[]>} the names that were new in each week
 */
export function releases(activity, models) {
  const dated = activity.filter((row) => row.week).sort((a, b) => (a.week ?? "").localeCompare(b.week ?? ""));
  /** @type {Map<string, string>} */
  const firstWeeks = new Map();
  const isNew = (/** @type {string} */ key, /** @type {string} */ week) => {
    if (!firstWeeks.has(key)) firstWeeks.set(key, week);
    return firstWeeks.get(key) === week;
  };
  /** @type {Map<string, string[]>} */
  const found = new Map();
  for (const { week, model, agent, agent_version: version } of dated) {
    if (!week || (models && !models.includes(model ?? ""))) continue;
    const names = new Set(found.get(week));
    if (model && isNew(`model ${model}`, week) && week !== dated[0]?.week) names.add(model);
    const isNewAgent = isNew(`agent ${agent}`, week);
    if (version && isNew(`version ${agent} ${version}`, week) && !isNewAgent) names.add(`${agent} ${version}`);
    if (names.size > 0) found.set(week, [...names]);
  }
  return found;
}
