/** What the pages say of a total from `spend`. */

import { amount, UNKNOWN } from "./format.js";

/** @param {number | null} part @param {number | null} whole */
export const shareOf = (part, whole) => (part === null || !whole ? UNKNOWN : amount(part / whole, "rate"));

/** @param {import("#api").Spend} total */
export const priceBasis = ({ estimated_usd: estimated }) =>
  `At list prices${estimated ? `, with an estimated ${amount(estimated, "usd")} for output that the logs do not count` : ""}.`;
