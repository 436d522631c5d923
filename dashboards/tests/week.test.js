/** The first screen, and a finding from its example to its acknowledgement. */

/** @import { Page } from "playwright-core" */
/** @import { Alert, Finding } from "../types/api.js" */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, serve, settled, withPage } from "./harness.js";
import { CORRECTION, LAST_WEEK, LOG, MISMATCH } from "./week-log.js";

const LIMIT = "[[alerts.limits]]\nmetric = 'tool_failure_rate'\nabove = 0.4\nwhere = ['project=shop']\n";
const LAPTOP = { viewport: { width: 1280, height: 800 } };
const QUESTIONS = ["Spend", "Verdict", "Advice", "Trust"];

const browser = await launch();
after(() => browser.close());
const team = await serve(LOG, LIMIT);
after(team.stop);

/** @param {(page: Page) => Promise<void>} act */
const asOwner = (act) => withPage(browser, { ...team.asOwner, ...LAPTOP }, act);
/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });
/** @param {Page} page @param {string} name */
const said = async (page, name) => (await region(page, name).locator(".answer").innerText()).replace(/\s+/g, " ");
/** @param {string[]} words */
const json = async (...words) => JSON.parse(await team.run(...words, "--format=json"));
/** Each finding that has a note, as its id and its state. */
const noted = async () =>
  /** @type {Alert[]} */ ((await json("alerts", "list")).rows).map(({ id, state }) => `${id} ${state}`).sort();

test("the first screen says what the report does under a filter, and only its verdict waits for the scan", () =>
  asOwner(async (page) => {
    /** @type {import("playwright-core").Route[]} */
    const held = [];
    await page.route("**/api/v1/regressions?*", (route) => void held.push(route));
    const boxes = () => Promise.all(QUESTIONS.map((name) => region(page, name).boundingBox()));
    await page.goto("/?project=shop");
    for (const name of ["Spend", "Advice", "Trust"]) await region(page, name).locator(".loaded").waitFor();
    await page.locator(".week-tile .figure").first().waitFor();
    const early = await boxes();
    await held[0]?.continue();
    await settled(page);
    assert.deepEqual(await boxes(), early);
    assert(early.every((box) => box && box.y + box.height <= LAPTOP.viewport.height));
    for (const answer of await page.locator(".answer").all()) {
      assert(await answer.evaluate((one) => one.scrollHeight <= one.clientHeight), await answer.innerText());
    }

    const report = await team.run("report", "--week", LAST_WEEK, "--where", "project=shop");
    const printed = report.replaceAll("`", "").replace(/\s+/g, " ");
    for (const line of await page.locator(".answer :is(.lead, .loaded > p, li > p.strong)").allTextContents()) {
      assert(printed.includes(line.trim()), `${line}\n${report}`);
    }
    // Twelve sessions have nine responses each, of 10,000 tokens in at $3 a million and 1,000 out at $15.
    assert.match(await said(page, "Spend"), /^\$4\.86 at list prices, for 24 prompts in 12 sessions\./);
    assert.match(await said(page, "Verdict"), /^1 thing got worse, and 1 figure went past a limit\./);
    assert.match(await said(page, "Verdict"), /Tool failure rate got worse for claude-sonnet-4-5/);
    assert.match(await said(page, "Advice"), /pnpm/);
    assert.doesNotMatch(await said(page, "Advice"), /; advice/);
    assert.match(await said(page, "Trust"), /^No large gap .* by 1 user in 1 project with shopbot\.$/);
    assert.match(await page.locator(".week-tile", { hasText: "Pushback rate" }).innerText(), /50\.0%/);
    // 78 of 96 calls failed. A tile rounds that exact half as the sentence above it does.
    assert.match(await region(page, "Findings").innerText(), / is 81\.2%, against /);
    assert.match(await page.locator(".week-tile").first().innerText(), /81\.2%\s+Worse/);

    await region(page, "Spend").getByRole("link").click();
    await page.getByRole("link", { name: "Remove the filter on Week" }).waitFor();
    await page.getByText("$4.86").first().waitFor();
    await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Models" }).click();
    assert.equal(new URL(page.url()).search, "?project=shop&page=models");
  }));

