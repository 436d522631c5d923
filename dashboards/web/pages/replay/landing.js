/** Which steps a link names, and where the replay opens. */

/** @import { Step } from "#work" */
/** @import { Entry } from "./outline.js" */

import { isEdit, touches } from "./edits.js";
import { isTrouble } from "./outline.js";
import { tellingStep } from "./telling.js";

/** @param {string[]} names */
const hasMark =
  (...names) =>
  (/** @type {Step} */ { marks }) =>
    marks?.some((mark) => names.includes(mark));

/** The calls that a metric counts. The other metrics are not about any one call. @type {Map<string, (step: Step) => unknown>} */
const COUNTED = new Map([
  ["tool_failure_rate", ({ status }) => status === "failed"],
  ["recovery_rate", ({ status }) => status === "failed"],
  ["denied_call_share", ({ status }) => status === "denied"],
  ["check_failure_rate", ({ check_result }) => check_result === "failed"],
  ["retry_rate", hasMark("retried")],
  ["invalid_call_share", hasMark("malformed", "wrong_path", "redundant", "undone")],
  ["malformed_call_share", hasMark("malformed")],
  ["wrong_path_share", hasMark("wrong_path")],
  ["redundant_call_share", hasMark("redundant")],
]);

/** @param {Step} step @param {string} filter */
const fits = (step, filter) =>
  Object.entries(step).some(([name, value]) => typeof value === "string" && filter === `${name}=${value}`);

/**
 * A link can name calls, a prompt by its `seq`, a turn, a file, or what a metric counts. Those steps are `linked`, and the
 * replay opens at the first. It looks for trouble by itself only where the link names none of these, or asks for it.
 * @param {Entry[]} entries @param {string} found the id that the server matched @param {URLSearchParams} route
 */
export function landing(entries, found, route) {
  let pool = entries;
  /** Narrows the choice, unless that would leave nothing. */
  const narrow = (/** @type {(step: Step, entry: Entry) => unknown} */ test) => {
    const passing = pool.filter((entry) => test(entry.step, entry));
    if (passing.length > 0) pool = passing;
    return passing.length > 0;
  };
  const [calls, seq, turn] = [route.getAll("call"), route.get("seq"), route.get("turn")];
  const [file, metric, place] = [route.get("file"), route.get("metric"), route.get("step")];

  const isExact =
    narrow((step) => step.step === "call" && [...calls, found].includes(step.call_id ?? "")) ||
    narrow((step) => step.step === "prompt" && String(step.seq) === seq);
  const hasTurn = !isExact && narrow((step) => step.turn_id === (turn ?? found));
  const hasSubagent = !isExact && narrow((step) => step.depth > 0 && step.session_id === found);
  const isEdited = (/** @type {Step} */ step) => file && step.edited_paths?.includes(file);
  const hasFile = !isExact && (narrow(isEdited) || narrow((step) => file && touches(step, file) && isEdit(step)));
  if (!isExact) for (const filter of route.getAll("where")) narrow((step) => fits(step, filter));
  const isCounted = !isExact && narrow((step) => COUNTED.get(metric ?? "")?.(step));
  const isNamed = isExact || hasFile || isCounted;
  const stepsOf = (/** @type {Entry[]} */ some) => some.map(({ step }) => step);
  const telling = metric && !isNamed && tellingStep(route, stepsOf(pool), stepsOf(entries));
  if (telling) pool = entries.filter(({ step }) => step === telling);
  const linked = isNamed || telling ? pool : [];

  if (linked.length === 0 && (place === "trouble" || !(hasTurn || hasSubagent || metric))) {
    if (!narrow((step) => step.status === "failed")) narrow((_, entry) => isTrouble(entry));
  }
  narrow((step) => step.step !== "total");
  const isMissing = !isExact && (calls.length > 0 || seq !== null || (turn !== null && !hasTurn));
  return { linked, isMissing, opening: entries.find(({ index }) => String(index) === place) ?? pool[0] };
}
