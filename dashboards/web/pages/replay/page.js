/** A session, step by step. */

/** @import { Answer } from "#api" */
/** @import { Session, Step } from "#work" */

import { useMemo } from "/vendor/preact/hooks.js";
import { get, useAnswer } from "../../lib/api.js";
import { count, moment, tick } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { modelOf } from "../../lib/models.js";
import { link } from "../../lib/route.js";
import { elapsed, tokens } from "../../lib/units.js";
import { Facts } from "../../ui/facts.js";
import { Model } from "../../ui/model.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { landing } from "./landing.js";
import { outline } from "./outline.js";
import { Player } from "./player.js";

const TITLE_CHARS = 300;
const MISSING = "The step that the link names is not in this session.";

/** @param {string} id @returns {Promise<Answer<Step, Session>>} */
export const loadSession = (id) => get(`sessions/${encodeURIComponent(id)}`);

/** @param {{ session: Session }} props */
function TrialVerdict({ session: { passed, score } }) {
  if (passed === null) return html`<span class="tag">No verdict</span>`;
  return html`<span class="tag ${passed ? "good" : "bad"}">${passed ? "Passed" : "Failed"}</span>
    ${score !== null && ` score ${tick(score, "count")}`}`;
}

/** @param {Session} session */
function usage({ input_tokens: input, output_tokens: output, are_tokens_whole: isWhole }) {
  if (input === null && output === null) return "not logged";
  const side = (/** @type {number | null} */ value) =>
    value === null ? "unknown" : `${isWhole ? "" : "at least "}${tokens(value)}`;
  return `${side(input)} in, ${side(output)} out`;
}

/** @param {Answer<Step, Session> & { route: URLSearchParams }} props */
function Replay({ rows, summary: session, warnings, route }) {
  const entries = useMemo(() => outline(rows), [rows]);
  const { linked, opening, isMissing } = useMemo(() => landing(entries, session.found, route), [entries]);
  const first = entries.find(({ opensTurn }) => opensTurn)?.step;
  const facts = {
    Trial: session.run_id && html`<${TrialVerdict} session=${session} />`,
    Model: html`<${Model} name=${modelOf(session)} />`,
    Agent: [session.agent, session.agent_version].filter(Boolean).join(" "),
    Project: [session.project, session.branch].filter(Boolean).join(" · "),
    User: session.user_id,
    Run: session.run_id && html`<a ...${link(toPage("runs", { run: session.run_id }))}>${session.run_id}</a>`,
    Case: session.case_id,
    Started: session.started_at && moment(session.started_at),
    Lasted: elapsed(session.duration_ms),
    "Calls, with sub-agents": count(session.tool_calls),
    Tokens: usage(session),
  };
  return html`<div class="session-head">
      <h2 class="clip">${(first?.own_words ?? first?.text)?.slice(0, TITLE_CHARS) || "Session"}</h2>
      <code class="muted clip wide-only" title=${session.session_id}>${session.session_id}</code>
      <${Facts} facts=${facts} />
    </div>
    <${Warnings} warnings=${isMissing ? [MISSING] : []} />
    ${
      opening
        ? html`<${Player} session=${session} entries=${entries} linked=${linked} opening=${opening} route=${route} />`
        : html`<div class="card">
            <${Empty} title="Nothing to replay"><p>This session has no recorded steps.</p><//>
          </div>`
    }
    <${Warnings} warnings=${warnings} />`;
}

/** @param {{ id: string, route: URLSearchParams }} props */
function Loader({ id, route }) {
  const state = useAnswer(() => loadSession(id), [id]);
  const replay = (/** @type {Answer<Step, Session>} */ answer) => html`<${Replay} ...${answer} route=${route} />`;
  return html`<${Loaded} state=${state} height=${520}>${replay}<//>`;
}

/** @param {import("../registry.js").PageProps} props */
export function Page({ route }) {
  const ids = ["session", "turn", "call"].map((key) => route.get(key));
  const id = ids.find(Boolean);
  if (id) return html`<${Loader} key=${[...ids, route.get("seq")].join()} id=${id} route=${route} />`;
  return html`<div class="card">
    <${Empty} title="No session is chosen"><a class="button" ...${link(toPage("sessions"))}>Browse sessions</a><//>
  </div>`;
}
