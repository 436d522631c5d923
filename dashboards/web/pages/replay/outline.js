/** A session's steps as the lines of an outline, with each sub-agent's work kept together. */

/** @import { Step } from "#work" */

/**
 * @typedef {object} Entry
 * @property {Step} step
 * @property {number} index its place in the whole outline
 * @property {import("./marks.js").Mark[]} marks
 * @property {number | null} turn the number of the person's prompt that it follows
 * @property {boolean} opensTurn which a prompt that was typed during a turn does not
 * @property {number} inside how many of the next entries belong to the sub-agent that starts here
 */

import { isEdit, touches } from "./edits.js";
import { GROUPS, marksOf } from "./marks.js";

/** @typedef {(Step | Branch)[]} Branch */

/** Sub-agents that run at once interleave in the log. Each is moved whole to where it began. @param {Step[]} steps */
function nest(steps) {
  /** @type {Branch} */
  const root = [];
  /** @type {Map<string, Branch>} */
  const branches = new Map();
  const latest = [root];
  for (const step of steps) {
    const key = `${step.session_id} ${step.turn_id}`;
    let branch = step.depth === 0 ? root : branches.get(key);
    if (!branch) {
      branches.set(key, (branch = []));
      (latest[step.depth - 1] ?? root).push(branch);
    }
    branch.push(step);
    latest[step.depth] = branch;
  }
  return root;
}

/** @param {Step[]} steps */
export function outline(steps) {
  /** @type {Entry[]} */
  const entries = [];
  /** @type {Map<string | null, number>} */
  const turns = new Map();
  /** @type {Set<number>} */
  const prompted = new Set();
  const visit = (/** @type {Branch} */ branch) => {
    for (const item of branch) {
      const index = entries.length;
      if (Array.isArray(item)) {
        visit(item);
        const head = entries[index];
        if (head) head.inside = entries.length - index - 1;
        continue;
      }
      if (item.turn_id && !turns.has(item.turn_id)) turns.set(item.turn_id, turns.size + 1);
      const turn = turns.get(item.turn_id) ?? null;
      const opensTurn = turn !== null && isPrompt(item) && !prompted.has(turn);
      if (opensTurn) prompted.add(turn);
      entries.push({ step: item, index, marks: marksOf(item), turn, opensTurn, inside: 0 });
    }
  };
  visit(nest(steps));
  return entries;
}

/** @param {Entry[]} entries @param {number[]} folded the sub-agents to show by their first entry alone */
export function unfolded(entries, folded) {
  let hiddenUntil = -1;
  return entries.filter(({ index, inside }) => {
    if (index <= hiddenUntil) return false;
    if (folded.includes(index)) hiddenUntil = index + inside;
    return true;
  });
}

/**
 * The parts that a replay can be narrowed to, by name.
 * @param {Entry[]} entries @param {Entry[]} linked @param {string | null} file
 */
export function viewsOf(entries, linked, file) {
  const views = new Map([["All", entries]]);
  const add = (/** @type {string} */ name, /** @type {(entry: Entry) => boolean} */ test) =>
    views.set(name, entries.filter(test));
  if (linked.length > 0) views.set("Linked", linked);
  if (file) add("This file", ({ step }) => touches(step, file));
  for (const group of GROUPS) add(group, ({ marks }) => marks.some((mark) => mark.group === group));
  add("Edits", ({ step }) => isEdit(step));
  add("Prompts", ({ step }) => isPrompt(step));
  return views;
}

/** A person's, not a sub-agent's task. @param {Step} step */
export const isPrompt = ({ step, depth }) => step === "prompt" && depth === 0;

/** A step's text without a tool's preamble, unless that is all there is. @param {Step | undefined} step */
export const wordsOf = (step) => step?.own_words || step?.text?.trim();

/** @param {Entry} entry */
export const isTrouble = ({ marks }) => marks.some((mark) => mark.group);
