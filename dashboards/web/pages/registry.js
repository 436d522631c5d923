/** Every page. One is a module that exports `Page`, and is fetched when it is first opened. */

/**
 * @typedef {object} PageProps
 * @property {URLSearchParams} route
 * @property {import("../lib/api.js").Query} scope the filter bar's choices, as the API takes them
 * @property {import("#api").Store} store
 * @property {import("#api").Answer<import("#api").Source>} sources
 * @property {import("#api").Metric[]} metrics
 * @property {import("#api").Activity[]} activity the whole store by week, model, agent and agent version
 */

/**
 * @typedef {object} Entry
 * @property {string} name the value of `page` in the URL
 * @property {string} title that of its tab
 * @property {string} [under] for a page that has no tab, the one that leads to it
 * @property {string} [key] opens it when pressed after `g`
 * @property {boolean} [placesFilters] it shows the filters itself, beside the parts that they reach
 * @property {string} [wholly] what it shows whatever the filters are; the frame says so in place of the filter bar
 * @property {boolean} [worksEmpty] it has a use in a store with no session
 * @property {boolean} [followsStore] it is drawn again whenever the store changes
 * @property {import("../lib/access.js").Need} [needs] what it takes beyond a read token
 * @property {() => Promise<{ Page: (props: PageProps) => import("preact").ComponentChildren }>} load
 */

/** @typedef {{ title: string, icon: string, pages: Entry[] }} Section One entry of the navigation. */

/** @type {Entry} */
export const FIRST_PAGE = {
  name: "week",
  title: "This week",
  key: "w",
  placesFilters: true,
  load: () => import("./week/page.js"),
};

/** @type {Section[]} */
export const SECTIONS = [
  {
    title: "This week",
    icon: "week",
    pages: [
      FIRST_PAGE,
      { name: "finding", title: "Finding", under: "week", placesFilters: true, load: () => import("./finding/page.js") },
    ],
  },
  {
    title: "Spend",
    icon: "cost",
    pages: [
      { name: "cost", title: "Cost", key: "o", load: () => import("./cost/page.js") },
      { name: "context", title: "Context", key: "x", load: () => import("./context/page.js") },
      { name: "adoption", title: "Adoption", key: "d", load: () => import("./adoption/page.js") },
    ],
  },
  {
    title: "Models",
    icon: "models",
    pages: [{ name: "models", title: "Models", key: "m", load: () => import("./models/page.js") }],
  },
  {
    title: "Advice",
    icon: "advice",
    pages: [
      { name: "advice", title: "Advice", key: "v", needs: "full", load: () => import("./advice/page.js") },
      { name: "tools", title: "Tools", key: "t", load: () => import("./tools/page.js") },
    ],
  },
  {
    title: "Sessions",
    icon: "sessions",
    pages: [
      { name: "sessions", title: "Sessions", key: "s", needs: "full", load: () => import("./sessions/page.js") },
      { name: "anomalies", title: "Anomalies", key: "a", needs: "full", load: () => import("./anomalies/page.js") },
      {
        name: "replay",
        title: "Replay",
        under: "sessions",
        wholly: "the whole session",
        needs: "full",
        load: () => import("./replay/page.js"),
      },
    ],
  },
  {
    title: "Evals",
    icon: "cases",
    pages: [
      {
        name: "cases",
        title: "Cases",
        key: "c",
        worksEmpty: true,
        needs: "whole store",
        load: () => import("./cases/page.js"),
      },
      { name: "runs", title: "Runs", key: "r", wholly: "every run", load: () => import("./runs/page.js") },
    ],
  },
  {
    title: "Data",
    icon: "health",
    pages: [
      {
        name: "health",
        title: "Health",
        key: "h",
        wholly: "the whole store",
        worksEmpty: true,
        followsStore: true,
        load: () => import("./health/page.js"),
      },
      { name: "explore", title: "Explore", key: "e", worksEmpty: true, load: () => import("./explore/page.js") },
    ],
  },
];

/** @type {[Entry, ...Entry[]]} */
export const PAGES = [FIRST_PAGE, ...SECTIONS.flatMap(({ pages }) => pages).filter((page) => page !== FIRST_PAGE)];
