/** Whether anything got worse: the report's verdict, and the lines that it tells first. */

/** @import { Activity, Answer, Finding, Line, Scan } from "#api" */

import { withCode } from "../../lib/code.js";
import { advisedWindow, gist, headline, toFinding } from "../../lib/findings.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { link, navigate } from "../../lib/route.js";
import { Select } from "../../ui/select.js";
import { Loaded } from "../../ui/states.js";
import { ANSWER_PX, Lead, Question } from "./question.js";

const WINDOWS = ["1", "2", "4", "8"];
/** A longer window and its baseline would reach back over a year. */
const LONGEST_OFFERED = 13;
const LINES_SHOWN = 3;

/** Silence from tests that could not run, or could not tell, is no good news. @param {Scan} summary */
function toneOf({ unacknowledged, incidents, limits, unsettled, steady, improved }) {
  if (unacknowledged > 0) return "bad";
  if (incidents > 0 || limits.some((limit) => limit.is_broken)) return "warn";
  return unsettled === null && steady + improved > 0 ? "good" : "unknown";
}

/** The middle one of the windows that the tests advise, if most lack data. @param {Answer<Finding, Scan>} scan @param {Activity[]} activity */
function betterWindow({ rows, summary }, activity) {
  const advised = rows
    .flatMap((row) => advisedWindow(row, summary, activity) ?? [])
    .filter((weeks) => weeks <= LONGEST_OFFERED)
    .sort((a, b) => a - b);
  const isThin = summary.incidents === 0 && summary.too_little_data > rows.length / 2;
  return isThin ? advised[Math.floor(advised.length / 2)] : undefined;
}

/** What got worse is told in short, since the list of findings has all of it. @param {Line} line @param {Answer<Finding, Scan>} scan */
function told({ text, id }, { rows, summary }) {
  const row = rows.find((other) => other.id === id);
  if (!row) return withCode(text);
  const target = link(toFinding(row, summary));
  if (row.verdict !== "regressed") return html`<a class="plain" ...${target}>${withCode(text)}</a>`;
  return html`<a class="strong" ...${target}>${headline(row)}</a><br />${row.note !== null && "It is acknowledged. "}${gist(row)}`;
}

/** @param {Answer<Finding, Scan>} scan @param {Activity[]} activity */
function body(scan, activity) {
  const [verdict, ...others] = scan.summary.lines;
  const { unsettled } = scan.summary;
  const open = unsettled ? [html`<span class="muted"><strong>Cannot be told yet.</strong> ${unsettled}</span>`] : [];
  const lines = [...others.map((line) => told(line, scan)), ...open].slice(0, LINES_SHOWN);
  const [tone, window] = [toneOf(scan.summary), betterWindow(scan, activity)];
  return html`<div class="verdict-line">
      <${Lead} text=${verdict?.text} tone=${tone} />
      ${tone === "warn" && html`<span class="tag warn">Acknowledged</span>`}
    </div>
    <ul class="lines clamped" data-lines=${lines.length}>
      ${lines.map((line) => html`<li><p>${line}</p></li>`)}
    </ul>
    ${window && html`<a class="button more" ...${link({ window: String(window) })}>Pool ${window} weeks</a>`}`;
}

/** @param {{ state: import("../../lib/api.js").Loading<Answer<Finding, Scan>>, route: URLSearchParams, activity: Activity[] }} props */
export function Worse({ state, route, activity }) {
  const control = html`<${Select}
      label="Window"
      value=${route.get("window") ?? "1"}
      options=${WINDOWS}
      nameOf=${(/** @type {string} */ size) => plural(Number(size), "week")}
      onChange=${(/** @type {string} */ window) => navigate({ window })}
    />
    <button class="text-button" onClick=${() => document.getElementById("findings")?.focus()}>See the findings</button>`;
  return html`<${Question} label="Verdict" title="Did anything get worse?" control=${control}>
    <${Loaded} state=${state} height=${ANSWER_PX}>${(/** @type {Answer<Finding, Scan>} */ scan) => body(scan, activity)}<//>
  <//>`;
}
