/** The eval set's size, mix and passes. */

/** @import { Answer } from "#api" */
/** @import { SetStatus } from "#work" */

import { get, useAnswer } from "../../lib/api.js";
import { count, plural, tick, UNKNOWN, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Stat } from "../../ui/facts.js";
import { Loaded, Warnings } from "../../ui/states.js";

/** @param {{ run: SetStatus["latest_run"] }} props */
function LatestRun({ run }) {
  const tally = (/** @type {"open" | "blind"} */ side) =>
    run &&
    (run[side].passed > 0 || run[side].failed > 0) &&
    html`<li>${words(side)}: ${count(run[side].passed)} passed, ${count(run[side].failed)} failed</li>`;
  if (!run) return html`<${Stat} label="Latest run" value=${UNKNOWN}>not run yet<//>`;
  return html`<div class="card tile">
    <span class="clip">Latest run</span>
    <a class="clip" title=${run.run_id} ...${link(toPage("runs", { run: run.run_id }))}>${run.run_id}</a>
    <ul class="tallies">
      ${tally("open")}${tally("blind")}
    </ul>
  </div>`;
}

/** @param {{ set: import("./eval-set.js").EvalSet }} props */
export function Status({ set }) {
  const state = useAnswer(() => get("cases/status"), [set.version, set.state.data?.summary]);
  const body = (/** @type {Answer<unknown, SetStatus>} */ { summary, warnings }) =>
    html`<div class="tiles">
        <${Stat} label="Cases" value=${count(summary.cases)}
          >${count(summary.blind)} blind, ${count(summary.adversarial)} adversarial<//
        >
        <${Stat} label="Verified" value=${count(summary.verified)}>shown to need the work<//>
        <${Stat} label="Need a person" value=${count(summary.unlabelled)}>to label or fill in<//>
        <div class="card tile">
          <span class="clip">Difficulty</span>
          <ul class="tallies">
            ${summary.mix.map(
              ({ difficulty, cases, share, target }) =>
                html`<li title=${plural(cases, "case")}>
                  ${words(difficulty)} <strong>${share === null ? UNKNOWN : tick(share, "rate")}</strong>, aim for
                  ${" "}${tick(target, "rate")}
                </li>`,
            )}
          </ul>
        </div>
        <${LatestRun} run=${summary.latest_run} />
      </div>
      <${Warnings} warnings=${warnings} />`;
  return html`<${Loaded} state=${state} height=${86}>${body}<//>`;
}
