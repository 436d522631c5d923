/** The chosen run against another, case by case. */

/** @import { Answer } from "#api" */
/** @import { Change, Comparison as Summary } from "#work" */

import { get, useAnswer } from "../../lib/api.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link, navigate } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Select } from "../../ui/select.js";
import { Loaded, Warnings } from "../../ui/states.js";

const VERDICTS = {
  noise: "The difference is within noise",
  improved: "Better, beyond noise",
  regressed: "Worse, beyond noise",
};

/** @param {Answer<Change, Summary>} answer */
function body({ rows, summary: { verdict, p_value: p, ...totals }, warnings }) {
  if (!verdict || p === null) {
    return html`<p class="muted">These runs share no case with a verdict.</p>
      <${Warnings} warnings=${warnings} />`;
  }
  const row = (/** @type {Change} */ { case_id: id, change, session_b: session }) =>
    html`<a ...${link(toReplay(session))}>
      <span class="tag ${change === "fixed" ? "good" : "bad"}">${change === "fixed" ? "Fixed" : "Broken"}</span>
      <span class="clip">${id}</span>
    </a>`;
  const chance = p < 0.001 ? "p < 0.001" : `p = ${p.toPrecision(2)}`;
  const changes = `${count(totals.fixed)} fixed, ${count(totals.broken)} broken and ${count(totals.unchanged)} unchanged`;
  return html`<p>
      <strong>${VERDICTS[verdict]}</strong> (${chance}). Of ${plural(totals.cases, "shared case")}, ${changes}.
    </p>
    <div class="case-links in-columns">${rows.filter(({ change }) => change !== "unchanged").map(row)}</div>
    <${Warnings} warnings=${warnings} />`;
}

/** @param {{ run: string, against: string, others: string[] }} props */
export function Comparison({ run, against, others }) {
  const isKnown = others.includes(against);
  const load = async () => (isKnown ? get("runs/diff", Object.entries({ a: against, b: run })) : undefined);
  const state = useAnswer(load, [against, run]);
  const choose = (/** @type {string} */ other) => navigate({ against: other });
  const control = html`<${Select} label="Against" value=${against} options=${others} onChange=${choose} />`;
  return html`<${Card}
    title="What changed"
    note="A case passes when most of its trials do. The test is an exact sign test, paired by case."
    control=${control}
  >
    ${
      isKnown
        ? html`<${Loaded} state=${state} height=${80}>${body}<//>`
        : html`<p class="not-found">The store has no other run named <code>${against}</code>.</p>`
    }
  <//>`;
}
