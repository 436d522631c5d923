/** The turns worth keeping, to be read, labelled and added one by one. */

/** @import { Answer } from "#api" */
/** @import { Candidate, Labels, Triage as Summary } from "#work" */
/** @import { EvalSet } from "./eval-set.js" */

import { get, useAnswer } from "../../lib/api.js";
import { useChoice } from "../../lib/chosen.js";
import { withCode } from "../../lib/code.js";
import { count, day, moment, plural, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { modelOf } from "../../lib/models.js";
import { link, navigate } from "../../lib/route.js";
import { weekSpan } from "../../lib/weeks.js";
import { Facts } from "../../ui/facts.js";
import { KeyHints, useKeys } from "../../ui/keys.js";
import { Model } from "../../ui/model.js";
import { Picker } from "../../ui/picker.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Evidence } from "../anomalies/evidence.js";
import { AddTurn } from "./add.js";
import { LABEL_HINTS, LabelPicker } from "./labels.js";

const MAX_ROWS = 200;
const TREND_WEEKS = 16;
const NO_PROMPT = "No prompt was kept";

/** Back from a replay, the list is there at once, and no key is lost while it loads. @type {{ asked?: string, data?: unknown }} */
let lastList = {};

/** Each cause's turns, by week on one scale. @param {{ summary: Summary, chosen: string | null }} props */
function Causes({ summary: { causes, weeks }, chosen }) {
  const span = weekSpan(weeks).slice(-TREND_WEEKS);
  const peak = Math.max(1, ...weeks.filter(({ week }) => span.includes(week ?? "")).map(({ turns }) => turns));
  const tile = (/** @type {Summary["causes"][number]} */ { cause, turns, usual_fix }) => {
    const bar = (/** @type {string} */ week) => {
      const own = weeks.find((row) => row.week === week && row.cause === cause)?.turns ?? 0;
      return html`<i
        class=${own > 0 ? "" : "none"}
        title="${week}: ${own > 0 ? plural(own, "turn") : "none"}"
        style=${{ height: `${(100 * own) / peak}%` }}
      ></i>`;
    };
    const toggle = () => navigate({ cause: cause === chosen ? null : cause, at: null });
    return html`<button
      class="card tile cause"
      title="Turns with this suggested cause. Usual fix: ${usual_fix}"
      aria-pressed=${cause === chosen}
      disabled=${turns === 0 && cause !== chosen}
      onClick=${toggle}
    >
      <span class="clip">${words(cause)}</span><span class="figure">${count(turns)}</span>
      <span class="week-bars" aria-hidden="true">${span.map(bar)}</span>
    </button>`;
  };
  return html`<div class="tiles" role="group" aria-label="Turns by suggested cause, with their weekly trend">
    ${causes.map(tile)}
  </div>`;
}

/** @param {{ rows: [Candidate, ...Candidate[]], causes: Summary["causes"], set: EvalSet, route: URLSearchParams }} props */
function Queue({ rows, causes, set, route }) {
  const [id, setId] = useChoice(route);
  const caseOf = (/** @type {Candidate} */ row) =>
    set.caseOf(row.turn_id) ?? set.state.data?.rows.find((one) => one.id === row.case_id);
  const isTaken = (/** @type {Candidate} */ row) => caseOf(row) || set.isComing(row.turn_id);
  const labelsOf = (/** @type {Candidate} */ row) => caseOf(row) ?? { cause: row.cause, ...set.draftOf(row.turn_id) };
  const chosen = rows.find((row) => row.turn_id === id) ?? rows[0];
  const [index, saved, labels] = [rows.indexOf(chosen), caseOf(chosen), labelsOf(chosen)];
  const replay = { ...toReplay(chosen.session_id, chosen.turn_id), step: "trouble" };
  useKeys({ Enter: () => navigate(replay) });

  const title = chosen.prompt ?? NO_PROMPT;
  const label = (/** @type {Labels} */ change) => set.labelTurn(chosen.turn_id, title, change, saved);
  const add = () => {
    set.add(chosen.turn_id, title, labels);
    setId((rows.slice(index + 1).find((row) => !isTaken(row)) ?? chosen).turn_id);
  };
  const item = (/** @type {Candidate} */ row) =>
    html`<div class="item">
      <p>
        <strong class="clip">${row.prompt ?? NO_PROMPT}</strong>
        ${row.count > 1 && html`<small class="number" title=${plural(row.count, "similar turn")}>×${row.count}</small>`}
      </p>
      <p>
        ${isTaken(row) && (caseOf(row) ? html`<span class="tag good">✓ Added</span>` : html`<span class="tag">Adding…</span>`)}
        <span class="tag">${words(labelsOf(row).cause ?? row.cause)}</span>
        <small class="clip">${row.project}</small>
        ${!isTaken(row) && html`<small class="number">${day(row.started_at)}</small>`}
      </p>
    </div>`;
  const facts = {
    Model: html`<${Model} name=${modelOf(chosen)} />`,
    Project: chosen.project,
    Task: chosen.task_type && words(chosen.task_type),
    Started: chosen.started_at && moment(chosen.started_at),
    "Usual fix": words(causes.find(({ cause }) => cause === labels.cause)?.usual_fix ?? ""),
  };
  const pick = (/** @type {Candidate} */ row) => setId(row.turn_id);
  return html`<div class="card flush panes narrow-list triage">
    <div class="list-pane">
      <${Picker} label="Turns to triage" items=${rows} index=${index} rowHeight=${58} onPick=${pick}>${item}<//>
    </div>
    <div class="detail-pane" role="region" aria-label="Chosen turn">
      <header>
        <h2>${words([...new Set(chosen.signals)].join(", "))}</h2>
        <a class="button" ...${link(replay)}>Open replay</a>
        <${AddTurn} set=${set} turn=${chosen.turn_id} title=${title} saved=${saved} onAdd=${add} />
      </header>
      <div class="detail-body" key=${chosen.turn_id}>
        <p>${withCode(chosen.evidence)}</p>
        ${chosen.reply && html`<p><span class="muted">The person said:</span> ${chosen.reply}</p>`}
        <${LabelPicker} labels=${labels} onLabel=${label} />
        <${Facts} facts=${facts} />
        <${Evidence} ...${chosen} />
      </div>
    </div>
  </div>`;
}

/** @param {{ route: URLSearchParams, scope: import("../../lib/api.js").Query, set: EvalSet }} props */
export function Triage({ route, scope, set }) {
  const cause = route.get("cause");
  /** @type {(only: string) => Promise<Answer<Candidate, Summary>>} */
  const load = (only) => get("cases", [["cause", only], ["limit", String(MAX_ROWS)], ...scope]);
  const state = useAnswer(() => Promise.all([load(""), load(cause ?? "")]), [scope, cause]);
  const asked = JSON.stringify([scope, cause]);
  if (state.data && !state.isLoading) lastList = { asked, data: state.data };
  const data = state.data ?? (lastList.asked === asked ? lastList.data : undefined);
  const body = (/** @type {NonNullable<typeof state.data>} */ [{ summary }, { rows, warnings }]) => html`
    <${Causes} summary=${summary} chosen=${cause} />
    ${
      rows.length > 0
        ? html`<${Queue} rows=${rows} causes=${summary.causes} set=${set} route=${route} />
            <${KeyHints} hints=${{ ...LABEL_HINTS, "add, and go to the next": "a", undo: "u" }} />`
        : html`<div class="card">
            <${Empty} title="Nothing to triage">
              <p>No turn here failed, was corrected or stood out. Any other turn can be added from its replay.</p>
            <//>
          </div>`
    }
    <${Warnings} warnings=${warnings} />
  `;
  return html`<${Loaded} state=${{ ...state, data }} height=${520}>${body}<//>`;
}
