/** How far a case can be trusted: what verifying it found, and why it may be unfair. */

/** @import { Case } from "#work" */

import { words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Passage } from "../replay/step.js";
import { Command } from "./command.js";

const STATES = {
  yes: { tag: "Verified", tone: "good", meaning: "The check fails at the start, and passes on the reference." },
  passes_before: { tag: "Passes before", tone: "bad", meaning: "An agent would pass with no work done. Change the check." },
  fails_after: { tag: "Fails after", tone: "bad", meaning: "Even the right result fails. Mend the check or the setup." },
  flaky: { tag: "Flaky", tone: "bad", meaning: "Two tries of the check ended differently." },
  cannot_run: { tag: "Cannot run", tone: "bad", meaning: "The check could not be tried." },
  untried: { tag: "Not verified", tone: "", meaning: "The check, as it is now, has not been shown to need the work." },
  unchecked: { tag: "No check", tone: "", meaning: "Only a case with a check can be verified." },
};

/** People may add flags of their own, which have no entry. */
const FLAGS = new Map([
  ["edited_prompt", "The prompt has changed since the case was verified. It must still ask for all that is checked."],
  ["unfair_names", "The hidden tests use names that an agent cannot know."],
  ["gives_solution", "The prompt gives the solution away."],
  ["missing_context", "The prompt names a file that the start lacks."],
  ["inferred_start", "The starting commit was inferred."],
  ["approximate_start", "The starting commit may not be where the work began."],
]);

/** @param {Case} saved */
export const stateOf = ({ verified, check }) => STATES[verified ?? (check ? "untried" : "unchecked")];

/** @param {{ saved: Case, set: import("./eval-set.js").EvalSet, path: string }} props */
export function Trust({ saved, set, path }) {
  const { tag, tone, meaning } = stateOf(saved);
  const [reason, ...output] = saved.verified_output?.split("\n") ?? [];
  const lacking = /** @type {const} */ (["repository", "commit"]).filter((name) => !saved[name]);
  const flag = (/** @type {string} */ name) => {
    const clear = () => set.label(saved, { clear: ["flags"], flags: saved.flags?.filter((other) => other !== name) });
    return html`<p>
      <span class="tag warn">${words(name)}</span>${FLAGS.get(name)}
      <button class="text-button" aria-label="Clear the flag ${words(name)}" onClick=${clear}>Clear</button>
    </p>`;
  };
  return html`<section class="trust" aria-label="Verification">
    <p><span class="tag ${tone}">${tag}</span>${meaning}</p>
    ${reason && saved.verified !== "yes" && html`<p class="muted">Why: ${reason}</p>`}
    ${saved.flags?.map(flag)}
    ${
      saved.check &&
      html`<p class="muted">
        ${lacking.length > 0 ? `Fill in its ${lacking.join(" and ")}, then run` : saved.verified ? "To try it again, run" : "To verify it, run"}
        <${Command} path=${path} words=${["verify", "--case", saved.id]} />
      </p>`
    }
    ${
      (output.length > 0 || saved.narrowed_check) &&
      html`<details>
        <summary>What was run</summary>
        ${saved.narrowed_check && html`<${Passage} title="The check, as it was narrowed" text=${saved.narrowed_check} />`}
        ${output.length > 0 && html`<${Passage} title="The end of its output" text=${output.join("\n")} />`}
      </details>`
    }
  </section>`;
}
