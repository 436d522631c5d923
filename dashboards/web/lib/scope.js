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

/** The reader chose these, so they come along from page to page. */
export const LASTING = [...FILTERS, ...DATES].map(({ key }) => key);

export const NO_DATES = { since: null, until: null, weeks: null };
export const NO_FILTERS = { ...Object.fromEntries(FILTERS.map(({ key }) => [key, null])), ...NO_DATES };

/**
 * The URL change by which a link leads to some weeks: `weeks=2026-W45`, or `weeks=2026-W42..2026-W45`.
 * They stand in for the reader's own dates on that page alone.
 * @param {string[]} weeks in order
 */
export const inWeeks = (weeks) => ({ weeks: weeks.length > 1 ? `${weeks[0]}..${weeks.at(-1)}` : weeks[0] });

/** The first and last of the weeks that a link led to, if one did. @param {URLSearchParams} route */
export function followedWeeks(route) {
  const [since, until = since] = route.get("weeks")?.split("..") ?? [];
  return since && until ? { since, until } : undefined;
}

/**
 * The filters that choose no time, for what is asked about given weeks.
 * @param {URLSearchParams} route
 * @returns {import("./api.js").Query}
 */
export const timelessScope = (route) =>
  FILTERS.flatMap(({ key }) => (route.get(key) ? [["where", `${key}=${route.get(key)}`]] : []));

/**
 * The URL's filters, as the API takes them.
 * @param {URLSearchParams} route
 * @returns {import("./api.js").Query}
 */
export function scopeOf(route) {
  const time = followedWeeks(route) ?? { since: route.get("since") ?? "", until: route.get("until") ?? "" };
  return [...timelessScope(route), ...Object.entries(time).filter(([, value]) => value)];
}
