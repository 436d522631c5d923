/** @import { Metric } from "#api" */

/** It does not tell good work from bad, so it is shown only to a link that names it. */
const UNLISTED = "trajectory_score";

/** The metrics that a page offers. @param {Metric[]} metrics */
export const offered = (metrics) => metrics.filter(({ name }) => name !== UNLISTED);

/** The metrics of these names, in this order. @param {Metric[]} metrics @param {string[]} names */
export const named = (metrics, names) => names.flatMap((name) => metrics.find((metric) => metric.name === name) ?? []);

/** A row's values for the groupings that it was asked by. @param {import("#api").Estimate} row @param {string[]} by */
export const groupsOf = (row, by) => Object.fromEntries(by.map((key) => [key, groupOf(row, key)]));

/** @param {import("#api").Groups} row @param {string} key any grouping, a tag's included */
export const groupOf = (row, key) => row[/** @type {import("#api").Grouping} */ (key)] ?? null;
