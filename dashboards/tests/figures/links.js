/** The pages, and which of their links lead to a view of a new kind. */

/**
 * With a literal path, the type checker would follow it into every page, and hold them to Node's types.
 * @type {{ PAGES: [{ name: string }, ...{ name: string }[]] }}
 */
export const { PAGES } = await import(new URL("../../web/pages/registry.js", import.meta.url).href);

/** More choices than this are a list of like things, of which one is opened. */
const MOST_TABS = 6;
const DATES = ["since", "until"];

/** @param {URLSearchParams} query */
const pageOf = (query) => query.get("page") ?? PAGES[0].name;

/**
 * The links of a view that open a tab, or give a page an option, for the first time.
 * @param {{ address: string, links: import("./scrape.js").Link[] }} view
 * @param {Record<string, string>} filter
 * @param {Set<string>} tried the tabs and options so far, to which this adds
 */
export function newAddresses({ address, links }, filter, tried) {
  const here = new URLSearchParams(address);
  const choices = links.map((link) => {
    const query = new URLSearchParams(link.address);
    const page = pageOf(query);
    const isKept = (/** @type {[string, string]} */ [key, value]) =>
      key === "page" || key in filter || DATES.includes(key) || (page === pageOf(here) && here.getAll(key).includes(value));
    return { ...link, changes: [...query].filter((pair) => !isKept(pair)).map(([key, value]) => [`${page} ${key}`, value]) };
  });
  const tabs = choices.filter(({ isTab }) => isTab).flatMap(({ changes }) => changes);
  const hasTabs = (/** @type {string | undefined} */ option) => {
    const { size } = new Set(tabs.filter(([other]) => other === option).map(([, value]) => value));
    return size > 0 && size <= MOST_TABS;
  };
  return choices.flatMap((choice) => {
    const traits = choice.changes.map(([option = "", value]) => (hasTabs(option) ? `${option}=${value}` : option));
    const isNew = traits.some((trait) => !tried.has(trait));
    for (const trait of traits) tried.add(trait);
    return isNew && !choice.isCurrent ? choice.address : [];
  });
}
