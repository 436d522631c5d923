/** The turns or sessions that did most to cause a finding. Each leads to the step that shows it. */

/** @import { Finding, Metric } from "#api" */
/** @import { Query } from "../../lib/api.js" */

import { useAllows } from "../../lib/access.js";
import { api, get, useAnswer } from "../../lib/api.js";
import { basis, quantity } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toSessions } from "../../lib/links.js";
import { link } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Icon } from "../../ui/icon.js";
import { NotAllowed } from "../../ui/sign-in.js";
import { Empty, Loaded } from "../../ui/states.js";
import { toExample } from "./target.js";

const PROMPT_CHARACTERS = 240;

/** @type {(filter: string) => Query[number]} */
const where = (filter) => ["where", filter];

/** @typedef {import("./causes.js").Selection & { metric: Metric, row: Finding, scope: Query }} Props */

/** The figure, the prompt and the worst rows of each example. @param {Props} props @param {"turn" | "session"} grain */
async function describe({ metric, row: { examples }, groups, period, scope }, grain) {
  if (examples.length === 0) return [];
  const own = Object.entries({ ...groups, week: period.weeks }).flatMap(([key, value]) => (value ? `${key}=${value}` : []));
  /** @type {(ids: string[]) => Query} */
  const within = (ids) => [...scope, ...[...own, ...ids.map((id) => `${grain}=${id}`)].map(where)];
  const ids = examples.map((id) => `'${id.replaceAll("'", "''")}'`).join(", ");
  const [figures, prompts, worst] = await Promise.all([
    api.metric(metric.name, [grain, "project"], within(examples)),
    // A command that began no turn, such as `/clear`, says nothing of its session.
    api.sql(
      `select ${grain}_id as id, left(text, ${PROMPT_CHARACTERS}) as text from messages
      where role = 'user' and session_id = root_session_id and ${grain}_id in (${ids}) order by turn_id is null, seq`,
    ),
    Promise.all(examples.map((id) => get(`metrics/${encodeURIComponent(metric.name)}/worst`, within([id])))),
  ]);
  return examples.map((id, index) => ({
    id,
    figure: figures.rows.find((one) => one[grain] === id),
    prompt: prompts.rows.find((one) => one.id === id)?.text,
    rows: worst[index].rows,
  }));
}

/** @param {Props} props */
export function Examples(props) {
  if (useAllows("full")) return html`<${Transcripts} ...${props} />`;
  return html`<${Card} title="Examples"><${NotAllowed} need="full" /><//>`;
}

/** @param {Props} props */
function Transcripts(props) {
  const { metric, row, groups, period, scope } = props;
  const grain = metric.groupings.includes("turn") ? "turn" : "session";
  const state = useAnswer(() => describe(props, grain), [row.id, row.examples, scope]);
  const list = (/** @type {Awaited<ReturnType<typeof describe>>} */ examples) => {
    if (examples.length === 0)
      return html`<${Empty} title="None picked"><p>Examples are picked only for what got worse.</p><//>`;
    return html`<ul class="examples">
      ${examples.map(
        ({ id, figure, prompt, rows }) =>
          html`<li>
            <div>
              <a class="row-link plain" ...${link(toExample(id, row, rows))}
                >${prompt ?? html`<code>${id}</code>`}</a
              >
              ${figure && html`<small>${[metric.unit === "rate" ? basis(figure, metric) : quantity(figure.value, metric.unit), figure.project].filter(Boolean).join(" · ")}</small>`}
            </div>
            <${Icon} name="forward" />
          </li>`,
      )}
    </ul>`;
  };
  return html`<${Card} title="Example ${grain}s" note="Those furthest beyond the baseline. Open one to replay it.">
    <${Loaded} state=${state} height=${200}>${list}<//>
    <a class="button more" ...${link({ ...toSessions(metric.name, groups), ...period })}
      >All of its sessions, worst first</a
    >
  <//>`;
}
