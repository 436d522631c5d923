/** Holds what a view shows to what the command line printed. */

/** @import { Request } from "./commands.js" */
/** @import { Figure } from "./numbers.js" */
/** @import { Entry } from "./records.js" */
/** @import { Cell, Row } from "./scrape.js" */
/** @typedef {Cell & { figures: Figure[] }} Read */

import { isDeepStrictEqual } from "node:util";
import { commandOf } from "./commands.js";
import { describe, SAYS_UNFILTERED, unfiltered } from "./filter.js";
import { figuresIn, isSame, quotable } from "./numbers.js";
import { bestNamed, entriesOf, plain, textsIn } from "./records.js";
import { wrongTallies } from "./tallies.js";

/** @param {unknown} served @param {unknown} printed @param {string} path @returns {string | undefined} */
function firstDifference(served, printed, path) {
  if (isDeepStrictEqual(served, printed)) return undefined;
  if (typeof served === "number" && typeof printed === "number" && isSame(served, printed)) return undefined;
  if (!served || !printed || typeof served !== "object" || typeof printed !== "object") {
    return `${path} is ${JSON.stringify(served)} in the API and ${JSON.stringify(printed)} in the command`;
  }
  if (Array.isArray(served) !== Array.isArray(printed)) return `${path} is a list on one side only`;
  const inner = Object.keys({ ...served, ...printed }).map((key) =>
    firstDifference(Reflect.get(served, key), Reflect.get(printed, key), `${path}.${key}`),
  );
  return inner.find(Boolean);
}

/** Such a route gives some lines of the report, and no command prints those alone. @param {Request} request */
const isExcerpt = ({ route }) => route.startsWith("report/");

/** @param {import("./visit.js").Exchange} exchange */
function disagreement({ served, printed, ...request }) {
  if (printed === null) return [];
  if (typeof printed === "string") return `${describe(request)}: ${printed}`;
  if (isExcerpt(request)) {
    const whole = textsIn(printed).join("\n");
    const lacking = served.rows.filter(({ text }) => !whole.includes(String(text)));
    return lacking.map(({ text }) => `${describe(request)}: the report does not say “${text}”`);
  }
  const difference = firstDifference(served, printed, "answer");
  return difference ? `tracewheel ${commandOf(request)?.join(" ")}: ${difference}` : [];
}

/**
 * Where a field's name begins with the heading, as `failed_calls` does with `Failed`, the cell shows a field that has
 * the heading in its name.
 * @param {Entry} entry @param {Read} cell
 */
function backs({ fields }, { figures, heading }) {
  const headed = fields.filter(([name]) => ` ${name} `.includes(` ${plain(heading)} `));
  const isHeaded = headed.some(([name]) => name.startsWith(plain(heading)));
  const isAmong = (/** @type {Entry["fields"]} */ some) => (/** @type {Figure} */ figure) =>
    some.some(([, value]) => figure.fits(value));
  return figures.every(isAmong(fields)) && (!isHeaded || figures.some(isAmong(headed)));
}

/**
 * The cells of a row that nothing backs. A row that names what it is about, such as a model or a session, must have
 * that object's numbers. A table's row that does not must still have those of one object.
 * @param {Row["kind"]} kind @param {Read[]} cells @param {Entry[][]} answers
 */
function unbacked(kind, cells, answers) {
  const shown = cells.filter(({ figures }) => figures.length > 0);
  const subject = cells.filter(({ figures }) => figures.length === 0).flatMap(({ labels }) => labels);
  const named = (/** @type {string[]} */ labels) => answers.flatMap((entries) => bestNamed(entries, labels));
  const alone = (/** @type {Read} */ cell) => cell.figures.map((figure) => ({ ...cell, figures: [figure] }));
  const all = answers.flat();
  if (shown.length === 0) return [];
  if (kind !== "text" && named([...subject, ...shown.flatMap(({ labels }) => labels)]).length > 0) {
    return (kind === "table" ? shown : shown.flatMap(alone)).filter((cell) => {
      const entries = named([...subject, ...cell.labels]);
      // `Opening context` is the title of a metric, and also that of the origin `opening`.
      const namesakes = named([...subject, ...cell.labels].flatMap((label) => label.match(/^[A-Z][a-z]+(?= [a-z])/) ?? []));
      return !(entries.length > 0 ? [...entries, ...namesakes] : all).some((entry) => backs(entry, cell));
    });
  }
  if (kind !== "table") return shown.flatMap(alone).filter((cell) => !all.some((entry) => backs(entry, cell)));
  const misses = all.map((entry) => shown.filter((cell) => !backs(entry, cell)));
  return misses.reduce((fewest, missed) => (missed.length < fewest.length ? missed : fewest), shown);
}

/** @param {Cell} cell @param {string} quotes @returns {Read} */
function read(cell, quotes) {
  const { point, text } = cell;
  if (point === undefined) return { ...cell, figures: figuresIn(text, quotes) };
  return { ...cell, figures: [{ text: `the point ${point}`, fits: (value) => isSame(value, point) }] };
}

/**
 * @param {import("./visit.js").View} view
 * @param {string[]} keys of the address, which are the filter's
 * @param {(request: Request) => boolean} isExcused from carrying the filter
 * @returns {{ faults: string[], figures: number }}
 */
export function judge(view, keys, isExcused) {
  const lacking = unfiltered(view, keys);
  const sayings = view.rows.filter(({ cells }) => cells.some(({ text }) => SAYS_UNFILTERED.test(text)));
  const isSaid = sayings.length > 0;
  const faults = [
    ...view.exchanges.flatMap(disagreement),
    ...wrongTallies(view),
    ...lacking.flatMap((request) => (isSaid || isExcused(request) ? [] : `${describe(request)}: it lacks the filter`)),
  ];
  const answers = view.exchanges.map((exchange) => {
    const { served, printed } = exchange;
    // A missing command is one fault. Its figures would only repeat that, so they are held to the API's answer.
    const answer = printed === null || typeof printed === "string" || isExcerpt(exchange) ? served : printed;
    const entries = printed === null ? [] : entriesOf(exchange, answer);
    return { answer, entries, isFiltered: !lacking.includes(exchange) };
  });
  const quotes = quotable(answers.flatMap(({ answer }) => textsIn(answer)));
  let figures = 0;
  for (const { place, kind, section, cells } of view.rows) {
    // What is said in a card holds for that card, and what is said outside any holds for the page.
    const mayBeWhole = sayings.some((saying) => [section, ""].includes(saying.section));
    const backing = answers.filter(({ isFiltered }) => isFiltered || mayBeWhole).map(({ entries }) => entries);
    const all = cells.map((cell) => read(cell, quotes));
    figures += all.reduce((sum, cell) => sum + cell.figures.length, 0);
    for (const cell of unbacked(kind, all, backing)) {
      const row = [...new Set([cells[0]?.labels[0], cell.heading, cell.labels[0]].map((text) => text?.trim()))];
      const where = [place, ...row].filter(Boolean).join(" > ").replace(/\s+/g, " ");
      faults.push(`${where}: no command gives ${cell.figures.map(({ text }) => text).join(" with ")} for it`);
    }
  }
  return { faults: [...new Set(faults)], figures };
}
