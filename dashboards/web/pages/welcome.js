import { useContext } from "/vendor/preact/hooks.js";
import { Access, lacksKey } from "../lib/access.js";
import { count } from "../lib/format.js";
import { html } from "../lib/html.js";
import { toPage } from "../lib/links.js";
import { link } from "../lib/route.js";

const WAYS = [
  ["tracewheel ingest", "Reads the logs of the coding agents on this machine."],
  ["tracewheel ingest ./logs --user ada", "Reads a folder of logs, such as a teammate's."],
  ["tracewheel demo", "Shows a synthetic team, in a store of its own."],
];

/** @param {{ place: string | null }} props */
const Ways = ({ place }) =>
  html`<p class="muted">Run one of these. If you gave <code>--store</code> to the server, give it to ingest too.</p>
    <dl>
      ${WAYS.map(
        ([command, effect]) =>
          html`<dt><code>${command}</code></dt>
            <dd>${effect}</dd>`,
      )}
    </dl>
    ${place !== null && html`<p class="muted">The store is at <code>${place}</code>.</p>`}`;

/** What a store with no session shows in place of most pages. @param {{ store: import("#api").Store }} props */
export function Welcome({ store: { place, skipped } }) {
  const isOwner = lacksKey(useContext(Access)) || place !== null;
  return html`<section class="card welcome">
    <h2>No sessions yet</h2>
    ${
      Boolean(skipped) &&
      html`<p>Files and records that could not be read: ${count(skipped)}.</p>
        <a class="button primary" ...${link(toPage("health"))}>See what was skipped, and why</a>`
    }
    ${isOwner ? html`<${Ways} place=${place} />` : html`<p class="muted">Nothing that your token may see has been sent to this server.</p>`}
    <p class="muted">This page fills in by itself when the first session arrives.</p>
  </section>`;
}
