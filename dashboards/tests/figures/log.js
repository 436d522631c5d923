/** A small team whose work fills every page. Its sizes are irregular, so that two figures are seldom equal by chance. */

const DAY_MS = 86_400_000;
const FIRST_MONDAY = Date.UTC(2025, 2, 3, 9);
const WEEKS = 5;
const SESSIONS_A_WEEK = 28;
const MODELS = ["claude-sonnet-4-5", "claude-opus-4-5"];
const PEOPLE = ["mira", "omar", "ines"];
const TASKS = ["Fix the rounding of", "Add a report on"];
const SUBJECTS = ["carts", "taxes", "refunds", "stock", "coupons", "invoices", "parcels"];
const MISMATCH = { status: "failed", error: "String to replace not found in file." };
const MISSING = { status: "failed", error: "bash: pnpm: command not found", exit_code: 127 };
const DONE = { status: "ok", output: "Done." };

/** It leaves out a project and the first days, and keeps the regression. */
export const FILTER = { project: "shop", since: "2025-03-05" };

let seed = 1;
/** The next whole number of a fixed sequence. @param {number} least @param {number} most */
function between(least, most) {
  seed = (seed * 48_271) % 2_147_483_647;
  return least + (seed % (most - least + 1));
}

/** What every edit replaces. */
export const OLD_LINE = "total = round(net)";
/** The new lines of each session of `shop`, and when it began. @type {{ time: number, lines: { path: string, line: string }[] }[]} */
export const WRITTEN = [];

/** @typedef {(kind: string, fields?: object) => number} Emit It gives the event's time. */
/** @typedef {(tool: string, input: object, result?: object) => void} Call */

/** @param {string} id @param {number} day @param {object} about @param {(emit: Emit, call: Call) => void} write */
function session(id, day, about, write) {
  /** @type {object[]} */
  const events = [];
  let [timestamp, context] = [FIRST_MONDAY + day * DAY_MS + between(0, 20_000_000), between(9000, 20_000)];
  /** @type {Emit} */
  const emit = (kind, fields) => {
    events.push({ session_id: id, timestamp: (timestamp += between(900, 9000)), kind, ...fields });
    return timestamp;
  };
  /** @type {Call} */
  const call = (tool, input, result = DONE) => {
    const [cached, output] = [context - between(0, 4000), between(40, 900)];
    emit("model_call", { input_tokens: (context += between(300, 3000)), cache_read_tokens: cached, output_tokens: output });
    emit("tool_call", { tool, arguments: input, duration_ms: between(20, 800), ...result });
  };
  emit("session", { agent: "shopbot", agent_version: "1.4.0", model: MODELS[0], cwd: "/shop", ...about });
  write(emit, call);
  return events;
}

/** In the last week, the first model's edits fail far more often. A program is missing now and then. */
function team() {
  return Array.from({ length: WEEKS * SESSIONS_A_WEEK }, (_, index) => {
    const [week, model] = [Math.floor(index / SESSIONS_A_WEEK), MODELS[index % 2]];
    const about = { model, user_id: PEOPLE[index % 3], project: index % 7 === 3 ? "wiki" : "shop" };
    const failures = between(0, 1) + (week === WEEKS - 1 && model === MODELS[0] ? 5 : 0);
    const subject = SUBJECTS[between(0, SUBJECTS.length - 1)];
    return session(`team-${index}`, 7 * week + between(0, 4), about, (emit, call) => {
      const time = emit("prompt", { text: `${TASKS[index % 4 < 2 ? 0 : 1]} ${subject}` });
      call("grep", { pattern: subject });
      call("read_file", { path: `src/${subject}.py` });
      const lines = SUBJECTS.slice(0, between(6, 7)).flatMap((name, at) => {
        const [path, line] = [`src/${name}.py`, `total_of_${name}_${index} = cents(net_price_of_${subject})`];
        call("edit_file", { path, old: OLD_LINE, new: line }, at < failures ? MISMATCH : DONE);
        return at < failures ? [] : { path, line };
      });
      if (about.project === "shop") WRITTEN.push({ time, lines });
      if (index % 5 === 0) call("bash", { command: "pnpm install" }, MISSING);
      if (index % 3 === 0) emit("prompt", { text: "No, that is wrong. Keep the old name." });
      call("bash", { command: "pytest" }, { ...DONE, exit_code: 0 });
      if (index % 4 === 1) call("bash", { command: "git commit -m Mend" }, { ...DONE, exit_code: 0 });
    });
  }).flat();
}

/** It keeps rewriting one file, and then loops. */
const odd = () =>
  session("odd", 16, { project: "shop", user_id: "mira" }, (emit, call) => {
    emit("prompt", { text: "Fix the discount" });
    SUBJECTS.forEach((name, at) => call("edit_file", { path: "src/discount.py", old: name, new: SUBJECTS[at + 1] ?? "all" }));
    for (let at = 0; at < 4; at++) call("read_file", { path: "src/gone.py" }, { status: "failed", error: "No such file" });
  });

/** Two runs of two trials a case. From `before` to `after`, `taxes` is fixed and `carts` breaks. */
function runs() {
  const passes = { before: ["carts", "refunds"], after: ["refunds", "taxes"] };
  return Object.entries(passes).flatMap(([run, passed], day) =>
    SUBJECTS.slice(0, 3).flatMap((name) =>
      [1, 2].flatMap((trial) => {
        const about = { project: "bench", run_id: run, case_id: name, trial };
        return session(`${run}-${name}-${trial}`, 9 + day, about, (emit, call) => {
          emit("prompt", { text: `Add a report on ${name}` });
          for (const file of SUBJECTS.slice(0, between(1, 7))) call("read_file", { path: `src/${file}.py` });
          emit("outcome", { passed: passed.includes(name) });
        });
      }),
    ),
  );
}

export const LOG = [...team(), ...odd(), ...runs()].map((event) => `${JSON.stringify(event)}\n`).join("");
