/** How a replay reads edits and orders steps. These need no browser. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { changesOf } from "../web/pages/replay/edits.js";
import { landing } from "../web/pages/replay/landing.js";
import { outline, wordsOf } from "../web/pages/replay/outline.js";

/** @param {Partial<import("#work").Step>} fields */
const step = (fields) =>
  /** @type {import("#work").Step} */ ({
    step: "call",
    depth: 0,
    session_id: "main",
    turn_id: "t1",
    target: "a.py",
    ...fields,
  });

/** Each changed file's path, then its lines. @param {string | object} input */
function diff(input) {
  const changes = changesOf(step({ kind: "edit", text: typeof input === "string" ? input : JSON.stringify(input) }));
  return changes.map(({ path, lines }) => [path, ...lines.map(({ sign, text }) => sign + text)]);
}

test("a replacement keeps the lines that both sides share", () => {
  assert.deepEqual(diff({ old_string: "a\nb\nc\n", new_string: "a\nx\nc\nd" }), [
    ["a.py", " a", "-b", "+x", " c", "+d"],
  ]);
  assert.deepEqual(
    diff({
      edits: [
        { old: "a", new: "" },
        { old: "", new: "b" },
      ],
    }),
    [["a.py", "-a", "@", "+b"]],
  );
  assert.deepEqual(diff({ content: "new\n" }), [["a.py", "+new"]]);
});

test("a patch is parted by file, in either form and wherever the arguments hold it", () => {
  const patch = "*** Begin Patch\n*** Update File: x\n@@\n-a\n+b\n*** Add File: y\n+c\n*** End Patch\n";
  for (const input of [patch, { input: patch }, { command: ["apply_patch", patch] }]) {
    assert.deepEqual(diff(input), [
      ["x", "-a", "+b"],
      ["y", "+c"],
    ]);
  }
  assert.deepEqual(diff("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"), [["x", "-a", "+b"]]);
});

test("arguments that do not show the lines give no diff", () => {
  assert.deepEqual(diff({ command: "sed -i s/a/b/ a.py" }), []);
  assert.deepEqual(diff('{"old_string": "cut sho'), []);
});

test("sub-agents that ran at once are each kept together", () => {
  const steps = ["main", "a", "b", "a", "b", "main"].map((id) =>
    step({ session_id: id, depth: id === "main" ? 0 : 1 }),
  );
  const shown = outline(steps).map((entry) => `${entry.step.session_id} ${entry.inside}`);
  assert.deepEqual(shown, ["main 0", "a 1", "a 0", "b 1", "b 0", "main 0"]);
});

test("only a turn's first prompt opens it, and is quoted without a tool's preamble", () => {
  const entries = outline([
    step({ step: "prompt", turn_id: null, text: "/clear" }),
    step({ step: "prompt", text: "<tool_notes>Be brief.</tool_notes> Fix it", own_words: "Fix it" }),
    step({ step: "prompt", text: "/context" }),
    step({ step: "prompt", turn_id: "t2", text: "<system>See a.md</system>", own_words: "" }),
  ]);
  assert.deepEqual(
    entries.map((entry) => [entry.opensTurn, entry.turn, wordsOf(entry.step)]),
    [
      [false, null, "/clear"],
      [true, 1, "Fix it"],
      [false, 1, "/context"],
      [true, 2, "<system>See a.md</system>"],
    ],
  );
});

test("a link opens at what it names, and at a failure only if it names nothing", () => {
  const entries = outline([
    step({ status: "failed" }),
    step({ turn_id: "t2", step: "prompt", seq: 7 }),
    step({ turn_id: "t2", call_id: "c", status: "ok", marks: ["redundant"] }),
    step({ turn_id: "t2", call_id: "d", status: "failed" }),
    step({ turn_id: "t2", status: "failed", tool: "grep" }),
  ]);
  const expected = {
    "": [0, []],
    "call=c": [2, [2]],
    "call=d&call=c&step=4": [4, [2, 3]],
    "seq=7": [1, [1]],
    "turn=t2": [1, []],
    "turn=t2&step=trouble": [3, []],
    "turn=t2&metric=cost_per_turn_usd": [1, []],
    "turn=t2&metric=tool_failure_rate": [3, [3, 4]],
    "metric=redundant_call_share": [2, [2]],
    "where=tool=grep": [4, []],
  };
  const land = (/** @type {string} */ query) => landing(entries, "main", new URLSearchParams(query));
  for (const [query, places] of Object.entries(expected)) {
    const { opening, linked, isMissing } = land(query);
    assert.deepEqual([opening?.index, linked.map(({ index }) => index), isMissing], [...places, false], query);
  }
  assert(land("turn=gone").isMissing && land("turn=t2&call=gone").isMissing);
});
