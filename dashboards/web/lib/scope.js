/** The filters that narrow every number on a page. */

/** @type {{ key: import("#api").Grouping, label: string }[]} */
export const FILTERS = [
  { key: "model", label: "Model" },
  { key: "project", label: "Project" },
  { key: "agent", label: "Agent" },
  { key: "team", label: "Team" },
  { key: "user", label: "User" },
  { key: "task_type", label: "Task type" },
];

export const DATES = [
  { key: "since", label: "From" },
  { key: "until", label: "Until" },
];

export const NO_DATES = Object.fromEntries(DATES.map(({ key }) => [key, null]));
export const NO_FILTERS = Object.fromEntries([...FILTERS, ...DATES].map(({ key }) => [key, null]));

/**
 * The URL's filters, as the API takes them.
 * @param {URLSearchParams} route
 * @returns {import("./api.js").Query}
 */
export function scopeOf(route) {
  return Object.keys(NO_FILTERS).flatMap((key) => {
    const value = route.get(key);
    if (!value) return [];
    return [DATES.some((date) => date.key === key) ? [key, value] : ["where", `${key}=${value}`]];
  });
}

/** The filters that choose no time, for what is asked about given weeks. @param {URLSearchParams} route */
export const timelessScope = (route) => scopeOf(route).filter(([name]) => name === "where");
