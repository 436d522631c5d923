/** What the pages say of a total from `spend`. */

import { amount } from "./format.js";

/** @param {import("#api").Spend} total */
export const priceBasis = ({ estimated_usd: estimated }) =>
  `At list prices${estimated ? `, with an estimated ${amount(estimated, "usd")} for output that the logs do not count` : ""}.`;
