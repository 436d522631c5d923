/** Triage, the eval set, search, replays and runs, each job to its end. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, open, serve, settled, withPage } from "./harness.js";

const TASKS = {
  cart: "Fix the rounding of the cart's total",
  stock: "Add a weekly report on stock levels",
  tax: "Explain why refunds skip every tax rule",
};
const LATER = `${"Then look at the rest. ".repeat(300)}The VAT (20%) is wrong too.`;

/** Three failed trials of one run. In `cart` a file is edited five times, and a sixth edit is denied. */
function log() {
  const edit = (/** @type {number} */ at, status = "ok") => [
    { kind: "model_call", input_tokens: 1000, output_tokens: 50 },
    { kind: "tool_call", tool: "edit_file", arguments: { path: "a.py", old: `rate = ${at}`, new: `rate = ${at + 1}` }, status },
  ];
  const script = { kind: "tool_call", tool: "bash", arguments: { command: "./sum --all" }, exit_code: 3, output: "No." };
  const work = [...[0, 1, 2, 3, 4].flatMap((at) => edit(at)), ...edit(5, "denied"), script];
  const events = Object.entries(TASKS).flatMap(([name, text], day) =>
    [
      { kind: "session", agent: "bot", model: "atlas", project: "shop", cwd: "/shop", run_id: "nightly", case_id: name },
      { kind: "prompt", text },
      ...(name === "cart" ? work : edit(0)),
      ...(name === "tax" ? [{ kind: "steer", text: LATER }] : []),
      { kind: "outcome", passed: false },
    ].map((event, at) => ({ session_id: name, timestamp: Date.UTC(2025, 2, 3 + day, 9, 0, at), ...event })),
  );
  return events.map((event) => `${JSON.stringify(event)}\n`).join("");
}

const browser = await launch();
const team = await serve(log());
after(() => Promise.all([browser.close(), team.stop()]));

/** @param {(page: Page) => Promise<void>} act */
const visit = (act) => withPage(browser, team.asOwner, act);
/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @param {Page} page */
const chosen = (page) => page.locator('div[role="option"][aria-selected="true"]');
/** @param {Page} page */
const labels = (page) => page.locator('.labels [aria-pressed="true"]').allTextContents();
/** @param {Page} page */
const saved = (page) => page.locator('.set-news[aria-busy="false"]').waitFor({ state: "attached" });
const file = () => readFile(team.evalSet, "utf8");
/** @returns {Promise<import("#work").Case[]>} */
const cases = async () => (await file()).split("\n").flatMap((line) => (line ? JSON.parse(line) : []));

test("fast triage loses no label and no addition, to a replay or to a reload", () =>
  visit(async (page) => {
    await open(page, "/?page=cases");
    const prompts = await page.getByRole("listbox").locator("strong").allTextContents();
    // The filter was the last thing clicked, and Enter must not go to it.
    await page.getByRole("button", { name: "Triage" }).click();
    await page.keyboard.type("j2h\n");
    await region(page, "Chosen step").getByText("Wrong tool").waitFor();
    await page.goBack();
    await region(page, "Chosen turn").waitFor();
    assert.equal(await chosen(page).locator("strong").innerText(), prompts[1]);
    assert.deepEqual(await labels(page), ["2Wrong tool", "hHard"]);

    // No addition reaches the server before the reload.
    await settled(page);
    await page.route("**/api/v1/cases", () => {}, { times: 1 });
    await Promise.all([page.waitForRequest("**/api/v1/cases"), page.keyboard.type("aeaukm")]);
    await page.reload();
    await page.getByRole("button", { name: "Redo" }).waitFor();
    await saved(page);
    const kept = async () => (await cases()).map(({ prompt, difficulty }) => [prompt, difficulty]);
    assert.deepEqual(await kept(), [[prompts[1], "medium"]]);
    assert.equal((await cases())[0]?.cause, "wrong_tool");

    await page.getByRole("button", { name: "Redo" }).click();
    await page.getByText("Put back", { exact: true }).waitFor();
    assert.deepEqual((await kept())[1], [prompts[2], "easy"]);
  }));

