/** Each incident and broken limit of the week, to be opened or acknowledged, and on request every test. */

/** @import { Answer, Finding, Scan } from "#api" */
/** @import { Review } from "./review.js" */

import { Changes, verdictTag } from "../../charts/changes.js";
import { withCode } from "../../lib/code.js";
import { ALL_MODELS, compared, headline, qualifiers, subject, toFinding } from "../../lib/findings.js";
import { amount, count, tick } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Model } from "../../ui/model.js";
import { Loaded, Warnings } from "../../ui/states.js";
import { Acknowledge } from "./acknowledge.js";

const RELATED_NAMED = 4;

/** @param {Finding} row */
export const whose = (row) => (row.model === ALL_MODELS ? "All models" : html`<${Model} name=${row.model} />`);

/**
 * The findings of each incident. The one that the report tells speaks for them, or else one that names a model.
 * @param {Answer<Finding, Scan>} scan
 */
function incidents({ rows, summary }) {
  const told = summary.lines.flatMap(({ id }) => rows.find((row) => row.id === id) ?? []);
  const regressed = [...new Set([...told, ...rows])].filter((row) => row.verdict === "regressed");
  return [...new Set(regressed.map((row) => row.incident))].map((id) => {
    const members = regressed.filter((row) => row.incident === id);
    const lead = members.find((row) => told.includes(row) || row.model !== ALL_MODELS || row.moved_together);
    return lead ? [lead, ...members.filter((row) => row !== lead)] : members;
  });
}

/** @param {{ members: Finding[], summary: Scan, review: Review }} props */
function Incident({ members, summary, review }) {
  const [row, ...related] = members;
  if (!row) return null;
  const names = [...new Set(related.map(subject))].filter((name) => name !== subject(row));
  const { before, after } = compared(row);
  const more = names.length > RELATED_NAMED ? " and more" : "";
  const notes = [...new Set(members.flatMap(({ note }) => note ?? []))];
  const isOpen = members.some(({ note }) => note === null);
  return html`<li>
    ${verdictTag(row)}
    <div>
      <a class="strong" ...${link(toFinding(row, summary))}>${headline(row)}</a>
      <p class="muted">${withCode(row.sentence ?? null)}</p>
      ${names.length > 0 && html`<p><small>Worse with it: ${names.slice(0, RELATED_NAMED).join(" · ")}${more}</small></p>`}
      ${notes.length > 0 && html`<p>${isOpen ? "Acknowledged in part" : "Acknowledged"}: ${notes.join(" · ")}</p>`}
      <div class="controls actions">
        <small>Incident <code>${row.incident}</code></small>
        ${isOpen && html`<${Acknowledge} review=${review} summary=${summary} id=${row.incident} what="incident" />`}
      </div>
    </div>
    <p class="number shift">
      <span class="muted">${amount(before, row.unit)} →</span> <strong>${amount(after, row.unit)}</strong>
      <small>${qualifiers(row)}</small>
    </p>
  </li>`;
}

/** A fixed limit from the settings. @param {{ limit: Scan["limits"][number], summary: Scan, review: Review }} props */
const Limit = ({ limit: { id, metric, sentence, note }, summary, review }) =>
  html`<li>
    <span class="tag bad">Past a limit</span>
    <div>
      <a class="strong" ...${link(toPage("explore", { metric }))}>${sentence}</a>
      ${note !== null && html`<p>Acknowledged: ${note}</p>`}
      <div class="controls actions">
        <small>Limit <code>${id}</code></small>
        ${note === null && html`<${Acknowledge} review=${review} summary=${summary} id=${id} what="limit" />`}
      </div>
    </div>
  </li>`;

/** @param {Scan} summary */
function tally(summary) {
  const sizes = Object.entries({
    worse: summary.regressed,
    "moved by the workload": summary.mix_shift,
    better: summary.improved,
    steady: summary.steady,
    inconclusive: summary.inconclusive,
    "with too little data": summary.too_little_data,
  }).flatMap(([name, size]) => (size > 0 ? `${count(size)} ${name}` : []));
  return sizes.length > 0 ? `Tests of a metric and a model: ${sizes.join(", ")}.` : "Nothing was tested.";
}

/** @param {Answer<Finding, Scan>} scan */
const AllTests = ({ rows, summary }) =>
  html`<div class="all-tests">
    <${Changes}
      rows=${rows}
      sides=${["Before", "Now"]}
      extra=${[["Model", whose]]}
      first=${25}
      target=${(/** @type {Finding} */ row) => toFinding(row, summary)}
    />
    <p class="footnote">
      Steady rules out a change of ${tick(summary.change_that_matters, "rate")}, and inconclusive neither shows nor
      rules out one. Among this many tests, some intervals miss zero by chance, so a verdict takes more than that.
    </p>
  </div>`;

/** @param {{ review: Review, route: URLSearchParams }} props */
export function Findings({ review, route }) {
  const isOpen = route.has("tests");
  const body = (/** @type {Answer<Finding, Scan>} */ scan) => {
    const { rows, summary, warnings } = scan;
    const shared = { summary, review };
    const items = [
      ...incidents(scan).map((members) => html`<${Incident} key=${members[0]?.incident} members=${members} ...${shared} />`),
      ...summary.limits.flatMap((limit) => (limit.is_broken ? html`<${Limit} limit=${limit} ...${shared} />` : [])),
    ];
    return html`<div class="verdict-line">
        <div>
          <h2>Findings</h2>
          <p class="definition">${tally(summary)}</p>
          <p class="definition">Each holds the week against like work before it: that of the same user, project and task type.</p>
        </div>
        ${rows.length > 0 && html`<a class="button" aria-expanded=${isOpen} ...${link({ tests: isOpen ? null : "all" })}>${isOpen ? "Hide" : "All"} tests</a>`}
      </div>
      <${Warnings} warnings=${warnings} />
      ${isOpen ? html`<${AllTests} ...${scan} />` : items.length > 0 && html`<ul class="findings">${items}</ul>`}`;
  };
  return html`<section class="card" id="findings" tabindex="-1" aria-label="Findings">
    <${Loaded} state=${review.scan} height=${39}>${body}<//>
  </section>`;
}
