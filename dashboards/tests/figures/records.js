/** The objects in a command's answer, each with its numbers and the texts that name it. */

/** @typedef {{ names: Set<string>, fields: [name: string, value: number][] }} Entry */

/** `Edit mismatch` names `edit_mismatch`. @param {string} text */
export const plain = (text) => text.trim().toLowerCase().replaceAll("_", " ");

/** @param {unknown} value @returns {[string, unknown][]} */
const partsOf = (value) => (value && typeof value === "object" ? Object.entries(value) : []);

/** @param {unknown} value @returns {string[]} */
export const textsIn = (value) => (typeof value === "string" ? [value] : partsOf(value).flatMap(([, part]) => textsIn(part)));

/** A list's length counts as one of its numbers. @param {unknown} value @param {string} path @returns {Entry["fields"]} */
function fieldsIn(value, path) {
  if (typeof value === "number") return [[plain(path), value]];
  if (Array.isArray(value)) return [[plain(path), value.length], ...value.flatMap((item) => fieldsIn(item, path))];
  return partsOf(value).flatMap(([name, part]) => fieldsIn(part, `${path} ${name}`));
}

/** These say how a thing is measured, and not which thing it is. */
const NO_NAMES = ["unit", "counts", "table", "worse"];

/** @param {unknown} value */
const namesOf = (value) =>
  partsOf(value).flatMap(([key, part]) => (typeof part === "string" && !NO_NAMES.includes(key) ? part : []));

/** An object has the names of those that it lies in. @param {unknown} value @param {string[]} outer @returns {Entry[]} */
function entriesIn(value, outer) {
  const parts = partsOf(value).map(([, part]) => part);
  if (Array.isArray(value)) return parts.flatMap((part) => entriesIn(part, outer));
  if (parts.length === 0) return [];
  const names = [...outer, ...namesOf(value)];
  const own = { names: new Set(names.map(plain)), fields: fieldsIn(value, "") };
  return [own, ...parts.flatMap((part) => entriesIn(part, names))];
}

/**
 * Each is also named by the metric that the answer is of, and by the work that was asked about.
 * @param {import("./commands.js").Request} request @param {import("./commands.js").Answer} answer
 */
export function entriesOf({ options }, { rows, summary, warnings }) {
  const asked = options.flatMap(([name, value]) => (name === "where" ? value.slice(value.indexOf("=") + 1) : []));
  const subject = [...("definition" in summary ? namesOf(summary) : []), ...asked];
  const lengths = { rows: rows.length, warnings: warnings.length };
  return entriesIn([...rows, { ...lengths, ...summary }], subject).filter(({ fields }) => fields.length > 0);
}

/**
 * Those of an answer's objects that some labels name best. One drops out if another has all its names and more,
 * as the row of another model does beside the row of this one.
 * @param {Entry[]} entries @param {string[]} labels
 */
export function bestNamed(entries, labels) {
  const wanted = [...new Set(labels.map(plain))];
  const named = entries.map((entry) => ({ entry, hits: wanted.filter((label) => entry.names.has(label)) }));
  const kinds = [...new Map(named.map(({ hits }) => [hits.join("\n"), hits])).values()];
  const isOutdone = (/** @type {string[]} */ hits) =>
    kinds.some((other) => other.length > hits.length && hits.every((hit) => other.includes(hit)));
  return named.filter(({ hits }) => hits.length > 0 && !isOutdone(hits)).map(({ entry }) => entry);
}
