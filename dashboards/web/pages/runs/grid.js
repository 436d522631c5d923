/** Every case against every run. */

/** @import { Answer } from "#api" */
/** @import { Cell } from "#work" */
/** @typedef {Answer<Cell, { runs: string[] }>} Grid */

import { get, useAnswer } from "../../lib/api.js";
import { UNKNOWN, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { tokens } from "../../lib/units.js";
import { Card } from "../../ui/card.js";
import { Choice } from "../../ui/choice.js";
import { offsetOf, Pager, useFirstPage } from "../../ui/pager.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";

const PAGE_ROWS = 50;

/** @param {Cell[]} cells those of one case */
function groupOf(cells) {
  const rates = cells.flatMap((cell) => cell.pass_rate ?? []);
  if (rates.length === 0) return "No verdict";
  return rates.every((rate) => rate === 1) ? "Always pass" : rates.every((rate) => rate === 0) ? "Never pass" : "Mixed";
}
const GROUPS = ["Mixed", "Never pass", "Always pass", "No verdict"];

/** @param {Cell | undefined} cell */
function mark(cell) {
  if (!cell) return html`<td><span class="outcome muted" title="Not run">${UNKNOWN}</span></td>`;
  const { pass_rate: rate, passed, trials, judged } = cell;
  const [tone, sign] =
    rate === null ? ["unjudged", "?"] : rate === 1 ? ["passed", "✓"] : rate === 0 ? ["failed", "✕"] : ["mixed", ""];
  const said = rate === null ? "no verdict" : `${passed} of ${judged} passed`;
  const label = `${cell.case_id} in ${cell.run_id}: ${said}`;
  return html`<td>
    <a class="outcome ${tone}" title=${label} aria-label=${label} ...${link(toReplay(cell.session_id))}>
      <b>${sign}${trials > 1 && rate !== null && ` ${passed}/${judged}`}</b>
      ${cell.total_tokens !== null && html`<small class="wide-only">${tokens(cell.total_tokens)}</small>`}
    </a>
  </td>`;
}

/** @param {Grid & { run: string, route: URLSearchParams }} props */
function Table({ rows, summary, run, route }) {
  // Tools name one set differently, so a set's name parts two cases only where one run has the id twice.
  /** @type {Map<string, Cell[]>} */
  const cases = new Map();
  for (const cell of rows) {
    const isTaken = cases.get(cell.case_id)?.some((other) => other.run_id === cell.run_id);
    const name = isTaken ? `${cell.dataset}/${cell.case_id}` : cell.case_id;
    cases.set(name, [...(cases.get(name) ?? []), cell]);
  }
  const own = [...cases].filter(([, cells]) => cells.some((cell) => cell.run_id === run));
  const runs = summary.runs.filter((other) => own.some(([, cells]) => cells.some((cell) => cell.run_id === other)));
  const groups = new Map(GROUPS.map((name) => [name, own.filter(([, cells]) => groupOf(cells) === name)]));
  const [group, offset] = [route.get("show"), offsetOf(route)];
  const shown = groups.get(group ?? "") ?? [...groups.values()].flat();
  useFirstPage(offset > 0 && offset >= shown.length);
  if (own.length === 0)
    return html`<${Empty} title="No cases to show"><p>This run's trials name no case, or only blind ones.</p><//>`;
  const line = (/** @type {[string, Cell[]]} */ [name, cells]) =>
    html`<tr key=${name}>
      <th scope="row" title=${name}>
        <span class="clip"
          >${name} ${cells[0]?.difficulty && html`<span class="tag">${words(cells[0].difficulty)}</span>`}</span
        >
      </th>
      ${runs.map((id) => mark(cells.find((cell) => cell.run_id === id)))}
    </tr>`;
  return html`<div class="choices" role="group" aria-label="Cases shown">
      <${Choice} name="All" total=${own.length} isOn=${!group} changes=${{ show: null, offset: null }} />
      ${[...groups].map(([name, { length }]) => html`<${Choice} name=${name} total=${length} isOn=${name === group} changes=${{ show: name, offset: null }} />`)}
    </div>
    <div class="case-grid">
      <table>
        <thead>
          <tr>
            <th scope="col">Case</th>
            ${runs.map((id) => html`<th scope="col" class=${id === run ? "chosen" : ""}>${id}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${shown.slice(offset, offset + PAGE_ROWS).map(line)}
        </tbody>
      </table>
    </div>
    ${shown.length > PAGE_ROWS && html`<${Pager} offset=${offset} size=${PAGE_ROWS} total=${shown.length} />`}`;
}

/** @param {{ run: string, route: URLSearchParams }} props */
export function CaseGrid({ run, route }) {
  const state = useAnswer(() => get("runs/grid"), []);
  const body = (/** @type {Grid} */ grid) =>
    html`<${Table} ...${grid} run=${run} route=${route} /><${Warnings} warnings=${grid.warnings} />`;
  return html`<${Card}
    title="Cases by run"
    note="This run's cases in every run that has them, with mean tokens. A cell opens its replay, a failed trial first."
  >
    <${Loaded} state=${state} height=${340}>${body}<//>
  <//>`;
}
