/** The set in other tools' formats. Each download stands beside the command that writes the same file. */

import { apiUrl, download } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../ui/icon.js";
import { Command } from "./command.js";

const TARGETS = [
  { to: "inspect", name: "Inspect AI", file: "cases-inspect.jsonl" },
  { to: "promptfoo", name: "promptfoo", file: "cases-promptfoo.jsonl" },
  { to: "langfuse", name: "Langfuse", file: "cases-langfuse.jsonl" },
  { to: "csv", name: "CSV", file: "cases.csv" },
];

/** @param {{ set: import("./eval-set.js").EvalSet, totals: import("#work").SetTotals, withBlind: boolean }} props */
export function Export({ set, totals, withBlind }) {
  const command = (/** @type {string} */ to, /** @type {string} */ out) =>
    html`<${Command} path=${totals.set} words=${["export", "--to", to, "--out", out, ...(withBlind ? ["--blind"] : [])]} />`;
  const target = (/** @type {typeof TARGETS[number]} */ { to, name, file }) => {
    const address = apiUrl("cases/export", [
      ["to", to],
      ["blind", String(withBlind)],
    ]);
    return html`<li>
      <a ...${download(address, file)}>${name}<small>${file}</small></a>
      ${command(to, file)}
    </li>`;
  };
  const isEmpty = !withBlind && totals.blind === totals.cases;
  const obstacle = set.isSaving ? "Changes are still being saved" : isEmpty ? "Every case is blind" : undefined;
  return html`<button
      class="button"
      id="export-button"
      popovertarget="export"
      disabled=${Boolean(obstacle)}
      title=${obstacle}
    >
      <${Icon} name="download" />Export
    </button>
    <div class="export-menu" id="export" popover="auto">
      <ul>
        ${TARGETS.map(target)}
        <li>
          <p>Harbor<small>a folder, so by command only</small></p>
          ${command("harbor", "tasks")}
        </li>
      </ul>
      ${totals.blind > 0 && html`<small>Blind cases are ${withBlind ? "included" : "left out"}.</small>`}
    </div>`;
}
