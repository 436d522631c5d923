/** The week's verdict in one line, and each thing that moved in one more. */

/** @import { Answer, Finding, Scan } from "#api" */

import { Changes, verdictTag } from "../../charts/changes.js";
import { ALL_MODELS, compared, gist, headline, qualifiers, subject, toFinding } from "../../lib/findings.js";
import { amount, count, plural, tick } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Icon } from "../../ui/icon.js";
import { Model } from "../../ui/model.js";
import { Warnings } from "../../ui/states.js";
import { Verdict } from "../../ui/verdict.js";

const RELATED_NAMED = 4;
const OTHERS_LISTED = 3;
/** The scan pools this many windows by itself. */
const POOLED = 4;
/** A longer window and its baseline would reach back over a year. */
const LONGEST_WINDOW = 13;

/** @param {Finding} row */
export const whose = (row) => (row.model === ALL_MODELS ? "All models" : html`<${Model} name=${row.model} />`);

/** Findings with one likely cause, the worst first. One that names a model speaks for them. @param {Finding[]} rows */
function incidents(rows) {
  const regressed = rows.filter((row) => row.verdict === "regressed");
  return [...new Set(regressed.map((row) => row.incident ?? row.id))].map((id) => {
    const members = regressed.filter((row) => (row.incident ?? row.id) === id);
    const lead = members.find((row) => row.model !== ALL_MODELS || row.moved_together);
    return lead ? [lead, ...members.filter((row) => row !== lead)] : members;
  });
}

/** @param {{ members: Finding[], summary: Scan }} props */
function Item({ members: [row, ...related], summary }) {
  if (!row) return null;
  const names = [...new Set(related.map(subject))].filter((name) => name !== subject(row));
  const { before, after } = compared(row);
  const more = names.length > RELATED_NAMED ? ` and ${names.length - RELATED_NAMED} more` : "";
  return html`<li>
    ${verdictTag(row)}
    <div>
      <a class="row-link plain strong" ...${link(toFinding(row, summary))}>${headline(row)}</a>
      <p class="muted">${gist(row)}</p>
      ${row.note !== null && html`<p>Acknowledged: ${row.note}</p>`}
      ${names.length > 0 && html`<small>Worse with it: ${names.slice(0, RELATED_NAMED).join(" · ")}${more}</small>`}
    </div>
    <p class="number shift">
      <span class="muted">${amount(before, row.unit)} →</span> <strong>${amount(after, row.unit)}</strong>
      <small>${qualifiers(row)}</small>
    </p>
    <${Icon} name="forward" />
  </li>`;
}

/** A fixed limit from the settings. @param {Scan["limits"][number]} limit */
const brokenLimit = ({ metric, sentence }) =>
  html`<li>
    <span class="tag bad">Past a limit</span>
    <div><a class="row-link plain strong" ...${link(toPage("explore", { metric }))}>${sentence}</a></div>
    <span></span><${Icon} name="forward" />
  </li>`;

/**
 * Silence from tests that could not run, or could not tell, is no good news.
 * @param {number} problems @param {number} broken @param {number} all @param {Scan} summary
 */
function verdictOf(problems, broken, all, { too_little_data: untested, inconclusive }) {
  if (problems > 0) return { tone: "bad", title: `${plural(problems, "thing")} got worse` };
  if (broken > 0) return { tone: "bad", title: `${plural(broken, "figure")} past a limit` };
  if (untested === all) return { tone: "unknown", title: "Too little data to tell whether anything got worse" };
  if (untested + inconclusive > all / 2)
    return { tone: "unknown", title: "Nothing got clearly worse, but most tests cannot tell yet" };
  return { tone: "good", title: inconclusive > 0 ? "Nothing got clearly worse" : "Nothing got worse" };
}

/** The middle one of the windows that the tests ask for, if most lack data. @param {Finding[]} rows @param {Scan} summary */
function betterWindow(rows, { window, too_little_data: untested }) {
  const asked = rows
    .flatMap((row) => (row.verdict === "too_little_data" && row.window_needed) || [])
    .filter((weeks) => weeks > POOLED * window && weeks <= LONGEST_WINDOW)
    .sort((a, b) => a - b);
  return untested > rows.length / 2 ? asked[Math.floor(asked.length / 2)] : undefined;
}

/** @param {Answer<Finding, Scan> & { route: URLSearchParams }} props */
export function Findings({ rows, summary, warnings, route }) {
  const problems = incidents(rows);
  const others = rows.filter((row) => row.verdict === "mix_shift" || row.verdict === "improved");
  const window = problems.length === 0 && betterWindow(rows, summary);
  const tally = Object.entries({
    worse: summary.regressed,
    "moved by the workload": summary.mix_shift,
    better: summary.improved,
    steady: summary.steady,
    inconclusive: summary.inconclusive,
    "with too little data": summary.too_little_data,
  }).flatMap(([name, size]) => (size > 0 ? `${count(size)} ${name}` : []));
  const broken = summary.limits.filter((limit) => limit.is_broken);
  const isOpen = route.has("tests");
  const items = [...problems, ...others.slice(0, OTHERS_LISTED).map((row) => [row])];
  return html`
    <div class="verdict-line">
      <${Verdict} ...${verdictOf(problems.length, broken.length, rows.length, summary)}>
        ${rows.length > 0 && html`<p>${plural(rows.length, "test")} of a metric and a model, on like work: ${tally.join(", ")}.</p>`}
      <//>
      <div class="controls">
        ${window && html`<a class="button" ...${link({ window: String(window) })}>Pool ${window} weeks</a>`}
        ${rows.length > 0 && html`<a class="button" aria-expanded=${isOpen} ...${link({ tests: isOpen ? null : "all" })}>${isOpen ? "Hide" : "All"} tests</a>`}
      </div>
    </div>
    <${Warnings} warnings=${warnings} />
    ${
      isOpen
        ? html`<div class="all-tests">
            <${Changes}
              rows=${rows}
              sides=${["Before", "Now"]}
              extra=${[["Model", whose]]}
              first=${25}
              target=${(/** @type {Finding} */ row) => toFinding(row, summary)}
            />
            <p class="footnote">
              Steady rules out a change of ${tick(summary.change_that_matters, "rate")}, and inconclusive neither shows
              nor rules out one. Among this many tests, some intervals miss zero by chance, so a verdict takes more than that.
            </p>
          </div>`
        : items.length + broken.length > 0 &&
          html`<ul class="findings">
            ${broken.map(brokenLimit)}
            ${items.map((members) => html`<${Item} members=${members} summary=${summary} />`)}
          </ul>`
    }
  `;
}
