/** Each file or record that was skipped, with its place and its cause. */

/** @typedef {{ path: string, lines: string[], reason: string, detail: string, count: number }} Skip */

import { useAllows } from "../../lib/access.js";
import { api, useAnswer } from "../../lib/api.js";
import { withCode } from "../../lib/code.js";
import { count, words } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../../ui/card.js";
import { NotAllowed } from "../../ui/sign-in.js";
import { Loaded } from "../../ui/states.js";
import { Table } from "../../ui/table.js";

const LISTED = 1000;
/** A folder can hold many files that were never logs, and they must not push a damaged log off the list. */
const QUERY = `select path, lines, reason, detail, count from skips
  order by reason = 'not_a_log', count desc, path, reason, detail limit ${LISTED}`;

/** The store names only the first lines of each cause. @param {Skip} skip */
function linesOf({ lines, count: all }) {
  if (lines.length === 0) return null;
  return `${lines.length === 1 ? "Line" : "Lines"} ${lines.join(", ")}${all > lines.length ? " and more" : ""}`;
}

/** @type {import("../../ui/table.js").Column<Skip>[]} */
const COLUMNS = [
  ["File and lines", (skip) => html`<code>${skip.path}</code><small>${linesOf(skip)}</small>`],
  ["Cause", (skip) => html`${words(skip.reason)}<small>${withCode(skip.detail)}</small>`],
  ["Count", (skip) => count(skip.count), "number"],
];

/** @param {{ sources: object }} props */
function List({ sources }) {
  const state = useAnswer(() => api.sql(QUERY), [sources]);
  const table = (/** @type {import("#api").Answer<Skip>} */ { rows }) =>
    html`<div class="skips"><${Table} label="Skipped input" columns=${COLUMNS} rows=${rows} /></div>
      ${rows.length === LISTED && html`<p class="footnote">The list ends here. The table <code>skips</code> has every row.</p>`}`;
  return html`<${Loaded} state=${state} height=${160}>${table}<//>`;
}

/** @param {{ sources: object }} props the list is asked for again when they change */
export function Skips({ sources }) {
  const isAllowed = useAllows("full");
  return html`<${Card} title="Skipped input" note="Damaged logs first, by the size of the loss, and then files that are no log.">
    ${isAllowed ? html`<${List} sources=${sources} />` : html`<${NotAllowed} need="full" />`}
  <//>`;
}
