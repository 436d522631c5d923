/** @import { Case } from "#work" */
/** @import { EvalSet } from "./eval-set.js" */

import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { link } from "../../lib/route.js";
import { useKeys } from "../../ui/keys.js";
import { toCase } from "./eval-set.js";

/**
 * The button, and the key, that put a turn into the eval set. Once it is there, a link to its case.
 * @param {{ set: EvalSet, turn: string | null, title: string, saved?: Case, onAdd?: () => void }} props
 */
export function AddTurn({ set, turn, title, saved = set.caseOf(turn ?? ""), onAdd = () => set.add(turn ?? "", title) }) {
  const isComing = turn !== null && set.isComing(turn);
  const add = () => set.isAllowed && turn && !saved && !isComing && onAdd();
  useKeys({ a: ({ repeat }) => !repeat && add() });
  if (!set.isAllowed) return null;
  if (saved) return html`<a class="button saved" title=${saved.id} ...${link(toCase(saved))}>✓ In the eval set</a>`;
  return html`<button
    class="button primary"
    disabled=${!turn || isComing}
    title=${turn ? undefined : "This step is in no turn"}
    onClick=${add}
  >
    ${isComing ? "Adding…" : "Add to eval set"}<kbd aria-hidden="true">A</kbd>
  </button>`;
}

/** The labels that a turn got in triage, and will be added with. @param {{ set: EvalSet, turn: string | null }} props */
export const DraftLabels = ({ set, turn }) =>
  turn &&
  !set.caseOf(turn) &&
  Object.values(set.draftOf(turn)).map((label) => html`<span class="tag" title="Your label">${words(label ?? "")}</span>`);
