/** Where in the replay an example of a finding opens. */

/** @import { Finding } from "#api" */
/** @typedef {Record<string, unknown>} Row One of a metric's own rows, with all the columns of its query. */

import { toReplay } from "../../lib/links.js";

/**
 * The link to an example's worst row. A turn can have gone wrong in several ways, so a row that has the finding's main
 * causes comes first. What the row does not name is left to replay/telling.js.
 * @param {string} id of the turn or the session @param {Finding} finding @param {Row[]} rows the worst first
 */
export function toExample(id, { metric, kind, causes }, rows) {
  const tests = causes
    .filter(({ share }) => share > 0.5)
    .map(({ dimension, value }) => (/** @type {Row} */ row) => row[dimension] === value);
  const [row = {}] = tests.reduce((pool, test) => (pool.some(test) ? pool.filter(test) : pool), rows);
  const text = (/** @type {string} */ name) => (typeof row[name] === "string" ? row[name] : null);
  // A loop is named by its tool, and by its target if it has one.
  const [tool, ...target] = text("loop_call")?.split(" ") ?? [];
  const looping = metric === "loop_rate" && tool ? [`tool=${tool}`, `target=${target.join(" ")}`] : [];
  const file = text(metric === "test_tampering_rate" ? "tampered_path" : "path");
  return {
    ...toReplay(id, text("turn_id"), file, file ? null : text("call_id")),
    metric,
    where: [...looping, ...(kind ? [`kind=${kind}`] : [])],
    // A replay has no ids of responses, but within a turn each has another size of input.
    input_tokens: text("model_call_id") && String(row.input_tokens),
  };
}