const LINES = [
  '{ "id": "cart", "prompt": "Round the cart", "check": "make", "mine": 1.50, "verified": "fails_after", ' +
    '"verified_output": "the check exited with 2 on the reference\\nmake: no rule" }\n',
  '{"id":"stock","prompt":"Count the stock","assertions":[{"expect":"must","subject":"run","pattern":"pytest"}]}\n',
];

test("a case is removed, put back as it was, and given a new prompt that outlasts the server", async () => {
  await writeFile(team.evalSet, LINES.join(""));
  await visit(async (page) => {
    await open(page, "/?page=cases&tab=set");
    assert.match(await region(page, "Verification").innerText(), /Fails after[^]*exited with 2[^]*cases verify --case cart/);
    await page.getByRole("button", { name: "Remove" }).click();
    await page.getByText("Removed", { exact: true }).waitFor();
    assert.equal(await file(), LINES[1]);
    await page.getByRole("button", { name: "Undo" }).click();
    await page.getByText("Put back", { exact: true }).waitFor();
    assert.equal(await file(), LINES.join(""));

    await page.getByLabel("Prompt").fill("Count all the stock");
    await page.keyboard.press("Escape");
    await page.keyboard.type("kj");
    await chosen(page).getByText("Unsaved").waitFor();
    await page.getByLabel("Prompt").press("Control+Enter");
    await chosen(page).getByText("Count all the stock").waitFor();
    await page.getByRole("button", { name: "Save", disabled: true }).waitFor();
  });
  await team.restart();
  await visit(async (page) => {
    await page.goto("/?page=cases&tab=set&at=stock");
    assert.equal(await page.getByLabel("Prompt").inputValue(), "Count all the stock");

    await page.getByRole("button", { name: "Export" }).click();
    const entry = page.locator("#export li", { hasText: "Inspect AI" });
    const [download] = await Promise.all([page.waitForEvent("download"), entry.getByRole("link").click()]);
    await team.run(...(await entry.locator("code").innerText()).split(" ").slice(1));
    const written = await readFile(join(team.home, download.suggestedFilename()), "utf8");
    assert.equal(await readFile(await download.path(), "utf8"), written);
  });
});

test("a search shows what matched, and leads to that step", () =>
  visit(async (page) => {
    await page.goto("/?page=sessions");
    await page.getByRole("searchbox").fill("vat (20");
    assert.equal(await page.locator(".session-rows mark").innerText(), "VAT (20");
    await page.getByRole("link", { name: TASKS.tax }).click();
    assert.equal(await region(page, "Chosen step").locator("mark").innerText(), "VAT (20");
    assert.equal(await chosen(page).locator(".is-linked").count(), 1);
  }));

test("an anomaly shows the edits that it counts, and its replay the verdict and the exit code", () =>
  visit(async (page) => {
    await page.goto("/?page=anomalies&kind=repeated_edits");
    await page.getByRole("heading", { name: "edits to this file" }).waitFor();
    assert.match(await region(page, "Chosen anomaly").innerText(), /\(5 edits,[^]*not counted[^]*Denied/);
    assert.equal(await page.locator(".side-by-side .diff").count(), 5);

    await page.getByRole("link", { name: "Edit 3" }).click();
    await region(page, "Chosen step").getByText("Linked").waitFor();
    assert.deepEqual(await page.locator(".diff .added span").allTextContents(), ["rate = 3"]);
    assert.match(await page.locator(".session-head").innerText(), /Trial\s+Failed[^]*6K in, 300 out/);
    await page.keyboard.press("n");
    assert.match(await region(page, "Chosen step").innerText(), /Exit code\s+3/);
  }));

test("a run has the rows of its score, and an unknown one a plain message", async () => {
  await writeFile(team.evalSet, LINES.join(""));
  await visit(async (page) => {
    await open(page, "/?page=runs&run=gone");
    await page.getByText("The store has no run named gone.").waitFor();
    await page.getByRole("link", { name: "nightly" }).click();
    const groups = region(page, "Passes by group");
    assert.match(await groups.getByRole("row", { name: /^Assertions/ }).innerText(), /0 of 1/);
    assert.match(await groups.getByRole("row", { name: /^stock/ }).innerText(), /must run pytest/);
  });
});
