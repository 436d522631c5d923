/** Every page. One is a module that exports `Page`, and is fetched when it is first opened. */

/**
 * @typedef {object} PageProps
 * @property {URLSearchParams} route
 * @property {import("../lib/api.js").Query} scope the filter bar's choices, as the API takes them
 * @property {import("#api").Store} store
 * @property {import("#api").Answer<import("#api").Source>} sources
 * @property {import("#api").Metric[]} metrics
 * @property {import("#api").Estimate[]} activity the whole store by week, model, agent and agent version
 */

/**
 * @typedef {object} Entry
 * @property {string} name the value of `page` in the URL
 * @property {string} title the frame prints it as the page's heading
 * @property {string} [section] its group in the navigation
 * @property {string} [under] for a page outside the navigation, the one that it belongs to
 * @property {string} [key] opens it when pressed after `g`
 * @property {boolean} [isUnfiltered] the filters do not apply to all of it, so the frame shows none
 * @property {import("../lib/access.js").Need} [needs] what it takes beyond a read token
 * @property {() => Promise<{ Page: (props: PageProps) => import("preact").ComponentChildren }>} load
 */

/** @type {[Entry, ...Entry[]]} */
export const PAGES = [
  {
    name: "week",
    title: "This week",
    section: "Monitor",
    key: "w",
    isUnfiltered: true,
    load: () => import("./week/page.js"),
  },
  { name: "finding", title: "Finding", under: "week", isUnfiltered: true, load: () => import("./finding/page.js") },
  {
    name: "advice",
    title: "Advice",
    section: "Monitor",
    key: "v",
    needs: "full",
    load: () => import("./advice/page.js"),
  },
  { name: "models", title: "Models", section: "Monitor", key: "m", load: () => import("./models/page.js") },
  { name: "tools", title: "Tools", section: "Monitor", key: "t", load: () => import("./tools/page.js") },
  { name: "cost", title: "Cost and context", section: "Monitor", key: "o", load: () => import("./cost/page.js") },
  {
    name: "adoption",
    title: "Adoption and delivery",
    section: "Monitor",
    key: "d",
    load: () => import("./adoption/page.js"),
  },
  {
    name: "sessions",
    title: "Sessions",
    section: "Investigate",
    key: "s",
    needs: "full",
    load: () => import("./sessions/page.js"),
  },
  {
    name: "replay",
    title: "Replay",
    under: "sessions",
    isUnfiltered: true,
    needs: "full",
    load: () => import("./replay/page.js"),
  },
  {
    name: "anomalies",
    title: "Anomalies",
    section: "Investigate",
    key: "a",
    needs: "full",
    load: () => import("./anomalies/page.js"),
  },
  {
    name: "cases",
    title: "Cases",
    section: "Evaluate",
    key: "c",
    needs: "whole store",
    load: () => import("./cases/page.js"),
  },
  {
    name: "runs",
    title: "Runs",
    section: "Evaluate",
    key: "r",
    isUnfiltered: true,
    load: () => import("./runs/page.js"),
  },
  { name: "explore", title: "Explore", section: "Data", key: "e", load: () => import("./explore/page.js") },
  {
    name: "health",
    title: "Data health",
    section: "Data",
    key: "h",
    isUnfiltered: true,
    load: () => import("./health/page.js"),
  },
];
