/** @import { Estimate, Metric } from "#api" */
/** @typedef {{ metric: Metric, row: Estimate, warnings: string[] }} Total */

import { api } from "./api.js";

/**
 * Those of some metrics that have a value under the filters, for a part that leaves the others out.
 * @param {Metric[]} metrics @param {import("./api.js").Query} scope
 * @returns {Promise<Total[]>}
 */
export async function knownTotals(metrics, scope) {
  const total = async (/** @type {Metric} */ metric) => {
    const { rows, warnings } = await api.metric(metric.name, [], scope);
    return rows.filter((row) => row.value !== null).map((row) => ({ metric, row, warnings }));
  };
  return (await Promise.all(metrics.map(total))).flat();
}
