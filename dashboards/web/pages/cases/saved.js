/** The cases of the eval set, with what each still needs from a person. */

/** @import { Answer } from "#api" */
/** @import { Case, SetStatus, SetTotals } from "#work" */
/** @import { EvalSet } from "./eval-set.js" */

import { useState } from "/vendor/preact/hooks.js";
import { get, useAnswer } from "../../lib/api.js";
import { count, plural, tick, UNKNOWN, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage, toReplay } from "../../lib/links.js";
import { link, navigate } from "../../lib/route.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { KeyHints, useKeys } from "../replay/keys.js";
import { Facts, Stat, useInUrl } from "../replay/parts.js";
import { Picker } from "../replay/picker.js";
import { Passage } from "../replay/step.js";
import { Failure } from "./add.js";
import { LABEL_HINTS, LabelPicker } from "./labels.js";

const TEXTS = /** @type {const} */ ([
  ["check", "A command that exits with 0 when the work is right"],
  ["expected", "What a good result is, in words"],
  ["repository", "A remote address or a folder"],
  ["commit", "Where the work starts"],
]);

/** What `cases verify` found. @type {Record<NonNullable<Case["verified"]>, { tag: string, meaning: string }>} */
const VERIFIED = {
  yes: { tag: "Verified", meaning: "Yes: the check fails at the start, and passes on the reference" },
  passes_before: { tag: "Passes before", meaning: "No: the check passes at the start, with no work done" },
  fails_after: { tag: "Fails after", meaning: "No: the check fails on the reference" },
  flaky: { tag: "Flaky", meaning: "No: two tries of the check ended differently" },
  cannot_run: { tag: "Cannot run", meaning: "No: the check could not be run" },
};

/** @param {{ cases: Case[] }} props */
function Status({ cases }) {
  const state = useAnswer(() => get("cases/status"), [cases.map((one) => [one.difficulty, one.needs_person, one.verified])]);
  const body = (/** @type {Answer<unknown, SetStatus>} */ { summary, warnings }) => {
    const run = summary.latest_run;
    const [passed, failed] = run ? [run.open.passed + run.blind.passed, run.open.failed + run.blind.failed] : [0, 0];
    return html`<div class="tiles">
        <${Stat} label="Cases" value=${count(summary.cases)}
          >${count(summary.verified)} verified, ${count(summary.blind)} blind, ${count(summary.adversarial)} adversarial<//
        >
        ${summary.mix.map(
          ({ difficulty, cases: size, share, target }) =>
            html`<${Stat} label=${words(difficulty)} value=${share === null ? UNKNOWN : tick(share, "rate")}
              >${`${plural(size, "case")}; aim for ${tick(target, "rate")}`}<//
            >`,
        )}
        <${Stat} label="Need a person" value=${count(summary.unlabelled)}>to label or fill in<//>
        <${Stat}
          label="Pass in the latest run"
          value=${run ? `${count(passed)} of ${count(passed + failed)}` : UNKNOWN}
        >
          ${run ? html`<a class="clip" ...${link(toPage("runs", { run: run.run_id }))}>${run.run_id}</a>` : "not run yet"}
        <//>
      </div>
      <${Warnings} warnings=${warnings} />`;
  };
  return html`<div class="set-status"><${Loaded} state=${state} height=${86}>${body}<//></div>`;
}

/** @param {{ saved: Case, set: EvalSet }} props */
function Fields({ saved, set }) {
  const [typed, setTyped] = useState(/** @type {import("#work").Labels} */ ({}));
  const changed = Object.fromEntries(
    TEXTS.flatMap(([name]) => (typed[name] && typed[name] !== saved[name] ? [[name, typed[name]]] : [])),
  );
  const save = (/** @type {Event} */ event) => {
    event.preventDefault();
    set.label(saved.id, changed);
  };
  const field = (/** @type {typeof TEXTS[number]} */ [name, hint]) => {
    const type = (/** @type {{ currentTarget: HTMLTextAreaElement }} */ event) =>
      setTyped({ ...typed, [name]: event.currentTarget.value });
    // The API sets a label and never clears one, so a field that has a value must keep one.
    return html`<label class="labels">
      <small>${words(name)}</small>
      <textarea
        rows="1"
        class=${saved.needs_person.includes(name) ? "needed" : ""}
        required=${Boolean(saved[name])}
        placeholder=${hint}
        spellcheck=${false}
        value=${typed[name] ?? saved[name] ?? ""}
        onInput=${type}
      ></textarea>
    </label>`;
  };
  return html`<form class="case-fields" onSubmit=${save}>
    ${TEXTS.map(field)}
    <button class="button" disabled=${Object.keys(changed).length === 0}>Save</button>
  </form>`;
}

