/** A case's cause and difficulty, each value with its key. */

/** @import { Labels } from "#work" */

import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { useKeys } from "../../ui/keys.js";

const FIELDS = /** @type {const} */ ([
  [
    "cause",
    {
      1: "retrieval_miss",
      2: "wrong_tool",
      3: "bad_arguments",
      4: "missing_constraint",
      5: "model_capability",
      6: "unclear",
    },
  ],
  ["difficulty", { e: "easy", m: "medium", h: "hard", x: "adversarial" }],
]);

export const LABEL_HINTS = { move: "j k", cause: "1–6", difficulty: "e m h x", replay: "Enter" };

/** @param {{ labels: Labels, onLabel: (labels: Labels) => void }} props */
export function LabelPicker({ labels, onLabel }) {
  const actions = FIELDS.flatMap(([field, values]) =>
    Object.entries(values).map(([key, value]) => [key, () => onLabel({ [field]: value })]),
  );
  useKeys(Object.fromEntries(actions));
  return FIELDS.map(
    ([field, values]) =>
      html`<div class="labels" role="group" aria-label=${words(field)}>
        <small>${words(field)}</small>
        <div>
          ${Object.entries(values).map(
            ([key, value]) =>
              html`<button
                class="button"
                aria-pressed=${labels[field] === value}
                onClick=${() => onLabel({ [field]: value })}
              >
                <kbd aria-hidden="true">${key}</kbd>${words(value)}
              </button>`,
          )}
        </div>
      </div>`,
  );
}
