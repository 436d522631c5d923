/** Whether a view's requests carry its filter. */

/** @import { Request } from "./commands.js" */
/** @import { View } from "./visit.js" */
/** @typedef {{ paths: Record<string, { get?: { parameters: { name: string }[] } }> }} OpenApi */

import { matcher } from "./commands.js";

/** How a page says that the filter does not reach a part of it. */
export const SAYS_UNFILTERED = /\b(?:filters?|dates)(?: \w+)? do(?:es)? not apply/i;

/** @param {Request} request */
export const describe = ({ route, options }) =>
  [route, ...options.map(([name, value]) => `${name}=${value}`)].join(" ").replace(/\s+/g, " ");

/** @param {Request} request @param {string} key @param {string} value */
function carries({ route, options }, key, value) {
  const terms = options.flatMap(([name, term]) => (name === "where" ? term : []));
  // A session or a turn that is asked for by its id came from a list, and that list had the filter.
  if (matcher("sessions/{id}").test(route) || terms.some((term) => /^(session|turn)=/.test(term))) return true;
  if (key !== "since") return terms.includes(`${key}=${value}`);
  // A scan chooses its own weeks, and so may any part that is about them.
  const isOfWeeks = /^(regressions|report|alerts)\b/.test(route) || terms.some((term) => term.startsWith("week="));
  return isOfWeeks || options.some(([name]) => name === "since");
}

/**
 * The requests that lack a term of the filter. A view that neither shows a term nor sends it makes no claim to it.
 * @param {View} view @param {string[]} keys of the address, which are the filter's
 */
export function unfiltered({ address, chosen, exchanges }, keys) {
  const isSent = (/** @type {string} */ term) =>
    exchanges.some(({ options }) => options.some(([name, value]) => [value, `${name}=${value}`].includes(term)));
  const claimed = [...new URLSearchParams(address)].filter(
    ([key, value]) => keys.includes(key) && (chosen.includes(value) || isSent(`${key}=${value}`)),
  );
  return exchanges.filter((request) => !claimed.every(([key, value]) => carries(request, key, value)));
}

/**
 * The requests that may go without the filter: those whose route takes none, and those of the frame, which are the
 * ones that every filtered page makes without it. Their numbers still back no figure.
 * @param {View[]} views @param {string[]} keys @param {OpenApi} api
 * @returns {(request: Request) => boolean}
 */
export function excused(views, keys, api) {
  const filtered = views.filter(({ address, chosen }) =>
    keys.every((key) => chosen.includes(new URLSearchParams(address).get(key) ?? "\0")),
  );
  const lists = filtered.map((view) => unfiltered(view, keys).map(describe));
  const routes = Object.entries(api.paths).filter(([, { get }]) => get?.parameters.some(({ name }) => name === "where"));
  return (request) =>
    (lists.length > 1 && lists.every((list) => list.includes(describe(request)))) ||
    !routes.some(([path]) => matcher(path).test(`/${request.route}`));
}
