/** The smallest logs that give every page something to show, in the own-agent event format. */

const DAY_MS = 86_400_000;
const FIRST_MONDAY = Date.UTC(2025, 2, 3, 9);
const WEEKS = 5;
const SESSIONS_A_WEEK = 16;
const CALLS = 12;

/** Each sets `ran` if a page parses it as markup. The image also fails to load, which the console reports. */
const markup = (/** @type {string} */ name) => `<img src=x onerror="window.ran='${name}'">`;
export const MARKUP = { prompt: `Mend ${markup("prompt")}`, path: `src/${markup("path")}.py`, model: markup("model") };
export const FAILURE = "String to replace not found in file.";
export const MISSING = "bash: pnpm: command not found";
export const LONG = { id: "long", calls: 5000 };

/** @typedef {(kind: string, fields?: object) => void} Emit */

/** @param {string} id @param {number} day @param {object} about @param {(emit: Emit) => void} write */
function session(id, day, about, write) {
  /** @type {object[]} */
  const events = [];
  /** @type {Emit} */
  const emit = (kind, fields) => {
    const timestamp = FIRST_MONDAY + day * DAY_MS + events.length * 1000;
    events.push({ session_id: id, timestamp, kind, ...fields });
  };
  emit("session", { agent: "shopbot", model: "acme-large", user_id: "mira", project: "shop", cwd: "/shop", ...about });
  write(emit);
  return events;
}

/** @param {Emit} emit @param {string} tool @param {object} input @param {boolean} [fails] */
function call(emit, tool, input, fails) {
  emit("model_call", { input_tokens: 1000, output_tokens: 50 });
  const result = fails
    ? { status: "failed", error: FAILURE, error_class: "edit_mismatch" }
    : { status: "ok", output: "Done." };
  emit("tool_call", { tool, arguments: input, duration_ms: 40, ...result });
}

/** One or two edits of a session fail, and in the last week five or six. The first failure is always the third call. */
function team() {
  return Array.from({ length: WEEKS * SESSIONS_A_WEEK }, (_, index) => {
    const week = Math.floor(index / SESSIONS_A_WEEK);
    const failures = (week === WEEKS - 1 ? 5 : 1) + (index % 2);
    return session(`team-${index}`, 7 * week + (index % 7), {}, (emit) => {
      emit("prompt", { text: `Fix the rounding of order ${index}` });
      for (let at = 0; at < CALLS; at++) {
        const edit = { path: `src/part${at}.py`, old: "total = round(net)", new: "total = round(net, 2)" };
        call(emit, "edit_file", edit, at >= 2 && at < 2 + failures);
      }
    });
  }).flat();
}

/** It keeps rewriting one file, and is a trial too, so that its texts reach the anomalies, the cases and the runs. */
function hostile() {
  const about = { model: MARKUP.model, project: "markup", run_id: "odd", case_id: MARKUP.prompt };
  return session("markup", 8, about, (emit) => {
    emit("prompt", { text: MARKUP.prompt });
    for (let at = 0; at < 6; at++) {
      call(emit, "edit_file", { path: MARKUP.path, old: `attempt = ${at}`, new: `attempt = ${at + 1}` });
    }
    emit("outcome", { passed: false });
  });
}

/** From `before` to `after`, `tax` is fixed and `cart` breaks. */
function runs() {
  const passes = { before: ["cart", "stock"], after: ["stock", "tax"] };
  return Object.entries(passes).flatMap(([run, passed], day) =>
    ["cart", "stock", "tax"].flatMap((name, size) =>
      session(`${run}-${name}`, 9 + day, { project: "bench", run_id: run, case_id: name }, (emit) => {
        emit("prompt", { text: `Add a report on ${name}` });
        for (let at = 0; at <= size + day; at++) call(emit, "read_file", { path: `src/${name}${at}.py` });
        emit("outcome", { passed: passed.includes(name) });
      }),
    ),
  );
}

/** @param {object[]} events */
const lines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

export const teamLog = () => lines([...team(), ...hostile(), ...runs()]);

/**
 * In the weeks 2025-W10 and W11, `shop` has a session with a call. In W12, `chat` has one that only talks, and `idle` a
 * prompt that nothing answers.
 */
export function sparseLog() {
  const shop = [0, 1].flatMap((week) =>
    session(`shop-${week}`, 7 * week, {}, (emit) => {
      emit("prompt", { text: `Fix the rounding of order ${week}` });
      call(emit, "read_file", { path: "src/order.py" });
    }),
  );
  const chat = session("chat", 14, { project: "chat", user_id: "omar", agent: "chatbot", model: "acme-talk" }, (emit) => {
    emit("prompt", { text: "Explain the rounding" });
    emit("model_call", { input_tokens: 1000, output_tokens: 50 });
  });
  const idle = session("idle", 15, { project: "idle", model: undefined }, (emit) => emit("prompt", { text: "Hello" }));
  return lines([...shop, ...chat, ...idle]);
}

export const PRICED = { cheap: "claude-sonnet-4-5", dear: "claude-opus-4-5", helper: "claude-haiku-4-5" };

/**
 * Two weeks, in each of which two models have 12 sessions that are alike but for their price. A third model helps in all.
 * In the first week a program is missing.
 */
export function pricedLog() {
  const project = `web_shop _new_ [eu] ${markup("project")}`;
  const sessions = Array.from({ length: 48 }, (_, index) => {
    const [week, model] = [Math.floor(index / 24), index % 2 === 0 ? PRICED.cheap : PRICED.dear];
    return session(`priced-${index}`, 7 * week + (index % 5), { model, project }, (emit) => {
      emit("prompt", { text: `Fix the rounding of order ${index}` });
      const response = { model, input_tokens: 50_000 + 5000 * (index % 3), output_tokens: 500 };
      emit("model_call", { model: PRICED.helper, input_tokens: 10_000, output_tokens: 100 });
      emit("model_call", response);
      const result = week === 0 ? { status: "failed", error: MISSING } : { status: "ok", output: "Done." };
      emit("tool_call", { tool: "bash", arguments: { command: "pnpm install" }, ...result });
      emit("model_call", response);
    });
  });
  return lines(sessions.flat());
}

/** Only its last call fails. It starts with a sub-agent of two calls. */
export function longLog() {
  const main = session(LONG.id, 0, {}, (emit) => {
    emit("prompt", { text: "Read everything" });
    emit("tool_call", { id: "spawn", tool: "task", arguments: { description: "Look around" }, status: "ok" });
    for (let at = 2; at <= LONG.calls; at++) call(emit, "read_file", { path: `src/file${at}.py` }, at === LONG.calls);
  });
  const helper = session("helper", 2500 / DAY_MS, { parent_session_id: LONG.id, parent_call_id: "spawn" }, (emit) => {
    emit("prompt", { text: "Look around" });
    for (const name of ["inner1", "inner2"]) call(emit, "read_file", { path: `${name}.py` });
  });
  return lines([...main, ...helper]);
}
