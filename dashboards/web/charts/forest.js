/** Ratios to a baseline as a forest plot. It is a table, so it reads aloud and folds to a phone's width. */

/** @import { Ratio } from "#api" */

import { isThin } from "../lib/evidence.js";
import { plural, times, words } from "../lib/format.js";
import { html } from "../lib/html.js";
import { toSessions } from "../lib/links.js";
import { useModelStyle } from "../lib/models.js";
import { link } from "../lib/route.js";
import { Model, Swatch } from "../ui/model.js";

/** The metric that orders the sessions behind a ratio. @type {Record<string, string>} */
const METRICS = {
  total_tokens: "tokens_per_turn",
  output_tokens: "output_tokens_per_turn",
  cost_usd: "cost_per_turn_usd",
  tool_calls: "tool_calls_per_turn",
  cost_per_task_usd: "cost_per_task_usd",
};

/** @param {string} measure */
const titleOf = (measure) => words(measure.replace("_usd", ""));

/**
 * The ratio at the axis's ends. The scale is logarithmic, so that half and double lie equally far from 1.
 * @param {Ratio[]} rows
 */
function axisEnd(rows) {
  const values = rows.flatMap((row) => (isThin(row) ? [row.ratio] : [row.ratio, row.low, row.high]));
  const widest = Math.max(1, ...values.map((value) => (value ? Math.max(value, 1 / value) : 1)));
  return widest <= 1.5 ? 1.5 : 2 ** Math.ceil(Math.log2(widest));
}

/** @param {number} end */
const lowEnd = (end) => (end === 1.5 ? "2/3" : `1/${end}`);

/** What a measure's ratios are of, if all agree. Trials are compared whole. @param {Ratio[]} rows @param {string} measure */
function sharedKind(rows, measure) {
  const kinds = new Set(rows.filter((row) => row.measure === measure && row.ratio !== null).map((row) => row.ratio_of));
  return kinds.size === 1 ? [...kinds].join() : "";
}

/** @param {{ row: Ratio, ratio: number, end: number }} props */
function Mark({ row, ratio, end }) {
  const style = useModelStyle()(row.model);
  const place = (/** @type {number} */ value) => 50 + 50 * Math.max(-1, Math.min(1, Math.log(value) / Math.log(end)));
  const range = row.low !== null && row.high !== null ? { low: row.low, high: row.high } : null;
  const isClear = range && !isThin(row) && (range.low > 1 || range.high < 1);
  const size = plural(row.sessions ?? 0, row.paired_by === "case" ? "case" : "session");
  const basis = [size, row.paired_by && `paired by ${row.paired_by}`, row.note];
  const sessions = link(toSessions(METRICS[row.measure] ?? null, { model: row.model, task_type: row.task_type }));
  return html`<a
    class="ratio plain ${isThin(row) ? "thin" : ""}"
    title=${basis.filter(Boolean).join(" · ")}
    ...${sessions}
  >
    <p>
      <span class=${isClear ? "strong" : "muted"}>${times(ratio)}</span>
      <small>${range ? `${times(range.low).slice(0, -1)}–${times(range.high).slice(0, -1)}` : "no interval"}</small>
    </p>
    <div class="track" data-low=${lowEnd(end)} data-high=${end} style=${{ color: style.colour }} aria-hidden="true">
      ${range && html`<i style=${{ left: `${place(range.low)}%`, right: `${100 - place(range.high)}%` }}></i>`}
      <b style=${{ left: `${place(ratio)}%` }}><${Swatch} ...${style} isHollow=${isThin(row)} /></b>
    </div>
  </a>`;
}

/**
 * What the API notes on all of a model's ratios, such as that the agent differs too.
 * @param {Ratio[]} rows @param {string} model
 */
function caveats(rows, model) {
  const notes = rows
    .filter((row) => row.model === model && row.ratio !== null)
    .map((row) => row.note?.split("; ") ?? []);
  return words(notes[0]?.filter((note) => notes.every((others) => others.includes(note))).join("; ") ?? "");
}

/** @param {{ rows: Ratio[] }} props */
export function Forest({ rows }) {
  const all = [...new Set(rows.map((row) => row.measure))];
  const measures = all.filter((measure) => rows.some((row) => row.measure === measure && row.ratio !== null));
  const lacking = all.filter((measure) => !measures.includes(measure));
  // Each measure has its own axis: prices can differ tenfold where tokens differ by a tenth.
  const ends = new Map(measures.map((measure) => [measure, axisEnd(rows.filter((row) => row.measure === measure))]));
  const axis = (/** @type {string} */ measure) =>
    html`<div class="ratio" aria-hidden="true">
      <div class="axis">
        <span>${lowEnd(ends.get(measure) ?? 1)}</span><span>1</span><span>${ends.get(measure)}</span>
      </div>
    </div>`;
  const cell = (/** @type {Ratio[]} */ own, /** @type {string} */ measure) => {
    const row = own.find((other) => other.measure === measure);
    const kind = sharedKind(rows, measure);
    return html`<td data-label=${`${titleOf(measure)}\n${kind}`}>
      ${
        row && row.ratio !== null
          ? html`<${Mark} row=${row} ratio=${row.ratio} end=${ends.get(measure)} />
              ${!kind && html`<small class="ratio-of">${row.ratio_of}</small>`}`
          : html`<small class="no-ratio" title=${words(row?.note ?? "")}>No ratio</small>`
      }
    </td>`;
  };
  const heading = (/** @type {string} */ measure) =>
    html`<th scope="col">
      <span>${titleOf(measure)}</span><small class="ratio-of">${sharedKind(rows, measure)}</small>${axis(measure)}
    </th>`;
  const line = (/** @type {string} */ model, /** @type {string | undefined} */ task) => {
    const own = rows.filter((row) => row.model === model && row.task_type === task);
    return html`<tr key=${JSON.stringify([model, task])} class=${task ? "task" : ""}>
      <th scope="row">${task ? words(task) : html`<${Model} name=${model} /><small>${caveats(own, model)}</small>`}</th>
      ${measures.map((measure) => cell(own, measure))}
    </tr>`;
  };
  const tasksOf = (/** @type {string} */ model) =>
    new Set(rows.filter((row) => row.model === model && row.ratio !== null).map((row) => row.task_type));
  return html`<table class="forest">
    <thead>
      <tr>
        <th scope="col">Model</th>
        ${measures.map(heading)}
      </tr>
    </thead>
    <tbody>
      ${[...new Set(rows.map((row) => row.model))].flatMap((model) => [...tasksOf(model)].map((task) => line(model, task)))}
    </tbody>
  </table>
  ${lacking.length > 0 && html`<p class="footnote">No model has a ratio of ${lacking.map(titleOf).join(", ").toLowerCase()}.</p>`}`;
}
