/** The API's sentences set commands and paths in backticks. */

import { pieces } from "./format.js";
import { html } from "./html.js";

/** @param {string | null} line */
export const withCode = (line) =>
  pieces(line ?? "").map((piece, index) => (index % 2 === 0 ? piece : html`<code>${piece}</code>`));
