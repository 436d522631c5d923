/** Turns that stand out, each beside its evidence. */

/** @import { Answer } from "#api" */
/** @import { Anomaly } from "#work" */

import { get, useAnswer } from "../../lib/api.js";
import { useChoice } from "../../lib/chosen.js";
import { withCode } from "../../lib/code.js";
import { day, moment, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { modelOf } from "../../lib/models.js";
import { link, navigate } from "../../lib/route.js";
import { Choice } from "../../ui/choice.js";
import { Facts } from "../../ui/facts.js";
import { KeyHints, useKeys } from "../../ui/keys.js";
import { Model } from "../../ui/model.js";
import { Picker } from "../../ui/picker.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { AddTurn } from "../cases/add.js";
import { useEvalSet } from "../cases/eval-set.js";
import { News } from "../cases/news.js";
import { FilePath } from "../replay/diff.js";
import { Evidence } from "./evidence.js";

const MAX_ROWS = 2000;
const HINTS = { move: "j k", replay: "Enter", "add the turn": "a" };

/** A heading says what happened, and accuses nobody. @param {string} kind */
const titleOf = (kind) => (kind === "test_tampering" ? "Changed expectation" : words(kind));

/** @param {Anomaly} row */
const idOf = (row) => [row.kind, row.turn_id ?? row.session_id, row.path].join(" ").trim();

/** @param {Anomaly} row */
const item = (row) =>
  html`<div class="item">
    <p>
      <strong class="clip">${row.path?.split("/").at(-1) ?? row.evidence}</strong>
      <small class="number" title="Score">${row.score.toFixed(1)}</small>
    </p>
    <p>
      <span class="tag">${titleOf(row.kind)}</span><small class="clip">${row.project}</small
      ><small class="number">${day(row.started_at)}</small>
    </p>
  </div>`;

/** @param {{ rows: [Anomaly, ...Anomaly[]], route: URLSearchParams }} props */
function Browser({ rows, route }) {
  const set = useEvalSet();
  const [id, setId] = useChoice(route);
  const chosen = rows.find((row) => idOf(row) === id) ?? rows[0];
  const replay = { ...toReplay(chosen.session_id, chosen.turn_id, chosen.path), step: "trouble" };
  useKeys({ Enter: () => navigate(replay) });
  const facts = {
    Model: html`<${Model} name=${modelOf(chosen)} />`,
    Project: chosen.project,
    Started: chosen.started_at && moment(chosen.started_at),
    File: chosen.path && html`<${FilePath} path=${chosen.path} />`,
  };
  const pick = (/** @type {Anomaly} */ row) => setId(idOf(row));
  return html`<div class="panes narrow-list">
    <div class="list-pane">
      <${Picker} label="Anomalies" items=${rows} index=${rows.indexOf(chosen)} rowHeight=${58} onPick=${pick}
        >${item}<//
      >
    </div>
    <div class="detail-pane" role="region" aria-label="Chosen anomaly">
      <header>
        <h2>${titleOf(chosen.kind)}</h2>
        <a class="button" ...${link(replay)}>Open replay</a>
        <${AddTurn} set=${set} turn=${chosen.turn_id} title=${chosen.evidence} />
      </header>
      <div class="detail-body" key=${idOf(chosen)}>
        <p>${withCode(chosen.evidence)}</p>
        <${Facts} facts=${facts} />
        <${Evidence} ...${chosen} />
      </div>
    </div>
    <${News} set=${set} />
  </div>`;
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ route, scope }) {
  const kind = route.get("kind");
  /** @type {(kinds: string) => Promise<Answer<Anomaly, { total_rows: number, kinds: Record<string, number> }>>} */
  const load = (kinds) => get("anomalies", [["kind", kinds], ["limit", String(MAX_ROWS)], ...scope]);
  const state = useAnswer(async () => {
    const all = await load("");
    // Mild kinds lie below the cut of a long list.
    const isCut = all.summary.total_rows > all.rows.length;
    const own = kind && isCut ? await load(kind) : all;
    return { all, rows: own.rows.filter((row) => !kind || row.kind === kind), warnings: own.warnings };
  }, [scope, kind]);
  const body = (/** @type {NonNullable<typeof state.data>} */ { all, rows, warnings }) => {
    const kinds = Object.entries({ ...(kind && { [kind]: 0 }), ...all.summary.kinds }).sort();
    const choice = (/** @type {[string, number]} */ [name, total]) =>
      html`<${Choice} name=${titleOf(name)} total=${total} isOn=${name === kind} changes=${{ kind: name, at: null }} />`;
    return html`<section class="card flush" aria-label="Anomalies">
        <div class="toolbar">
          <div class="choices" role="group" aria-label="Kinds">
            <${Choice} name="All" total=${all.summary.total_rows} isOn=${!kind} changes=${{ kind: null }} />
            ${kinds.map(choice)}
          </div>
        </div>
        ${
          rows.length > 0
            ? html`<${Browser} rows=${rows} route=${route} />`
            : html`<${Empty} title="No anomalies"
                ><p>No turn loops, keeps failing, rewrites its own work or breaks a guardrail here.</p><//
              >`
        }
      </section>
      ${rows.length > 0 && html`<${KeyHints} hints=${HINTS} />`}
      <${Warnings} warnings=${warnings} />`;
  };
  return html`<${Loaded} state=${state} height=${520}>${body}<//>`;
}
