/** @import { Metric } from "#api" */

/** The metrics of these names, in this order. @param {Metric[]} metrics @param {string[]} names */
export const named = (metrics, names) => names.flatMap((name) => metrics.find((metric) => metric.name === name) ?? []);

/** A row's values for the groupings that it was asked by. @param {import("#api").Estimate} row @param {string[]} by */
export const groupsOf = (row, by) => Object.fromEntries(by.map((key) => [key, groupOf(row, key)]));

/** @param {import("#api").Groups} row @param {string} key any grouping, a tag's included */
export const groupOf = (row, key) => row[/** @type {import("#api").Grouping} */ (key)] ?? null;
