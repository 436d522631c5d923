/** Why a figure moved: like work against the mix of work, where the excess lies, and what else changed. */

/** @import { Cause, Finding } from "#api" */
/** @typedef {{ groups: Record<string, string | undefined>, period: { weeks?: string } }} Selection */

import { changeRange } from "../../charts/changes.js";
import { VERDICTS } from "../../lib/findings.js";
import { change, tick, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { ShareBar } from "../../ui/share-bar.js";
import { Empty } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

const BLAME = {
  blamed: ["bad", "Sessions with it do worse"],
  not_shown: ["", "Not clearly worse with it"],
  inseparable: ["warn", "Cannot be told apart"],
};

/** @param {{ row: Finding }} props */
export function Split({ row }) {
  const tone = (/** @type {boolean} */ isCause) => (isCause ? VERDICTS[row.verdict].tone : "unknown");
  const parts = [
    {
      name: "On like work",
      note: `95% interval ${changeRange(row)}`,
      value: row.change,
      tone: tone(row.verdict !== "mix_shift"),
    },
    {
      name: "From the mix of work",
      note: "What the workload alone would do",
      value: row.mix,
      tone: tone(row.verdict === "mix_shift"),
    },
  ];
  const values = parts.map((part) => part.value ?? 0);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const place = (/** @type {number} */ value) => (100 * (value - least)) / (most - least || 1);
  const line = (/** @type {(typeof parts)[number]} */ { name, note, value, tone: colour }) =>
    html`<li data-tone=${colour}>
      <p>${name}<small>${note}</small></p>
      <strong class="number">${value === null ? html`<i class="muted">unknown</i>` : change(1 + value)}</strong>
      <span aria-hidden="true" style=${{ "--zero": `${place(0)}%` }}>
        ${value !== null && html`<b style=${{ left: `${place(Math.min(0, value))}%`, right: `${100 - place(Math.max(0, value))}%` }}></b>`}
      </span>
    </li>`;
  return html`<${Card} title="The model or the workload?" note="Like work is the same user, project and task type.">
    <ul class="split">
      ${parts.map(line)}
    </ul>
    ${
      row.moved_together !== null &&
      html`<p class="footnote">
        ${row.moved_together ? "Several models moved together, which points to the agent or the environment" : "The models did not move together"}.
        ${row.models_moved.length > 0 && ` Worse: ${row.models_moved.join(", ")}.`}
      </p>`
    }
  <//>`;
}

/** @param {Selection & { row: Finding }} props */
export function Causes({ row, groups, period }) {
  const name = (/** @type {Cause} */ { dimension, value }) =>
    html`<a
      class="row-link plain clip name"
      ...${link({ ...toSessions(row.metric, { ...groups, [dimension]: value }), ...period })}
      >${value}</a
    >`;
  /** @type {import("../../ui/table.js").Column<Cause>[]} */
  const columns = [
    ["By", (cause) => words(cause.dimension), "muted"],
    ["Largest part", name],
    ["Share", (cause) => tick(cause.share, "rate"), "number strong"],
    ["", (cause) => html`<${ShareBar} value=${cause.share} top=${1} />`, "bar-cell"],
  ];
  const arrival = (/** @type {Finding["changed"][number]} */ { dimension, values, blame }) =>
    html`<li>
      <span
        >${`${dimension === "instructions" ? "New instructions in" : `New ${dimension.replace("_", " ")}`} ${values.join(", ")}`}</span
      >
      <span class="tag ${BLAME[blame][0]}">${BLAME[blame][1]}</span>
    </li>`;
  const none =
    row.verdict === "regressed"
      ? "No tool, project or version stands out."
      : "Causes are sought only for what got worse.";
  return html`<${Card}
    title="Causes"
    note="Where the excess over the baseline lies. Each grouping divides the same excess."
  >
    ${
      row.causes.length > 0
        ? html`<${Table} label="Causes" columns=${columns} rows=${row.causes} />`
        : html`<${Empty} title="None named"><p>${none}</p><//>`
    }
    ${
      row.verdict === "regressed" &&
      row.changed.length > 0 &&
      html`<div class="arrivals">
        <h3>What else changed then</h3>
        <ul>
          ${row.changed.map(arrival)}
        </ul>
      </div>`
    }
  <//>`;
}
