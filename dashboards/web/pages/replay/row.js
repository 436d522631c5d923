/** One step, as a line of the outline. */

/** @import { Entry } from "./outline.js" */

import { useMemo } from "/vendor/preact/hooks.js";
import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { elapsed, tokens } from "../../lib/units.js";
import { Icon } from "../../ui/icon.js";
import { shortPath } from "./diff.js";
import { fieldsOf } from "./edits.js";
import { fromMatch, marked, placeOf } from "./found.js";
import { isPrompt, wordsOf } from "./outline.js";

const MAX_INDENT = 4;
const LINE_CHARS = 200;
/** A bar of less than one step would be a speck. */
const BAR_STEPS = 20;

/** @param {Entry} entry */
export function titleOf({ step, turn, opensTurn }) {
  if (step.step === "call") return step.tool;
  if (step.step === "event") return words(step.kind ?? "event").replace("Api", "API");
  if (step.step === "response") return "Response";
  if (step.step === "total") return "Token total";
  if (opensTurn) return `Turn ${turn}`;
  return isPrompt(step) ? "Prompt" : "Sub-agent";
}

/** A command says more than its target, which is the program alone. @param {import("#work").Step} step @param {string | null} cwd */
function gist(step, cwd) {
  if (step.step !== "call") return wordsOf(step)?.slice(0, LINE_CHARS);
  const { text, target, tool } = step;
  const fields = fieldsOf(text);
  const command = [fields?.command ?? fields?.cmd ?? []].flat().at(-1);
  if (typeof command === "string" && command.includes(" ")) return command.slice(0, LINE_CHARS);
  return target && target !== tool ? shortPath(target, cwd) : String(fields?.description ?? "");
}

/** A line that lacks what was searched for gives way to the text that has it. @param {string} line @param {import("#work").Step} step @param {string} sought */
function withMatch(line, { text, result, target }, sought) {
  const holder = [line, text, result, target].find((one) => placeOf(one, sought) >= 0);
  return holder ? marked(fromMatch(holder, sought).slice(0, LINE_CHARS), sought) : line;
}

/** @param {{ marks: Entry["marks"], isShort?: boolean }} props */
export const Marks = ({ marks, isShort }) =>
  marks.map(
    ({ label, tone }) => html`<span class="tag ${tone}" title=${label}>${isShort ? label.split(":")[0] : label}</span>`,
  );

/**
 * @param {object} props
 * @param {Entry} props.entry
 * @param {string | null} props.cwd
 * @param {number} props.slowest the longest call's time, which fills the bar
 * @param {string} [props.sought]
 * @param {boolean} [props.isLinked]
 * @param {boolean} [props.isFolded]
 * @param {() => void} [props.onFold]
 */
export function StepRow({ entry, cwd, slowest, sought = "", isLinked, isFolded, onFold }) {
  const { step, marks, opensTurn, inside } = entry;
  const { duration_ms: ms, input_tokens: input, output_tokens: output } = step;
  const classes = `step is-${step.step} ${opensTurn ? "is-turn" : ""} ${step.status === "failed" ? "is-failed" : ""}`;
  const text = useMemo(() => withMatch(gist(step, cwd) ?? "", step, sought), [step, cwd, sought]);
  const hasUsage = input !== null || output !== null;
  return html`<div class="${classes} ${isLinked ? "is-linked" : ""}" style=${{ "--depth": Math.min(step.depth, MAX_INDENT) }}>
    <div class="step-name">
      ${
        inside > 0 && onFold
          ? html`<button tabindex="-1" aria-label="Fold the sub-agent" aria-expanded=${!isFolded} onClick=${onFold}>
              <${Icon} name="forward" />
            </button>`
          : html`<i></i>`
      }
      <strong class="clip">${titleOf(entry)}</strong>
      <span class="clip">${text}</span>
      ${isFolded && html`<span class="tag">+${inside}</span>`}
      <${Marks} marks=${marks} isShort />
    </div>
    <span class="number wide-only">${hasUsage && tokens(input)}</span>
    <span class="number wide-only">${hasUsage && tokens(output)}</span>
    <span class="number took" style=${{ "--share": Math.floor((BAR_STEPS * (ms ?? 0)) / slowest) / BAR_STEPS }}
      >${step.step === "call" && elapsed(ms)}</span
    >
  </div>`;
}
