/** Numbers, times and names as the pages print them. Unknown is a dash, and nothing small rounds to zero. */

export const UNKNOWN = "–";

/** @type {Record<string, Intl.NumberFormatOptions>} */
const UNITS = {
  rate: { style: "percent" },
  usd: { style: "currency", currency: "USD" },
  minutes: { style: "unit", unit: "minute" },
  tokens: { notation: "compact" },
};

/** An exact half goes to the even digit, as in the server's sentences. @param {number} value @param {number} digits */
function fixed(value, digits) {
  if (!Number.isInteger(value * 2 ** (digits + 1))) return value.toFixed(digits);
  const places = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString("en", { ...places, roundingMode: "halfEven", useGrouping: false });
}

/** @param {number | null} value @param {string} unit */
export function amount(value, unit) {
  if (value === null) return UNKNOWN;
  if (unit === "usd" && (value === 0 || value >= 0.1)) return value.toLocaleString("en", UNITS.usd);
  if (unit === "usd")
    return value.toLocaleString("en", { ...UNITS.usd, minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
  if (unit === "count" && value >= 100) return count(Math.round(value));
  if (unit !== "rate") return tick(value, unit);
  if (value > 0 && value < 0.00005) return "<0.01%";
  return `${fixed(value * 100, value > 0 && value < 0.00995 ? 2 : 1)}%`;
}

/** A figure that stands with no heading to tell its unit. @param {number | null} value @param {string} unit */
export const quantity = (value, unit) => `${amount(value, unit)}${unit === "tokens" && value !== null ? " tokens" : ""}`;

/** An estimate, rounded as in the server's sentences. @param {number} usd */
export const roughDollars = (usd) => (usd >= 9.995 ? `$${count(Math.round(usd))}` : amount(usd, "usd"));

/** A value without trailing zeros, for an axis. @param {number} value @param {string} unit @returns {string} */
export function tick(value, unit) {
  if (unit === "usd" && value >= 0.1 && value % 1 > 0) return value.toLocaleString("en", UNITS.usd);
  if (unit !== "ms") return value.toLocaleString("en", { ...UNITS[unit], maximumSignificantDigits: 3 });
  if (value >= 120_000) return tick(value / 60_000, "minutes");
  return value >= 1000 ? `${tick(value / 1000, "count")} s` : `${tick(value, "count")} ms`;
}

/** A ratio, as in `1.25×`. @param {number} ratio */
export const times = (ratio) =>
  `${ratio >= 0.1 && ratio < 10 ? ratio.toFixed(2) : ratio.toLocaleString("en", { maximumSignificantDigits: ratio < 1 ? 2 : 3 })}×`;

/** A ratio as a change, as in `+25%`. @param {number} ratio */
export const change = (ratio) =>
  (ratio - 1).toLocaleString("en", { style: "percent", signDisplay: "exceptZero" }).replace("-", "−");

/** @param {{ low: number | null, high: number | null }} estimate @param {string} unit */
export const interval = ({ low, high }, unit) =>
  low === null || high === null ? "unknown" : `${amount(low, unit)} to ${amount(high, unit)}`;

/** @param {number | null} value */
export const count = (value) => value?.toLocaleString("en") ?? UNKNOWN;

/** @param {number} bytes */
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;

/** @param {number} value @param {string} noun */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {import("#api").Estimate} estimate */
export const fraction = ({ numerator, denominator }) => `${count(numerator)} of ${count(denominator)}`;

/** What an estimate rests on. @param {import("#api").Estimate} estimate @param {import("#api").Metric} metric */
export function basis({ numerator, denominator, sessions }, { unit, counts }) {
  if (denominator === null) return plural(sessions, "session");
  const size = (/** @type {number | null} */ value) =>
    counts.endsWith("tokens") ? amount(value, "tokens") : count(value);
  const noun = denominator === 1 ? counts.replace(/(?<=ch)es\b|s\b/, "") : counts;
  return `${unit === "rate" ? `${size(numerator)} of ` : ""}${size(denominator)} ${noun}`;
}

/** `edit_mismatch` as `Edit mismatch`. @param {string} name */
export const words = (name) =>
  name === "mcp" ? "MCP" : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** Text and code spans by turns. With backticks that do not pair up, all of it is text. @param {string} line */
export function pieces(line) {
  const all = line.split("`");
  return line.includes("``") || all.length % 2 === 0 ? [line] : all;
}

let timeZone = "UTC";

/** Times are shown in the zone that the server cuts weeks in. @param {string} zone */
export function setTimezone(zone) {
  try {
    timeZone = new Intl.DateTimeFormat("en", { timeZone: zone }).resolvedOptions().timeZone;
  } catch {
    timeZone = "UTC";
  }
}

/** The date in that zone, as the instant at which the same date begins in UTC. */
export function today() {
  const parts = new Intl.DateTimeFormat("en", { timeZone }).formatToParts();
  const part = (/** @type {string} */ name) => Number(parts.find(({ type }) => type === name)?.value);
  return Date.UTC(part("year"), part("month") - 1, part("day"));
}

/** @param {Intl.DateTimeFormatOptions} options */
function timeFormat(options) {
  /** Made on first use, when the zone is known, and kept, since making one is slow. @type {Intl.DateTimeFormat} */
  let format;
  return (/** @type {string | null} */ time) => {
    const instant = Date.parse(time ?? "");
    format ??= new Intl.DateTimeFormat("en", { ...options, hourCycle: "h23", timeZone });
    return Number.isNaN(instant) ? UNKNOWN : format.format(instant);
  };
}

export const day = timeFormat({ dateStyle: "medium" });
export const moment = timeFormat({ dateStyle: "medium", timeStyle: "short" });
export const clock = timeFormat({ timeStyle: "medium" });
