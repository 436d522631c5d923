/**
 * The changes on their way to the eval set, and what is typed and not yet sent. They belong to the tab and to no page,
 * so they outlast a visit to a replay, a reload and a restart of the server.
 */

/** @import { Answer } from "#api" */
/** @import { Case, Labels, RemovedLine, SetTotals } from "#work" */

/**
 * @typedef {object} Change
 * @property {number} number
 * @property {"add" | "label" | "remove" | "restore"} action
 * @property {string | null} turn
 * @property {string} [caseId] unknown until an addition has been answered
 * @property {string} title the prompt, by which a notice names it
 * @property {Labels & { clear?: string[], flags?: string[] }} [fields]
 * @property {number} [reverses] the number of the change that this one takes back
 * @property {boolean} [isUndo] which a redo is not
 * @property {Outcome} [outcome]
 * @property {boolean} [isDone] the set has been read again since
 */

/** @typedef {{ refusal?: string, isVoid?: boolean, caseId?: string, removed?: RemovedLine, warnings?: string[] }} Outcome */

import { get, post } from "../../lib/api.js";

const KEY = "tracewheel-cases";
/** How many finished changes can still be taken back. */
const REMEMBERED = 50;

/** @type {{ changes: Change[], count: number, dismissed: number, drafts: Record<string, Labels> }} by turn or by case */
export const kept = { changes: [], count: 0, dismissed: 0, drafts: {}, ...stored() };
/** @type {{ data?: Answer<Case, SetTotals>, error?: string }} */
export const served = {};
/** @type {Set<() => void>} */
export const listeners = new Set();
let [isWorking, isStale] = [false, false];

function stored() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
  } catch {
    return {};
  }
}

export function tell() {
  try {
    // If the new state does not fit, the old one must not be sent again after a reload.
    sessionStorage.removeItem(KEY);
    sessionStorage.setItem(KEY, JSON.stringify(kept));
  } catch {
    // Without storage, the question before leaving is all that guards the work.
  }
  for (const listener of listeners) listener();
}

/** @param {Change} change */
export const isRefused = ({ outcome }) => outcome?.refusal !== undefined;

/** @param {Change} change */
export const originalOf = ({ reverses }) => kept.changes.find(({ number }) => number === reverses);

/** A duplicate gets the case that another turn made. @param {string | null} turn */
export const madeFrom = (turn) =>
  kept.changes.findLast((change) => change.action === "add" && change.turn === turn)?.outcome?.caseId;

/** @param {Change} change @returns {Promise<Outcome>} */
async function send(change) {
  const { action, turn, fields } = change;
  const before = originalOf(change)?.outcome;
  // An addition that found its case in the set made nothing, so taking it back must remove nothing.
  if (change.reverses && (!before?.caseId || before.isVoid)) return { isVoid: true };
  const id = action === "add" ? turn : (before?.caseId ?? change.caseId ?? madeFrom(turn) ?? turn);
  const body = action === "restore" ? before?.removed : { ids: [id], ...fields };
  /** @type {Answer<{ case_id: string | null, result?: string }, { lines?: RemovedLine[] }>} */
  const { rows, summary, warnings } = await post(action === "add" ? "cases" : `cases/${action}`, body);
  const [row] = rows;
  if (!row?.case_id) return { refusal: warnings.join(" ") };
  return { caseId: row.case_id, isVoid: row.result === "present", removed: summary.lines?.[0], warnings };
}

/** @param {Change} change */
function finish(change) {
  change.isDone = true;
  // What was typed while the change was under way is still a draft.
  const { fields = {}, caseId = "" } = change;
  const sent = { ...Object.fromEntries((fields.clear ?? []).map((name) => [name, ""])), ...fields };
  const isSent = (/** @type {[string, unknown]} */ [name, text]) => new Map(Object.entries(sent)).get(name) === text;
  const draft = kept.drafts[caseId];
  if (draft && !isRefused(change)) {
    kept.drafts[caseId] = Object.fromEntries(Object.entries(draft).filter((entry) => !isSent(entry)));
  }
  const original = originalOf(change);
  if (original && isRefused(original)) kept.changes = kept.changes.filter((one) => one !== original && one !== change);
}

/** One request at a time, so that fast keys apply in their order and no reading of the set overtakes a change. */
async function work() {
  if (isWorking) return;
  isWorking = true;
  for (let change; (change = kept.changes.find(({ isDone }) => !isDone)) || isStale; ) {
    if (change) {
      change.outcome ??= await send(change).catch((error) => ({ refusal: error.message }));
      tell();
    }
    isStale = false;
    await get("cases/set", [["blind", "true"]]).then(
      (data) => Object.assign(served, { data, error: undefined }),
      (error) => Object.assign(served, { error: error.message }),
    );
    if (change) finish(change);
    tell();
  }
  isWorking = false;
}

/** Reads the set again, and sends what a reload has left waiting. */
export function refresh() {
  isStale = true;
  work();
}

/** @param {Omit<Change, "number">} change */
export function enqueue(change) {
  const names = (/** @type {Pick<Change, "fields">} */ { fields }) => Object.keys(fields ?? {});
  const isReplaced = (/** @type {Change} */ old) =>
    isRefused(old) &&
    old.action === change.action &&
    old.turn === change.turn &&
    old.caseId === change.caseId &&
    names(old).every((name) => names(change).includes(name));
  const settled = kept.changes.filter((old) => old.isDone && !isRefused(old));
  const isNeeded = (/** @type {Change} */ old) =>
    [change, ...kept.changes.filter((one) => !settled.includes(one))].some(({ reverses }) => reverses === old.number);
  const remembered = settled.filter(({ action }) => action !== "label").slice(-REMEMBERED);
  const isSpent = (/** @type {Change} */ old) => settled.includes(old) && !remembered.includes(old) && !isNeeded(old);
  kept.changes = [...kept.changes.filter((old) => !isReplaced(old) && !isSpent(old)), { ...change, number: ++kept.count }];
  tell();
  work();
}

export function sendAgain() {
  for (const change of kept.changes.filter(isRefused)) Object.assign(change, { outcome: undefined, isDone: false });
  tell();
  work();
}

export function discardRefused() {
  kept.changes = kept.changes.filter((change) => !isRefused(change));
  tell();
}

/** @param {string} id of a case or a turn */
export const hasDraft = (id) => Object.keys(kept.drafts[id] ?? {}).length > 0;

// Closing the tab would drop them.
addEventListener("beforeunload", (event) => {
  const isUnsent = kept.changes.some((change) => !change.outcome || isRefused(change));
  if (isUnsent || served.data?.rows.some(({ id }) => hasDraft(id))) event.preventDefault();
});
