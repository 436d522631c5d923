/** The command that a user would type to get what a request of the API gets. */

/** @typedef {{ rows: Record<string, unknown>[], summary: Record<string, unknown>, warnings: string[] }} Answer */
/** @typedef {Answer | string | null} Printed A text says why there is no answer, and null that none is needed. */
/** @typedef {{ route: string, options: [string, string][] }} Request A POST's fields are its options. */

/**
 * Each route's command. `{name}` is a part of the path or an option, and every other option becomes the flag of its name.
 * `--limit` marks a command that cuts its list short.
 * A route with null gives names and texts only, so its numbers back no figure. One that is not here fails the test.
 */
const COMMANDS = Object.entries({
  activity: null,
  advice: "advice --limit",
  "advice/examples": "advice examples",
  "advice/prompts": "advice prompts",
  alerts: "alerts list",
  anomalies: "anomalies --limit",
  cases: "cases list --limit",
  "cases/set": "cases show",
  "cases/status": "cases status",
  compare: "compare {from} {to}",
  context: "context",
  metrics: "metric",
  "metrics/{name}": "metric {name}",
  "metrics/{name}/sql": "metric {name} --sql",
  "metrics/{name}/worst": null,
  network: "network",
  ratios: "ratios",
  regressions: "regressions",
  report: "report",
  "report/{part}": "report",
  runs: "runs list",
  "runs/diff": "runs diff {a} {b}",
  "runs/grid": "runs grid",
  "runs/{run}/quadrants": "runs quadrants {run}",
  "runs/{run}/score": "runs score {run}",
  sessions: "sessions {q} --limit",
  "sessions/{id}": "show {id}",
  spend: "spend",
  sql: "sql {query}",
  store: "store status",
});

/** A route's pattern as a regular expression, with a group for each of its names. @param {string} pattern */
export const matcher = (pattern) => new RegExp(`^${pattern.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);

/** @param {Request} request @param {string} name */
const number = ({ options }, name) => Number(options.findLast(([key]) => key === name)?.[1] ?? NaN);

/** @param {Request} request @returns {string[] | null | undefined} */
export function commandOf(request) {
  const [pattern, command] = COMMANDS.find(([one]) => matcher(one).test(request.route)) ?? [];
  if (!pattern || !command) return command === null ? null : undefined;
  const inPath = Object.entries(request.route.match(matcher(pattern))?.groups ?? {});
  const given = [...inPath.map(([name, value]) => [name, decodeURIComponent(value)]), ...request.options];
  const reach = number(request, "limit") + (number(request, "offset") || 0);
  const words = command.split(" ").flatMap((word) => {
    if (word === "--limit") return reach >= 0 ? `--limit=${reach}` : [];
    return word.startsWith("{") ? given.flatMap(([name, value = ""]) => (word === `{${name}}` ? value : [])) : word;
  });
  const flags = request.options
    .filter(([name, value]) => !["offset", "limit"].includes(name) && !command.includes(`{${name}}`) && value !== "false")
    .map(([name, value]) => (value === "true" ? `--${name}` : `--${name}=${value}`));
  return [...words, ...flags];
}

/**
 * The part of a command's answer that a request's `offset` and `limit` ask for.
 * @param {Request} request @param {Answer} answer
 */
function paged(request, answer) {
  const [offset, limit] = [number(request, "offset"), number(request, "limit")];
  if (Number.isNaN(offset) && Number.isNaN(limit)) return answer;
  const rows = answer.rows.slice(offset || 0).slice(0, Number.isNaN(limit) ? undefined : limit);
  return { ...answer, rows, summary: { total_rows: answer.rows.length, ...answer.summary } };
}

/**
 * Runs each distinct command once, and one at a time, since the server and the browser need a core too.
 * @param {(...words: string[]) => Promise<string>} run
 */
export function commandLine(run) {
  /** @type {Map<string, Promise<Answer | string>>} */
  const known = new Map();
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** @param {Request} request @returns {Promise<Printed>} */
  return async (request) => {
    const words = commandOf(request);
    if (!words) return words === null ? null : "no command is listed for this route";
    const key = JSON.stringify(words);
    let answer = known.get(key);
    if (!answer) {
      last = answer = last.then(() => run(...words, "--format=json")).then(JSON.parse, (error) => String(error.message));
      known.set(key, answer);
    }
    const whole = await answer;
    return typeof whole === "string" ? whole : paged(request, whole);
  };
}