test("someone without the key reads the numbers, and is told plainly why there is no advice", () =>
  withPage(browser, { baseURL: team.url, ...LAPTOP }, async (page) => {
    await open(page, "/?project=shop");
    assert.match(await said(page, "Spend"), /^\$4\.86/);
    assert.match(await said(page, "Advice"), /^This needs the owner's key/);
    assert.equal(await page.getByRole("button", { name: /^Acknowledge/ }).count(), 0);
  }));

test("a week in which the filter leaves nothing leads to one that has its work, and a date moves no verdict", () =>
  asOwner(async (page) => {
    await page.goto("/?project=shop&week=2025-W20&until=2025-03-09");
    await region(page, "Spend").getByRole("link", { name: /^See the latest work/ }).click();
    assert.equal(await page.getByRole("combobox", { name: "Week" }).inputValue(), LAST_WEEK);
    await region(page, "Verdict").getByText("1 thing got worse").waitFor();
  }));

test("a new version of the agent is told", () =>
  asOwner(async (page) => {
    await page.goto("/?project=wiki");
    const shown = await region(page, "New models and agents").getByRole("listitem").innerText();
    assert.equal(shown, "A new version of shopbot, 2.0, took 100% of the prompts.");
  }));

test("the offer to pool weeks leads to a window that a test advises", () =>
  asOwner(async (page) => {
    await open(page, "/?project=wiki");
    const offer = region(page, "Verdict").getByRole("link", { name: /^Pool/ });
    const [, weeks] = (await offer.innerText()).split(" ");
    const scan = await json("regressions", "--where", "project=wiki");
    assert(JSON.stringify(scan.rows).includes(`Try a window of ${weeks} weeks.`), weeks);
    const asked = page.waitForRequest((request) => request.url().includes(`window=${weeks}&`));
    await offer.click();
    await asked;
    assert.equal(await page.getByLabel("Window").inputValue(), weeks);
  }));

test("an example opens at what its metric counts, and not at the turn's first failure", () =>
  asOwner(async (page) => {
    /** @type {Finding[]} */
    const findings = (await json("regressions", "--week", LAST_WEEK, "--where", "project=shop")).rows;
    for (const [metric, evidence] of Object.entries({ tool_failure_rate: MISMATCH, pushback_rate: CORRECTION })) {
      const finding = findings.find((row) => row.metric === metric && !row.kind && row.verdict === "regressed");
      await page.goto(`/?page=finding&project=shop&week=${LAST_WEEK}&finding=${finding?.id}`);
      await page.getByText("Only the work with project=shop was tested.").waitFor();
      await page.locator(".examples a").first().click();
      await region(page, "Chosen step").getByText(evidence).waitFor();
    }
  }));

test("an incident, a finding and a limit are acknowledged, accepted and undone, across a restart", async () => {
  const [address, flags] = ["/?project=shop&window=2", ["--window", "2", "--where", "project=shop"]];
  const { rows, summary } = await json("regressions", ...flags);
  const worse = /** @type {Finding[]} */ (rows).filter((row) => row.verdict === "regressed");
  const [incident, limit] = [worse[0]?.incident, summary.limits[0].id];
  assert(worse.length > 1 && worse.every((row) => row.incident === incident) && summary.limits[0].is_broken);
  /** @param {Page} page @param {string} what @param {string} note */
  const begin = async (page, what, note) => {
    await page.getByRole("button", { name: `Acknowledge the ${what}` }).press("Enter");
    await page.keyboard.type(note);
  };

  await asOwner(async (page) => {
    await open(page, address);
    await begin(page, "incident", "The new <b>editor</b>");
    await page.keyboard.press("Enter");
    await region(page, "Findings").getByText("Acknowledged: The new <b>editor</b>").waitFor();
    await settled(page);
    await begin(page, "limit", "Until Friday");
    await page.keyboard.press("Enter");
    await region(page, "Verdict").getByText("Acknowledged", { exact: true }).waitFor();
  });
  assert.deepEqual(await noted(), [...worse.map(({ id }) => id), limit].map((id) => `${id} acknowledged`).sort());

  await team.restart();
  await asOwner(async (page) => {
    await open(page, address);
    await page.getByRole("button", { name: `Undo for the incident ${incident}` }).click();
    await region(page, "Findings").getByRole("button", { name: "Acknowledge the incident" }).waitFor();
    await region(page, "Findings").getByRole("link", { name: "got worse" }).click();
    const id = await page.getByText(/^Finding \w+$/).locator("code").innerText();
    await begin(page, "finding", "We mean it");
    await page.getByLabel("Accept the new level").check();
    await page.getByRole("button", { name: "Acknowledge", exact: true }).click();
    await region(page, "Acknowledged").getByText("Level accepted").waitFor();
    assert.deepEqual(await noted(), [`${id} accepted`, `${limit} acknowledged`].sort());

    await page.getByRole("button", { name: `Undo for the finding ${id}` }).click();
    await page.getByText("From the command line").click();
    const [, ...command] = (await page.getByText(/^tracewheel alerts ack/).innerText()).split(" ");
    await team.run(...command);
    assert.deepEqual(await noted(), [`${id} acknowledged`, `${limit} acknowledged`].sort());
  });
});
