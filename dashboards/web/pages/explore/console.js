/** Read-only SQL. The query lives in the URL, but a link only fills it in: running it takes a press. */

/** @import { Answer } from "#api" */
/** @typedef {Record<string, unknown>} Row */

import { useState } from "/vendor/preact/hooks.js";
import { api, useAnswer } from "../../lib/api.js";
import { downloadCsv } from "../../lib/csv.js";
import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { toReplay } from "../../lib/links.js";
import { link, navigate } from "../../lib/route.js";
import { Card } from "../../ui/card.js";
import { Icon } from "../../ui/icon.js";
import { Empty, Loaded, Warnings } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

const EXAMPLES = {
  "Failures by tool": `select model, tool, error_class, count(*) as failures
from tool_calls
where status = 'failed'
group by model, tool, error_class
order by failures desc
limit 50`,
  "Dearest sessions": `select root_session_id, round(cost_usd, 2) as cost_usd
from session_costs
order by cost_usd desc nulls last
limit 50`,
  "Tables and columns": `select table_name, column_name, data_type
from information_schema.columns
where table_schema = 'public'
order by table_name, ordinal_position`,
};

// These outlive the console, so that Back finds it as it was left. A link from elsewhere starts with both empty.
/** How often each query was run. @type {Map<string, number>} */
const runs = new Map();
/** What was typed and not run, by the query in the URL that it began as. @type {Map<string, string>} */
const drafts = new Map();

/** The attributes of a link that fills in this very query, whatever was typed over it before. @param {string} query */
export function toConsole(query) {
  const { href, onClick } = link({ view: "sql", sql: query });
  const open = (/** @type {MouseEvent} */ event) => {
    drafts.delete(query);
    onClick(event);
  };
  return { href, onClick: open };
}

/** @param {string} name @param {unknown} value */
function cell(name, value) {
  if (value === null) return html`<i class="muted">null</i>`;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (/^(root_)?session_id$/.test(name)) return html`<a ...${link(toReplay(text))}>${text}</a>`;
  return html`<span class="clip value" title=${text}>${text}</span>`;
}

/** @param {Answer<Row>} answer */
function result({ rows, warnings }) {
  if (rows.length === 0) return html`<${Empty} title="No rows" />`;
  const columns = Object.keys(rows[0] ?? {}).map((name) => [
    name,
    (/** @type {Row} */ row) => cell(name, row[name]),
    rows.some((row) => typeof row[name] === "number") ? "number" : "",
  ]);
  return html`<${Table} label="Rows" columns=${columns} rows=${rows} first=${50} /><${Warnings}
      warnings=${warnings}
    />`;
}

/** @param {{ query: string, run: number }} props */
function Result({ query, run }) {
  const state = useAnswer(() => api.sql(query), [query, run]);
  const rows = state.data?.rows;
  const save = () => downloadCsv("query.csv", rows ?? []);
  const button = rows?.length
    ? html`<button class="button" onClick=${save}><${Icon} name="download" />CSV</button>`
    : null;
  return html`<${Card} title="Result" note=${rows && plural(rows.length, "row")} control=${button}>
    ${
      state.error === undefined
        ? html`<${Loaded} state=${state} height=${160}>${result}<//>`
        : html`<pre class="sql bad" role="alert">${state.error}</pre>`
    }
  <//>`;
}

/** @param {import("../registry.js").PageProps} props */
export function Console({ route }) {
  const [, setEdits] = useState(0);
  const redraw = () => setEdits((edits) => edits + 1);
  const linked = route.get("sql") ?? EXAMPLES["Failures by tool"];
  const type = (/** @type {{ currentTarget: HTMLTextAreaElement }} */ event) => {
    drafts.set(linked, event.currentTarget.value);
    redraw();
  };
  const run = (/** @type {string} */ query) => {
    if (!query.trim()) return;
    if (drafts.get(linked) === query) drafts.delete(linked);
    drafts.delete(query);
    runs.set(query, (runs.get(query) ?? 0) + 1);
    if (query !== linked) navigate({ sql: query });
    redraw();
  };
  const runTyped = () => run(drafts.get(linked) ?? linked);
  const press = (/** @type {KeyboardEvent} */ event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && runTyped();
  const examples = Object.entries(EXAMPLES).map(
    ([title, query]) => html`<button class="button quiet" onClick=${() => run(query)}>${title}</button>`,
  );
  return html`
    <${Card} title="Query" note="Read-only, over the whole store: the filters do not apply." control=${examples}>
      <textarea
        class="sql"
        aria-label="SQL"
        rows="12"
        spellcheck=${false}
        value=${drafts.get(linked) ?? linked}
        onInput=${type}
        onKeyDown=${press}
      ></textarea>
      <div class="controls">
        <button class="button primary" onClick=${runTyped}>Run</button><small>Ctrl+Enter</small>
      </div>
    <//>
    ${runs.has(linked) && html`<${Result} key=${linked} query=${linked} run=${runs.get(linked)} />`}
  `;
}
