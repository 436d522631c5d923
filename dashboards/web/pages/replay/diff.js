/** @import { Change, Line } from "./edits.js" */

import { useContext, useState } from "/vendor/preact/hooks.js";
import { count, plural } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { marked, Sought } from "./found.js";

const FIRST_LINES = 200;
const CLASSES = { " ": "kept", "+": "added", "-": "removed", "@": "hunk" };

/** The name stands out from its folders. @param {{ path: string, cwd?: string | null }} props */
export function FilePath({ path, cwd }) {
  const short = shortPath(path, cwd);
  const start = short.lastIndexOf("/") + 1;
  return html`<code title=${path}><span class="muted">${short.slice(0, start)}</span>${short.slice(start)}</code>`;
}

/** @param {string} path @param {string | null} [cwd] */
export const shortPath = (path, cwd) => (cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path);

/**
 * @param {object} props
 * @param {Change} props.change
 * @param {import("preact").ComponentChildren} props.children the heading
 * @param {Set<string>} [props.own] lines that the agent wrote earlier, trimmed; their removal is marked
 */
export function Diff({ change: { lines }, children, own }) {
  const [isWhole, setWhole] = useState(false);
  const sought = useContext(Sought);
  const total = (/** @type {string} */ sign) => count(lines.filter((line) => line.sign === sign).length);
  const row = (/** @type {Line} */ { sign, text }) =>
    html`<div class="${CLASSES[sign]} ${sign === "-" && own?.has(text.trim()) ? "own" : ""}">
      <i>${sign === "@" ? "⋯" : sign}</i><span>${marked(text, sought)}</span>
    </div>`;
  return html`<figure class="diff">
    <figcaption>
      <div>${children}</div>
      ${lines.length > 0 && html`<span class="number"><ins>+${total("+")}</ins> <del>−${total("-")}</del></span>`}
    </figcaption>
    ${
      lines.length > 0
        ? html`<div class="diff-lines">${(isWhole ? lines : lines.slice(0, FIRST_LINES)).map(row)}</div>`
        : html`<p class="muted">The log does not show the lines.</p>`
    }
    ${
      !isWhole &&
      lines.length > FIRST_LINES &&
      html`<button class="text-button" onClick=${() => setWhole(true)}>
        Show ${plural(lines.length - FIRST_LINES, "more line")}
      </button>`
    }
  </figure>`;
}
