/** The parts of the first page that are sections of the report, in its own sentences. */

/** @import { Answer, Line } from "#api" */
/** @typedef {{ week: string, scope: import("../../lib/api.js").Query }} Props */

import { useAllows } from "../../lib/access.js";
import { api, get, useAnswer } from "../../lib/api.js";
import { withCode } from "../../lib/code.js";
import { html } from "../../lib/html.js";
import { toPage } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { inWeeks } from "../../lib/scope.js";
import { weekDays } from "../../lib/weeks.js";
import { Card } from "../../ui/card.js";
import { NotAllowed } from "../../ui/sign-in.js";
import { Loaded } from "../../ui/states.js";
import { latestWeek } from "./period.js";
import { ANSWER_PX, Lead, Question } from "./question.js";

/** The total, its waste, and what it lacks. Each model's share is on the page that it leads to. */
const SPEND_LINES = 3;

/** @template Summary @param {string} name @param {Props} asked @returns {Promise<Answer<Line, Summary>>} */
const part = (name, { week, scope }) => get(`report/${name}`, [["week", week], ...scope]);

/** @param {string} name @param {import("../../lib/route.js").Changes} target */
const more = (name, target) => html`<a class="text-button" ...${link(target)}>${name}</a>`;

/** @param {Line} line */
const paragraph = ({ text }) => html`<p>${withCode(text)}</p>`;

/** The remedy is what the reader looks for, so it stands out. The id is for a terminal. @param {Line} line */
function advised({ text }) {
  const [, subject = text, size, remedy] = text.match(/^(.+) \(([^()]+); advice \w+\)(?:\.|: (.+))$/) ?? [];
  if (remedy) return html`<li><p class="muted">${subject} (${size}):</p><p class="strong">${withCode(remedy)}</p></li>`;
  return html`<li><p class="strong">${withCode(subject)}</p>${size && html`<p class="muted">Seen in ${size}.</p>`}</li>`;
}

/** The way out of a week in which the filters leave nothing. @param {Pick<Props, "scope">} props */
function ToWork({ scope }) {
  const rows = useAnswer(() => api.activity(["week"], scope), [scope]).data?.rows ?? [];
  const week = latestWeek(rows);
  return rows.length > 0 && html`<a class="button more" ...${link({ week })}>See the latest work, ${weekDays(week)}</a>`;
}

/** @param {Props} props */
export function Spend({ week, scope }) {
  /** @returns {Promise<[Answer<Line, { has_work: boolean }>, Answer<Line>]>} */
  const load = () => Promise.all([part("spend", { week, scope }), part("kept", { week, scope })]);
  const body = (/** @type {Awaited<ReturnType<typeof load>>} */ [{ rows, summary }, kept]) => {
    if (!summary.has_work) return html`<${Lead} text=${rows[0]?.text} /><${ToWork} scope=${scope} />`;
    const [first, ...others] = [...rows.slice(0, SPEND_LINES), ...kept.rows.slice(0, 1)];
    return html`<${Lead} text=${first?.text} />${others.map(paragraph)}`;
  };
  const control = more("See the spend", toPage("cost", inWeeks([week])));
  return html`<${Question} label="Spend" title="What did we spend, and what was kept?" control=${control}>
    <${Loaded} state=${useAnswer(load, [week, scope])} height=${ANSWER_PX}>${body}<//>
  <//>`;
}

/** @param {Props} props */
export function Advice({ week, scope }) {
  const isAllowed = useAllows("full");
  /** @returns {Promise<Answer<Line, { since: string, until: string }> | undefined>} */
  const load = async () => (isAllowed ? part("advice", { week, scope }) : undefined);
  const state = useAnswer(load, [week, scope, isAllowed]);
  // The figures of a line are those of the report's weeks, so its page opens on the same.
  const weeks = state.data && inWeeks([state.data.summary.since, state.data.summary.until]);
  const body = (/** @type {Answer<Line>} */ { rows }) =>
    rows.length > 0
      ? html`<ol class="lines">
          ${rows.map(advised)}
        </ol>`
      : html`<${Lead} text="The report has no advice for this week." />
          <p class="muted">It passes over what is rare or cheap, and what would quote a person or name a path.</p>`;
  const control = isAllowed && more("See all advice", toPage("advice", weeks));
  return html`<${Question} label="Advice" title="What should we change?" control=${control}>
    ${isAllowed ? html`<${Loaded} state=${state} height=${ANSWER_PX}>${body}<//>` : html`<${NotAllowed} need="full" />`}
  <//>`;
}

/** @param {Props} props */
export function Trust({ week, scope }) {
  const state = useAnswer(() => part("data", { week, scope }), [week, scope]);
  const body = (/** @type {Answer<Line, { has_gaps: boolean }>} */ { rows: [first, ...others], summary }) =>
    html`<${Lead} text=${first?.text} tone=${summary.has_gaps ? "warn" : "good"} />${others.map(paragraph)}`;
  const control = more("See what was read", toPage("health", { week }));
  return html`<${Question} label="Trust" title="Can I trust this data?" control=${control}>
    <${Loaded} state=${state} height=${ANSWER_PX}>${body}<//>
  <//>`;
}

/** A new model, agent or version, in a week that has one. @param {Props} props */
export function Arrivals({ week, scope }) {
  const state = useAnswer(() => part("new", { week, scope }), [week, scope]);
  if (state.error === undefined && !state.data?.rows.length) return html`<div hidden aria-busy=${state.isLoading} />`;
  const body = (/** @type {Answer<Line>} */ { rows }) =>
    html`<ul class="lines">
      ${rows.map(({ text }) => html`<li><p class="sentence">${withCode(text)}</p></li>`)}
    </ul>`;
  return html`<${Card} title="New models and agents" control=${more("Compare models", toPage("models"))}>
    <${Loaded} state=${state} height=${80}>${body}<//>
  <//>`;
}
