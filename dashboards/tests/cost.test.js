/** Spend, context, adoption and Explore, on work in which one model helps another and some has no tool call. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, serve, settled, withPage } from "./harness.js";

const [LEAD, HELPER, TALKER] = ["claude-opus-4-5", "claude-haiku-4-5", "claude-sonnet-4-5"];
/** It would end a quoted text in SQL, and pass for a parameter. */
const SHOP = "o'brien's $p0 shop";

/** @param {string} id @param {string} day @param {object} about @param {object[]} steps */
const session = (id, day, about, steps) =>
  [{ kind: "session", agent: "shopbot", ...about }, { kind: "prompt", text: "Fix the rounding" }, ...steps].map(
    (step, at) => `${JSON.stringify({ session_id: id, timestamp: Date.parse(day) + 1000 * at, ...step })}\n`,
  );

/** At list prices it costs $0.50 of the lead, $0.30 of the talker and $0.10 of the helper. @param {string} model */
const response = (model) => ({ kind: "model_call", model, input_tokens: 100_000, cache_read_tokens: 0, output_tokens: 0 });

/** @param {string} status */
const call = (status) => ({ kind: "tool_call", tool: "read_file", arguments: { path: `${status}.py` }, status });

const shared = [response(LEAD), call("failed"), response(HELPER), response(LEAD), call("ok"), response(LEAD)];
const log = [
  ...session("first", "2025-03-03", { model: LEAD, project: SHOP, user_id: "mira" }, shared),
  ...session("second", "2025-03-05", { model: LEAD, project: SHOP, user_id: "mira" }, shared),
  ...session("alone", "2025-04-02", { model: HELPER, project: "web", user_id: "mira" }, [response(HELPER), call("ok")]),
  ...session("talk", "2025-04-03", { model: TALKER, project: "chat", user_id: "noor" }, [response(TALKER)]),
];

const browser = await launch();
after(() => browser.close());
const team = await serve(log.join(""));
after(team.stop);

/** @param {string} name @param {Record<string, string>} options @param {(page: Page) => Promise<void>} act */
const at = (name, options, act) =>
  test(name, () =>
    withPage(browser, team.asOwner, async (page) => {
      await open(page, `/?${new URLSearchParams(options)}`);
      await act(page);
    }),
  );

/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });

/** @param {Page} page @param {string} name */
async function follow(page, name) {
  await page.getByRole("link", { name, exact: true }).click();
  await settled(page);
}

/** @param {Page} page @param {string} name @param {string} value */
async function choose(page, name, value) {
  await page.getByRole("combobox", { name: new RegExp(`^${name}`) }).selectOption(value);
  await settled(page);
}

at("a model's dollars are those of its own responses, and a page has one total of input", { page: "cost" }, async (page) => {
  const spend = region(page, "Spend");
  assert.equal(await spend.locator(".figure").innerText(), "$3.60");
  assert.match(await spend.getByRole("row", { name: LEAD }).innerText(), /\$3\.00\s+83\.3%/);
  assert.match(await region(page, "What was kept").innerText(), /tracewheel outcomes git/);

  // The one turn that it led cost $0.10, and the one session that it led read 100K tokens.
  await choose(page, "Model", HELPER);
  assert.equal(await spend.locator(".figure").innerText(), "$0.30");
  assert.equal(await region(page, "Cost per turn").count(), 0);
  await follow(page, "Context");
  assert.deepEqual((await page.locator("main").innerText()).match(/\S+ input\s+tokens/g), ["100K input tokens"]);

  await open(page, "/?page=explore&metric=cost_per_turn_usd&by=model");
  await page.getByRole("columnheader", { name: "Led by" }).waitFor();
  assert.match(await page.getByRole("row", { name: LEAD }).innerText(), /\$1\.60/);
  assert.match(await region(page, "Cost per turn").innerText(), /spend gives what a model's own responses cost/);
});

at("work with no tool call counts in Cost and Adoption", { page: "cost", project: "chat" }, async (page) => {
  assert.equal(await region(page, "Spend").locator(".figure").innerText(), "$0.30");
  await region(page, "Cost per turn").getByRole("img", { name: "by week" }).waitFor();
  await follow(page, "Adoption");
  assert.match(await page.locator(".tile", { hasText: "Active users" }).innerText(), /Active users\s+1\s/);
  await region(page, "Where it is used").getByRole("row", { name: "chat" }).waitFor();
  await region(page, "Waiting for people").waitFor();
});

const BY_DAY = { page: "explore", metric: "tool_failure_rate", by: "day" };

at("days and months are drawn, and the SQL gives the chart's rows", BY_DAY, async (page) => {
  assert.match(await page.getByRole("img", { name: "by day" }).innerText(), /Mar 3/);
  await choose(page, "By", "month");
  assert.match(await page.getByRole("img", { name: "by month" }).innerText(), /Mar 2025[^]*Apr 2025/);

  await choose(page, "Project", SHOP);
  const query = await region(page, "SQL").locator("pre").innerText();
  assert.equal(query, await team.run("metric", BY_DAY.metric, "--by=month", `--where=project=${SHOP}`, "--sql"));
  const { rows } = JSON.parse(await team.run("sql", query, "--format=json"));
  assert.deepEqual(rows, [{ month: "2025-03", value: 0.5, numerator: 2, denominator: 4 }]);

  await follow(page, "Open in the console");
  await page.getByRole("button", { name: "Run" }).click();
  await region(page, "Result").getByRole("table").waitFor();
  assert.deepEqual(await region(page, "Result").getByRole("cell").allInnerTexts(), ["2025-03", "0.5", "2", "4"]);
});

const LINKED = "select session_id from sessions where project = 'chat'";

at("Back finds the console's query, typed or run", { page: "explore", view: "sql", sql: LINKED }, async (page) => {
  const [editor, result] = [page.getByRole("textbox", { name: "SQL" }), region(page, "Result")];
  assert.equal(await result.count(), 0, "a link ran its query");
  await editor.press("Control+Enter");
  await result.getByRole("link").waitFor();
  await editor.fill("select 'second' as run");
  await editor.press("Control+Enter");
  await result.getByText("second").waitFor();

  await page.goBack();
  await result.getByRole("link").waitFor();
  assert.equal(await editor.inputValue(), LINKED);

  await editor.fill(`${LINKED} limit 1`);
  await result.getByRole("link").click();
  await editor.waitFor({ state: "detached" });
  await page.goBack();
  await result.getByRole("link").waitFor();
  assert.equal(await editor.inputValue(), `${LINKED} limit 1`);
});
