import { useContext } from "/vendor/preact/hooks.js";
import { Access, lacksKey } from "../lib/access.js";
import { html } from "../lib/html.js";

const WAYS = [
  ["tracewheel ingest", "Reads the Claude Code and Codex logs on this machine."],
  ["tracewheel ingest ./logs --user ada", "Reads a folder of logs, such as a teammate's."],
  ["tracewheel demo", "Shows a synthetic team, in a store of its own."],
];

/** What an empty store shows. @param {{ place: string | null }} props */
export const Welcome = ({ place }) =>
  !lacksKey(useContext(Access)) && place === null
    ? html`<section class="card welcome">
        <h1>No sessions yet</h1>
        <p class="muted">Nothing that your token may see has been sent to this server.</p>
        <button class="button" onClick=${() => location.reload()}>Check again</button>
      </section>`
    : html`<section class="card welcome">
    <h1>No sessions yet</h1>
    <p class="muted">The store${place !== null && html` at <code>${place}</code>`} is empty.</p>
    <p class="muted">Run one of these. If you chose the store with --store, ingest needs the same flag.</p>
    <dl>
      ${WAYS.map(
        ([command, effect]) =>
          html`<dt><code>${command}</code></dt>
            <dd>${effect}</dd>`,
      )}
    </dl>
    <button class="button" onClick=${() => location.reload()}>Check again</button>
  </section>`;
