/** The commands that work on the same set as the server. */

import { html } from "../../lib/html.js";

const DEFAULT_SET = "evalset.jsonl";

/** @param {string} word */
const quoted = (word) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** One click selects all of it. @param {{ path: string, words: string[] }} props */
export function Command({ path, words }) {
  const all = ["tracewheel", "cases", ...words, ...(path === DEFAULT_SET ? [] : ["--set", path])];
  return html`<code class="command">${all.map(quoted).join(" ")}</code>`;
}
