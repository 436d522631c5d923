/** The block that `tracewheel advice --format markdown` prints. A browser test holds the two to each other. */

/** @import { Advice } from "../../../types/advice.js" */

import { pieces, plural } from "../../lib/format.js";

const SECTIONS = { instructions: "Instructions to add", allow_list: "Allow-list entries", team: "For the team" };

/** @param {Advice} row */
export const evidence = (row) => `${plural(row.count, "time")} in ${plural(row.sessions, "session")}`;

/** @param {string} text */
const oneLine = (text) =>
  text
    .replaceAll("\r", "")
    .replace(/[\t\n]/g, " ")
    .replace(/\p{Cc}/gu, "\uFFFD");

/** An underscore within a word is no markup. @param {string} text */
const escaped = (text) =>
  oneLine(text)
    .replace(/[\\`*[\]|&~#]|(?<![\p{Alpha}\p{N}])_|_(?![\p{Alpha}\p{N}])/gu, "\\$&")
    .replaceAll("<", "&lt;");

/** Code spans stay, and all else is text. In an instructions file, `@path` would pull a file in. @param {Advice} row */
function bullet(row) {
  const line = pieces(row.proposal).map((piece, index) =>
    index % 2 === 0 ? escaped(piece).replaceAll("@", "\\@") : `\`${oneLine(piece)}\``,
  );
  return `- ${line.join("")} <!-- ${row.id}: ${evidence(row)} -->\n`;
}

/** @param {Advice[]} rows */
export function markdown(rows) {
  const projects = [...new Set(rows.map((row) => row.project ?? ""))].sort();
  const sections = (/** @type {string} */ project) =>
    Object.entries(SECTIONS).flatMap(([target, heading]) => {
      const own = rows.filter((row) => (row.project ?? "") === project && row.target === target);
      return own.length > 0 ? `## ${heading}${project && `: ${escaped(project)}`}\n\n${own.map(bullet).join("")}` : [];
    });
  return projects.flatMap(sections).join("\n");
}
