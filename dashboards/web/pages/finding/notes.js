/** A finding's ids, and the ways to acknowledge it alone or with its whole incident. */

/** @import { Finding, Scan } from "#api" */

import { plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Acknowledge } from "../week/acknowledge.js";

/** A word as a shell takes it. @param {string} word */
const quoted = (word) => (/^[\w.,:=@/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {{ row: Finding, members: Finding[], summary: Scan, review: import("../week/review.js").Review }} props */
export function Notes({ row, members, summary, review }) {
  const { week, window, where } = summary;
  const flags = ["--week", week, "--window", String(window), ...where.flatMap((term) => ["--where", term])];
  const isOpen = members.some(({ note }) => note === null);
  return html`<div class="finding-notes">
    ${row.note !== null && html`<p>Acknowledged: ${row.note}</p>`}
    <div class="controls actions">
      <small>Finding <code>${row.id}</code></small>
      ${row.note === null && html`<${Acknowledge} review=${review} summary=${summary} id=${row.id} what="finding" />`}
    </div>
    ${
      members.length > 1 &&
      html`<div class="controls actions">
        <small>Incident <code>${row.incident}</code>, of ${plural(members.length, "finding")}</small>
        ${isOpen && html`<${Acknowledge} review=${review} summary=${summary} id=${row.incident} what="incident" />`}
      </div>`
    }
    ${
      row.note === null &&
      html`<details class="folded">
        <summary>From the command line</summary>
        <code>${["tracewheel", "alerts", "ack", row.id, ...flags, "--note", "WHY"].map(quoted).join(" ")}</code>
      </details>`
    }
  </div>`;
}
