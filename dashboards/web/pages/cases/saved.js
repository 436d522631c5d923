/** The cases of the eval set, with what each still needs from a person. */

/** @import { Answer } from "#api" */
/** @import { Case, Labels, SetTotals } from "#work" */
/** @import { EvalSet } from "./eval-set.js" */

import { useChoice } from "../../lib/chosen.js";
import { plural, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link, navigate } from "../../lib/route.js";
import { Choice } from "../../ui/choice.js";
import { Facts } from "../../ui/facts.js";
import { KeyHints, useKeys } from "../../ui/keys.js";
import { Picker } from "../../ui/picker.js";
import { Empty, Loaded } from "../../ui/states.js";
import { Passage } from "../replay/step.js";
import { Command } from "./command.js";
import { Fields } from "./fields.js";
import { LABEL_HINTS, LabelPicker } from "./labels.js";
import { hasDraft } from "./outbox.js";
import { Status } from "./status.js";
import { stateOf, Trust } from "./trust.js";

const HINTS = { ...LABEL_HINTS, remove: "Delete", undo: "u", "save a text": "Ctrl+Enter" };

/** @type {Map<string, (saved: Case) => boolean>} */
const VIEWS = new Map([
  ["Verified", ({ verified }) => verified === "yes"],
  ["Not verified", ({ verified }) => verified !== "yes"],
]);

/** @param {Case} saved */
function item(saved) {
  const { tag, tone } = stateOf(saved);
  return html`<div class="item">
    <p><strong class="clip">${saved.prompt}</strong></p>
    <p>
      ${hasDraft(saved.id) && html`<span class="tag warn">Unsaved</span>`}
      ${saved.split === "blind" && html`<span class="tag info">Blind</span>`}
      ${saved.verified && html`<span class="tag ${tone}">${tag}</span>`}
      <span class="tag ${saved.difficulty ? "" : "warn"}">${words(saved.difficulty ?? "no difficulty")}</span>
      <small class="clip">${saved.cause && words(saved.cause)}</small>
    </p>
  </div>`;
}

/** @param {{ title: string, texts?: string[] }} props */
const List = ({ title, texts = [] }) =>
  texts.length > 0 && html`<${Passage} title=${title} text=${texts.join("\n\n")} isProse />`;

/** @param {{ rows: [Case, ...Case[]], set: EvalSet, path: string, route: URLSearchParams }} props */
function Browser({ rows, set, path, route }) {
  const [id, setId] = useChoice(route);
  const chosen = rows.find((row) => row.id === id) ?? rows[0];
  const index = rows.indexOf(chosen);
  const replay = chosen.source.session_id && toReplay(chosen.source.session_id, chosen.source.turn_id);
  const remove = () => {
    set.remove(chosen);
    setId((rows[index + 1] ?? rows[index - 1])?.id ?? null);
  };
  useKeys({ Enter: () => replay && navigate(replay), Delete: ({ repeat }) => !repeat && remove() });
  const facts = {
    Split: words(chosen.split),
    Task: chosen.task_type && words(chosen.task_type),
    Added: chosen.added_at,
    "Needs a person for": words(chosen.needs_person.join(", ")),
    "Text was masked in": words((chosen.masked ?? []).join(", ")),
  };
  const assertions = chosen.assertions?.map(({ expect, subject, pattern }) => `${words(expect)} ${subject} ${pattern}`);
  const pick = (/** @type {Case} */ row) => setId(row.id);
  return html`<div class="panes narrow-list">
    <div class="list-pane">
      <${Picker} label="Cases" items=${rows} index=${index} rowHeight=${58} onPick=${pick}>${item}<//>
    </div>
    <div class="detail-pane" role="region" aria-label="Chosen case">
      <header>
        <h2><code>${chosen.id}</code></h2>
        ${replay && html`<a class="button" ...${link(replay)}>Open replay</a>`}
        <button class="button" onClick=${remove}>Remove</button>
        ${id && id !== chosen.id && html`<p class="not-found">The case <code>${id}</code> is not in this list.</p>`}
      </header>
      <div class="detail-body" key=${chosen.id}>
        <${Trust} saved=${chosen} set=${set} path=${path} />
        <${LabelPicker} labels=${chosen} onLabel=${(/** @type {Labels} */ labels) => set.label(chosen, labels)} />
        <${Fields} saved=${chosen} set=${set} />
        <${Facts} facts=${facts} />
        <${List} title="Assertions" texts=${assertions} />
        <${List} title="Pitfalls" texts=${chosen.pitfalls} />
        <${List} title="Earlier prompts" texts=${chosen.earlier_prompts} />
      </div>
    </div>
  </div>`;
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
    const view = VIEWS.get(route.get("show") ?? "");
    const visible = rows.filter(({ split }) => split === "open" || route.has("blind"));
    const shown = view ? visible.filter(view) : visible;
    const none =
      visible.length > 0
        ? html`<${Empty} title="No such case" />`
        : html`<${Empty} title="${plural(summary.blind, "blind case")} hidden"
            ><p>Nobody tunes against blind cases, so they show whether a gain is real.</p><//
          >`;
    return html`<${Status} set=${set} />
      <section class="card flush saved-cases" aria-label="Eval set">
        <div class="toolbar">
          <div class="choices" role="group" aria-label="Cases shown">
            <${Choice} name="All" isOn=${!view} changes=${{ show: null, at: null }} />
            ${[...VIEWS].map(([name, test]) => html`<${Choice} name=${name} isOn=${test === view} changes=${{ show: name, at: null }} />`)}
          </div>
          <small class="at-end">To verify all, run <${Command} path=${summary.set} words=${["verify"]} /></small>
        </div>
        ${shown.length > 0 ? html`<${Browser} rows=${shown} set=${set} path=${summary.set} route=${route} />` : none}
      </section>
      <${KeyHints} hints=${HINTS} />
      <p class="footnote">Kept in <code>${summary.set}</code>. The filters above do not apply to the set.</p>`;
  };
  return html`<${Loaded} state=${set.state} height=${520}>${body}<//>`;
}
