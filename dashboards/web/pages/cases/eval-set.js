/** The eval set as it will be once the waiting changes are made, and what a page can do to it. */

/** @import { Case, Labels } from "#work" */
/** @import { Change } from "./outbox.js" */

import { useLayoutEffect, useState } from "/vendor/preact/hooks.js";
import { useAllows } from "../../lib/access.js";
import { toPage } from "../../lib/links.js";
import { enqueue, kept, listeners, madeFrom, originalOf, refresh, served, tell } from "./outbox.js";

const TITLE_CHARS = 200;

/** @param {Case} saved */
const about = ({ id, source, prompt }) => ({ caseId: id, turn: source.turn_id, title: prompt.slice(0, TITLE_CHARS) });

/** @param {Change} change @param {Case} saved */
const concerns = ({ caseId, turn }, { id, source }) =>
  caseId ? caseId === id : turn === source.turn_id || madeFrom(turn) === id;

/** @param {Case[]} rows @param {Change[]} waiting */
function afterwards(rows, waiting) {
  return rows.flatMap((saved) => {
    const own = waiting.filter((change) => concerns(change, saved));
    const last = own.findLast(({ action }) => action !== "label");
    if (last?.action === "remove" && !originalOf(last)?.outcome?.isVoid) return [];
    const label = (/** @type {"cause" | "difficulty"} */ name) =>
      own.findLast(({ fields }) => fields?.[name])?.fields?.[name] ?? saved[name];
    return { ...saved, cause: label("cause"), difficulty: label("difficulty") };
  });
}

/** @param {string} id of a case or a turn @param {Labels} draft */
function keepDraft(id, draft) {
  kept.drafts[id] = draft;
  tell();
}

export function useEvalSet() {
  const isAllowed = useAllows("whole store");
  const [, setVersion] = useState(0);
  useLayoutEffect(() => {
    if (!isAllowed) return undefined;
    const draw = () => setVersion((version) => version + 1);
    listeners.add(draw);
    refresh();
    // Cases are verified in a terminal, and the set can be changed in an editor.
    addEventListener("focus", refresh);
    return () => {
      listeners.delete(draw);
      removeEventListener("focus", refresh);
    };
  }, [isAllowed]);

  const waiting = kept.changes.filter(({ isDone }) => !isDone);
  const data = served.data && { ...served.data, rows: afterwards(served.data.rows, waiting) };
  const draftOf = (/** @type {string} */ id) => kept.drafts[id] ?? {};
  const caseOf = (/** @type {string} */ turn) => {
    const made = madeFrom(turn);
    return data?.rows.find(({ id, source }) => source.turn_id === turn || id === made);
  };
  const isComing = (/** @type {string} */ turn) => {
    const last = waiting.findLast((change) => change.turn === turn && change.action !== "label");
    return last !== undefined && last.action !== "remove";
  };
  return {
    state: { data, error: served.error, isLoading: false, retry: refresh },
    isAllowed,
    isSaving: waiting.length > 0,
    /** The number of the latest finished change, for what must be asked again after each. */
    version: kept.changes.findLast(({ isDone }) => isDone)?.number,
    caseOf,
    isComing,
    draftOf,
    keepDraft,
    /** It takes the labels that the turn was given on any page. @type {(turn: string, title: string, labels?: Labels) => void} */
    add: (turn, title, labels) =>
      enqueue({ action: "add", turn, title: title.slice(0, TITLE_CHARS), fields: { ...labels, ...draftOf(turn) } }),
    /** @type {(turn: string, title: string, labels: Labels, saved?: Case) => void} */
    labelTurn: (turn, title, labels, saved) => {
      keepDraft(turn, { ...draftOf(turn), ...labels });
      if (saved) enqueue({ action: "label", ...about(saved), fields: labels });
      else if (isComing(turn)) enqueue({ action: "label", turn, title, fields: labels });
    },
    /** @type {(saved: Case, fields: Change["fields"]) => void} */
    label: (saved, fields) => enqueue({ action: "label", ...about(saved), fields }),
    remove: (/** @type {Case} */ saved) => enqueue({ action: "remove", ...about(saved) }),
  };
}

/** @typedef {ReturnType<typeof useEvalSet>} EvalSet */

/** @param {Case} saved */
export const toCase = ({ id, split }) =>
  toPage("cases", { tab: "set", at: id, blind: split === "blind" ? "true" : null });
