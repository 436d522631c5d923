/** Benchmark and eval runs: their history, and one of them read case by case. */

/** @import { Answer } from "#api" */
/** @import { Run } from "#work" */

import { useLayoutEffect, useRef } from "/vendor/preact/hooks.js";
import { get, useAnswer } from "../../lib/api.js";
import { amount, count, day, UNKNOWN } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { NO_FILTERS } from "../../lib/scope.js";
import { Heading } from "../../ui/card.js";
import { Model } from "../../ui/model.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Comparison } from "./comparison.js";
import { CaseGrid } from "./grid.js";
import { Quadrants } from "./quadrants.js";
import { Figures } from "./score.js";

/** @param {{ runs: Run[], chosen?: Run }} props */
function History({ runs, chosen }) {
  const box = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    box.current?.querySelector(".chosen")?.scrollIntoView({ block: "nearest" });
  }, []);
  const line = (/** @type {Run} */ run) =>
    html`<tr key=${run.run_id} class=${run === chosen ? "chosen" : ""}>
      <td class="fill">
        <a
          class="row-link clip"
          aria-current=${run === chosen}
          ...${link({ run: run.run_id, against: null, show: null, offset: null })}
          >${run.run_id}</a
        >
      </td>
      <td class="wide-only">${run.model ? html`<${Model} name=${run.model} />` : UNKNOWN}</td>
      <td class="wide-only muted">${day(run.started_at)}</td>
      <td class="number wide-only">${count(run.cases)}</td>
      <td class="number muted">
        ${run.pass_rate === null ? "no verdicts" : `${count(run.passed)} of ${count(run.judged)}`}
      </td>
      <td class="number">
        ${run.pass_rate !== null && html`<span class="pass-bar wide-only" style=${{ "--share": run.pass_rate }}></span>`}
        ${amount(run.pass_rate, "rate")}
      </td>
    </tr>`;
  return html`<section class="card flush run-history" aria-label="Runs">
    <div ref=${box}>
      <table class="rows">
        <thead>
          <tr>
            <th>Run</th>
            <th class="wide-only">Model</th>
            <th class="wide-only">Started</th>
            <th class="number wide-only">Cases</th>
            <th class="number">Trials passed</th>
            <th class="number">Pass rate</th>
          </tr>
        </thead>
        <tbody>
          ${runs.toReversed().map(line)}
        </tbody>
      </table>
    </div>
  </section>`;
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ route }) {
  const state = useAnswer(() => get("runs"), []);
  const body = (/** @type {Answer<Run>} */ { rows }) => {
    const wanted = route.get("run");
    const chosen = wanted ? rows.find((row) => row.run_id === wanted) : rows.at(-1);
    if (wanted && !chosen) {
      return html`<div class="stack">
        <div class="card">
          <${Empty} title="No such run">
            <p>The store has no run named <code>${wanted}</code>. ${rows.length > 0 && "Choose one of those below."}</p>
          <//>
        </div>
        ${rows.length > 0 && html`<${History} runs=${rows} />`}
      </div>`;
    }
    if (!chosen) {
      return html`<div class="card">
        <${Empty} title="No runs yet">
          <p>Run the eval set with your agent:</p>
          <code>tracewheel runs start --agent 'COMMAND'</code>
          <p>Or read a benchmark's results, such as a Harbor job:</p>
          <code>tracewheel ingest FOLDER</code>
        <//>
      </div>`;
    }
    const [run, others] = [chosen.run_id, rows.filter((row) => row !== chosen)];
    const isAlike = (/** @type {Run} */ other) => other.dataset === chosen.dataset;
    const earlier = rows.slice(0, rows.indexOf(chosen)).findLast(isAlike) ?? others.find(isAlike) ?? others.at(-1);
    const against = route.get("against") || earlier?.run_id;
    return html`<div class="stack">
      <${History} runs=${rows} chosen=${chosen} />
      <${Heading} title=${run}><a ...${link({ ...toSessions(null, { run }), ...NO_FILTERS })}>Its sessions</a> <//>
      <${Figures} run=${run} />
      <${Quadrants} run=${run} />
      ${against && html`<${Comparison} run=${run} against=${against} others=${others.map((other) => other.run_id)} />`}
      <${CaseGrid} run=${run} route=${route} />
    </div>`;
  };
  return html`<${Loaded} state=${state} height=${520}>${body}<//>`;
}
