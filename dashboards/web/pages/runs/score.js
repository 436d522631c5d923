/** One run's figures, as `runs score` gives them. */

/** @import { Answer } from "#api" */
/** @import { Score, Success } from "#work" */

import { get, useAnswer } from "../../lib/api.js";
import { amount, count, interval, plural, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { elapsed, tokens } from "../../lib/units.js";
import { Card } from "../../ui/card.js";
import { Stat } from "../../ui/facts.js";
import { Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

/** The groups whose names do not say what they are. */
const MEANINGS = new Map([
  ["verified", "cases whose check was shown to need the work"],
  ["assertions", "trials that broke none"],
  ["rubric", "model-labelled, and counted in no other row"],
]);

/** @type {import("../../ui/table.js").Column<Success>[]} */
const GROUPS = [
  ["Group", ({ group }) => html`${words(group)} <small>${MEANINGS.get(group)}</small>`, "group"],
  ["Cases", (row) => count(row.cases), "number wide-only"],
  ["Trials passed", (row) => `${count(row.passed)} of ${count(row.trials)}`, "number wraps"],
  ["Pass rate", (row) => amount(row.pass_rate, "rate"), "number"],
  ["95% interval", (row) => interval(row, "rate"), "number muted wraps"],
];

/** @type {import("../../ui/table.js").Column<NonNullable<Score["broken_assertions"]>[number]>[]} */
const BROKEN = [
  ["Case", (row) => html`<a ...${link(toReplay(row.session_id))}>${row.case_id}</a>`, "group"],
  ["Trial", (row) => row.trial, "wide-only"],
  ["Broken assertion", (row) => html`<code>${row.assertion}</code>`],
];

/** @param {Answer<Success, Score>} answer */
function body({ rows, summary: score, warnings }) {
  const [power, broken] = [score.pass_k.slice(1).at(-1), score.broken_assertions ?? []];
  return html`<div class="stack">
      <div class="tiles">
        <${Stat} label="Pass rate" value=${amount(score.pass_rate, "rate")}>95% interval ${interval(score, "rate")}<//>
        ${power && html`<${Stat} label="pass^${power.k}" value=${amount(power.value, "rate")}>all of ${power.k} trials pass<//>`}
        <${Stat} label="Tokens" value=${tokens(score.tokens_per_trial)}>a trial, on average<//>
        <${Stat} label="Cost" value=${amount(score.cost_per_case_usd, "usd")}>a case, on average<//>
        <${Stat} label="Time" value=${elapsed(score.median_duration_ms)}
          >median; 95th percentile ${elapsed(score.p95_duration_ms)}<//
        >
        ${
          score.expected_calls > 0 &&
          html`<${Stat} label="Right tool" value=${amount(score.tool_accuracy, "rate")}>
            of ${plural(score.expected_calls, "expected call")}; ${amount(score.tool_call_accuracy, "rate")} with the right
            ${" "}target and arguments
          <//>`
        }
      </div>
      ${
        rows.length > 1 &&
        html`<${Card} title="Passes by group" note="The groups come from the eval set as it is now.">
          <div class="run-groups">
            <${Table} label="Groups" columns=${GROUPS} rows=${rows} />
            ${broken.length > 0 && html`<${Table} label="Broken assertions" columns=${BROKEN} rows=${broken} />`}
          </div>
        <//>`
      }
    </div>
    <${Warnings} warnings=${warnings} />`;
}

/** @param {{ run: string }} props */
export function Figures({ run }) {
  const state = useAnswer(() => get(`runs/${encodeURIComponent(run)}/score`), [run]);
  return html`<${Loaded} state=${state} height=${86}>${body}<//>`;
}
