/**
 * Reads the figures in a text back into the values that they could stand for, as a person would.
 * It shares no code with the pages' formats, so a fault in one of those shows too.
 */

/** @typedef {{ text: string, fits: (value: number) => boolean }} Figure */

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";

/** Numbers that measure nothing. Each entry exempts one phrase, wherever it stands. */
const NO_FIGURES = [
  // Dates and times of day.
  new RegExp(`\\b${MONTH} (?:\\d{4}|\\d\\d?(?:\\s–\\s\\d\\d?\\b)?(?:, \\d{4})?)`, "g"),
  /\b\d{4}-(?:W\d\d|\d\d(?:-\d\d)?)\b|\b\d\d:\d\d(?::\d\d)?/g,
  // The names of statistics.
  /\b95%(?::| interval)|\b95th percentile|excludes 1×|\bpass\^\d+/g,
  // Fixed rules, in the notes that explain them.
  /^Under \d+ sessions, under \d+ observations, over \d+% left out/g,
  /A ratio needs \d+ like sessions|still there after \d+ days/g,
  // Places in a list or a file, and what of a list is folded away.
  /^Lines? \d+(?:, \d+)*/g,
  /\b(?:Turn|Step|Edit) \d+|^\d+–\d+(?= of )|\bShow \d+ more(?: of \d+)?|\band \d+ more/gm,
];

/** What one of a unit is in a field. A time is in milliseconds or minutes. @type {Record<string, number[]>} */
const UNITS = {
  "": [1],
  "×": [1],
  "%": [0.01],
  pt: [0.01],
  K: [1e3],
  M: [1e6],
  B: [1e9],
  kB: [1e3],
  MB: [1e6],
  GB: [1e9],
  ms: [1],
  s: [1000],
  min: [1, 60_000],
};

const TWO_PART_TIME = /\b(\d+)([hm]) (\d+)[ms]\b/g;
const SPACED_UNIT = /(?<=\d)\s(?=(?:pt|[kMG]B|ms|s|min)\b)/g;
const FIGURE = /^([<×+−-]?)(\$?)(\d[\d,]*(?:\.(\d+))?)(\D*)$/;

/** @param {string} text */
const wordsOf = (text) =>
  text
    .replace(SPACED_UNIT, "")
    .split(/[\s–/()[\]{};:"“”`=≈≥≤…]+/)
    .map((word) => word.replace(/[.,!?]+$/, ""))
    .filter(Boolean);

/**
 * Two runs of a query can add the same numbers in another order, which changes a sum's last bits.
 * @param {number} a @param {number} b
 */
export const isSame = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(Math.abs(a), Math.abs(b), 0.001);

/** Half of the last digit, times a little for the error of floating point. */
const HALF = 0.500_001;

/** @param {string} word @returns {Figure | undefined} */
function figureOf(word) {
  const [, sign, dollar, digits, decimals = "", unit = ""] = word.match(FIGURE) ?? [];
  const scales = UNITS[unit];
  if (!digits || !scales) return undefined;
  const size = Number(digits.replaceAll(",", ""));
  const shown = sign === "−" || sign === "-" ? -size : size;
  // A plain or a compact number has three digits before its zeros are dropped, so `3` does not stand for 3.4.
  const isTrimmed = !decimals && !dollar && ["", "K", "M", "B"].includes(unit);
  const slack = HALF * 10 ** -(isTrimmed ? Math.max(0, 3 - digits.length) : decimals.length);
  const isNear = (/** @type {number} */ value) =>
    sign === "<" ? value > 0 && value < shown : Math.abs(value - shown) <= slack;
  // A change is stored as a fraction or as a ratio.
  const offsets = unit === "%" && !decimals ? [0, 1] : [0];
  return { text: word, fits: (value) => scales.some((scale) => offsets.some((by) => isNear((value - by) / scale))) };
}

/** @param {RegExpMatchArray} match @returns {Figure} */
function timeOf([text, larger, unit, smaller]) {
  const step = unit === "h" ? 60_000 : 1000;
  const shown = (60 * Number(larger) + Number(smaller)) * step;
  return { text, fits: (value) => Math.abs(value - shown) < step };
}

/** The answers' own texts: ids, names, prompts and sentences. @param {Iterable<string>} texts */
export function quotable(texts) {
  const withDigits = [...new Set(texts)].filter((text) => /\d/.test(text));
  return withDigits.map((text) => ` ${wordsOf(text).join(" ").toLowerCase()} `).join("\n");
}

const QUOTED_WORDS = 3;

/**
 * A number is an answer's if it stands there with two of its neighbours, or with all of a shorter sentence. So is a
 * word such as `v1.4.0`. Any other word with a digit is a figure, and one that cannot be read fits nothing.
 * @param {string} text @param {string} quotes from `quotable` @returns {Figure[]}
 */
export function figuresIn(text, quotes) {
  return text.split("\n").flatMap((line) => {
    const rest = NO_FIGURES.reduce((left, pattern) => left.replace(pattern, " "), line).replace(TWO_PART_TIME, " ");
    const all = wordsOf(line.toLowerCase());
    const length = line.trimEnd().endsWith(".") ? Math.min(all.length, QUOTED_WORDS) : QUOTED_WORDS;
    const runs = all.map((_, at) => all.slice(at, at + length)).filter((run) => run.length === length);
    const isQuoted = (/** @type {string} */ word) =>
      runs.some((run) => run.includes(word) && quotes.includes(` ${run.join(" ")} `));
    const figures = wordsOf(rest)
      .filter((word) => /\d/.test(word) && !isQuoted(word.toLowerCase()))
      .flatMap((word) => figureOf(word) ?? (quotes.includes(word.toLowerCase()) ? [] : { text: word, fits: () => false }));
    return [...figures, ...[...line.matchAll(TWO_PART_TIME)].map(timeOf)];
  });
}