/** @param {Case} saved */
const item = (saved) =>
  html`<div class="item">
    <p><strong class="clip">${saved.prompt}</strong></p>
    <p>
      ${saved.split === "blind" && html`<span class="tag info">Blind</span>`}
      ${saved.verified && html`<span class="tag ${saved.verified === "yes" ? "good" : "bad"}">${VERIFIED[saved.verified].tag}</span>`}
      <span class="tag ${saved.difficulty ? "" : "warn"}">${words(saved.difficulty ?? "no difficulty")}</span>
      <small class="clip">${saved.cause && words(saved.cause)}</small>
      ${saved.needs_person.length > 0 && html`<small class="number">${saved.needs_person.length} to fill in</small>`}
    </p>
  </div>`;

/** @param {{ rows: [Case, ...Case[]], set: EvalSet, route: URLSearchParams }} props */
function Browser({ rows, set, route }) {
  const [id, setId] = useState(route.get("at"));
  useInUrl("at", id);
  const chosen = rows.find((row) => row.id === id) ?? rows[0];
  const replay = chosen.source.session_id && toReplay(chosen.source.session_id, chosen.source.turn_id);
  useKeys({ Enter: () => replay && navigate(replay) });
  const facts = {
    Verified: chosen.verified ? VERIFIED[chosen.verified].meaning : "Not tried",
    Split: words(chosen.split),
    Task: chosen.task_type && words(chosen.task_type),
    Added: chosen.added_at,
    "Needs a person for": words(chosen.needs_person.join(", ")),
    "Text was masked in": words((chosen.masked ?? []).join(", ")),
  };
  const pick = (/** @type {Case} */ row) => setId(row.id);
  return html`<div class="card flush panes narrow-list below-tiles">
      <div class="list-pane">
        <${Picker} label="Cases" items=${rows} index=${rows.indexOf(chosen)} rowHeight=${58} onPick=${pick}>${item}<//>
      </div>
      <div class="detail-pane" role="region" aria-label="Chosen case">
        <header>
          <h2><code>${chosen.id}</code></h2>
          ${set.saving.length > 0 && html`<small role="status">Saving…</small>`}
          ${replay && html`<a class="button" ...${link(replay)}>Open replay</a>`}
          <${Failure} set=${set} />
        </header>
        <div class="detail-body" key=${chosen.id}>
          <blockquote>${chosen.prompt}</blockquote>
          <${LabelPicker}
            labels=${chosen}
            onLabel=${(/** @type {import("#work").Labels} */ labels) => set.label(chosen.id, labels)}
          />
          <${Fields} saved=${chosen} set=${set} />
          <${Facts} facts=${facts} />
          ${chosen.narrowed_check && html`<${Passage} title="The check, as it was narrowed" text=${chosen.narrowed_check} />`}
          ${chosen.verified_output && html`<${Passage} title="Output of verifying" text=${chosen.verified_output} />`}
          ${chosen.pitfalls.length > 0 && html`<${Passage} title="Pitfalls" text=${chosen.pitfalls.join("\n")} isProse />`}
          ${chosen.earlier_prompts.length > 0 && html`<${Passage} title="Earlier prompts" text=${chosen.earlier_prompts.join("\n\n")} isProse />`}
        </div>
      </div>
    </div>
    <${KeyHints} hints=${LABEL_HINTS} />`;
}

/** @param {{ route: URLSearchParams, set: EvalSet }} props */
export function Saved({ route, set }) {
  const body = (/** @type {Answer<Case, SetTotals>} */ { rows, summary }) => {
    if (rows.length === 0) {
      return html`<div class="card">
        <${Empty} title="The eval set is empty">
          <p>Add a turn from triage or from any replay. Cases are kept in <code>${summary.set}</code>.</p>
          <a class="button" ...${link({ tab: null })}>Start triage</a>
        <//>
      </div>`;
    }
    const shown = rows.filter(({ split }) => split === "open" || route.has("blind"));
    return html`<${Status} cases=${rows} />
      ${
        shown.length > 0
          ? html`<${Browser} rows=${shown} set=${set} route=${route} />`
          : html`<div class="card">
              <${Empty} title="${plural(rows.length, "blind case")} hidden"
                ><p>Nobody tunes against blind cases, so they show whether a gain is real.</p><//
              >
            </div>`
      }
      <p class="footnote">Kept in <code>${summary.set}</code>. The filters above do not apply to the set.</p>`;
  };
  return html`<${Loaded} state=${set.state} height=${520}>${body}<//>`;
}
