/** What lies behind an anomaly: a file's edits side by side, or else the calls of the turn that went wrong. */

/** @import { Answer } from "#api" */
/** @import { Anomaly, Session, Step } from "#work" */
/** @import { Entry } from "../replay/outline.js" */

import { useEffect, useMemo, useState } from "/vendor/preact/hooks.js";
import { useAnswer } from "../../lib/api.js";
import { clock } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Loaded } from "../../ui/states.js";
import { Diff } from "../replay/diff.js";
import { changesOf, isEdit, isSameFile, touches } from "../replay/edits.js";
import { isTrouble, outline, wordsOf } from "../replay/outline.js";
import { loadSession } from "../replay/page.js";
import { Marks, StepRow } from "../replay/row.js";

const MAX_CALLS = 12;
const MAX_EDITS = 40;
const PROMPT_CHARS = 600;
const SETTLE_MS = 120;
/** As the server counts rewrites: a line with fewer letters and digits, such as `}`, is nobody's own. */
const DISTINCT = /(?:[\p{L}\p{N}][^\p{L}\p{N}]*){4}/u;

/** A narrow column has no room for the indentation that all lines share. @param {import("../replay/edits.js").Line[]} lines */
function dedent(lines) {
  const indents = lines.filter(({ sign, text }) => sign !== "@" && text.trim()).map(({ text }) => text.search(/\S/));
  const shared = indents.reduce((least, indent) => Math.min(least, indent), Infinity);
  return lines.map(({ sign, text }) => ({ sign, text: sign === "@" ? text : text.slice(shared) }));
}

/** @param {{ edits: Entry[], path: string, session: Session }} props */
function SideBySide({ edits, path, session }) {
  const [isWhole, setWhole] = useState(false);
  /** @type {Set<string>} */
  const written = new Set();
  const columns = (isWhole ? edits : edits.slice(0, MAX_EDITS)).map(({ step, marks }, index) => {
    const changes = changesOf(step).filter((change) => isSameFile(change.path, path));
    const [lines, own] = [changes.flatMap((change) => change.lines), new Set(written)];
    for (const { sign, text } of lines) {
      if (sign === "+" && DISTINCT.test(text)) written.add(text.trim());
    }
    return html`<${Diff} key=${index} change=${{ path, lines: dedent(lines) }} own=${own}>
      <a ...${link(toReplay(session.session_id, step.turn_id, path, step.call_id))}>Edit ${index + 1}</a>
      <small>${step.started_at && clock(step.started_at)}</small>
      <${Marks} marks=${step.status === "ok" ? [] : marks.slice(0, 1)} isShort />
    <//>`;
  });
  return html`<div class="detail-title">
      <h3>The turn's edits to this file</h3>
      ${edits.length > 1 && html`<small class="own-key at-end">Removes a line that it wrote itself</small>`}
    </div>
    <div class="side-by-side" role="group" aria-label="Edits side by side">${columns}</div>
    ${columns.length < edits.length && html`<button class="text-button" onClick=${() => setWhole(true)}>Show all the edits</button>`}`;
}

/** @param {{ calls: Entry[], session: Session }} props */
function CallLinks({ calls, session }) {
  const row = (/** @type {Entry} */ entry) =>
    html`<a ...${link(toReplay(session.session_id, entry.step.turn_id, null, entry.step.call_id))}>
      <${StepRow} entry=${entry} cwd=${session.cwd} slowest=${Infinity} />
    </a>`;
  return html`${calls.length > 0 && html`<div class="call-links">${calls.slice(0, MAX_CALLS).map(row)}</div>`}
  ${calls.length > MAX_CALLS && html`<small>The replay has the rest.</small>`}`;
}

/** @param {{ calls: Entry[], session: Session }} props */
function Calls({ calls, session }) {
  const troubled = calls.filter(isTrouble);
  if (calls.length === 0) return html`<p class="muted">The turn made no call.</p>`;
  return html`<h3>The turn's calls${troubled.length > 0 && " with trouble"}</h3>
    <${CallLinks} calls=${troubled.length > 0 ? troubled : calls} session=${session} />`;
}

/** @param {Answer<Step, Session> & { turn: string | null, path: string | null }} props */
function Turn({ rows, summary, turn, path }) {
  const entries = useMemo(() => outline(rows.filter((step) => step.turn_id === turn)), [rows, turn]);
  const prompt = wordsOf(entries.find(({ opensTurn }) => opensTurn)?.step);
  // These are the calls that the anomaly counts. One that failed or was denied edited nothing.
  const edits = entries.filter(({ step }) => path && step.edited_paths?.includes(path));
  const attempts = entries.filter(({ step }) => path && isEdit(step) && touches(step, path) && !step.paths?.length);
  return html`<div class="turn-evidence">
    ${prompt && html`<blockquote>${prompt.slice(0, PROMPT_CHARS)}${prompt.length > PROMPT_CHARS && "…"}</blockquote>`}
    ${
      edits.length > 0
        ? html`<${SideBySide} edits=${edits} path=${path} session=${summary} />`
        : html`<${Calls} calls=${entries.filter(({ step }) => step.step === "call")} session=${summary} />`
    }
    ${
      edits.length > 0 &&
      attempts.length > 0 &&
      html`<h3>Attempts that changed nothing, and are not counted</h3>
        <${CallLinks} calls=${attempts} session=${summary} />`
    }
  </div>`;
}

/** @param {Pick<Anomaly, "session_id" | "turn_id"> & { path?: string | null }} props */
function Fetched({ session_id: id, turn_id: turn, path = null }) {
  const state = useAnswer(() => loadSession(id), [id]);
  const body = (/** @type {Answer<Step, Session>} */ answer) =>
    html`<${Turn} ...${answer} turn=${turn} path=${path} />`;
  return html`<${Loaded} state=${state} height=${220}>${body}<//>`;
}

/** A key that is held down passes many turns, and only the one that it stops at is fetched. @param {Parameters<typeof Fetched>[0]} props */
export function Evidence(props) {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);
  return isSettled ? html`<${Fetched} ...${props} />` : html`<${Loaded} state=${{}} height=${220} />`;
}
