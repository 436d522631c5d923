/** What surrounds every page: the navigation, the filter bar, and the store's state as it changes. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, open, serve, settled, withPage } from "./harness.js";
import { sparseLog } from "./logs.js";

const browser = await launch();
after(() => browser.close());
// The first test fills this store, and the others read it.
const team = await serve("");
after(team.stop);

/** @param {string} name @param {(page: Page) => Promise<void>} act */
const onTeam = (name, act, options = {}) => test(name, () => withPage(browser, { ...team.asOwner, ...options }, act));

/** @param {string} file @param {string} text */
async function ingest(file, text) {
  await writeFile(join(team.home, file), text);
  await team.run("ingest", file);
}

/** @param {Page} page @param {"Pages" | "Views"} among @param {string} name */
const navigation = (page, among, name) => page.getByRole("navigation", { name: among }).getByRole("link", { name });

/** @param {Page} page */
const filters = (page) => page.getByRole("group", { name: "Filters" });

/** @param {Page} page */
const prompts = (page) => page.locator('.session-rows a[href*="page=replay"]');

onTeam("an empty store shows each skip and then its first sessions, with no reload", async (page) => {
  await open(page, "/");
  assert.match(await page.locator("main").innerText(), /No sessions yet[^]*tracewheel ingest/);
  await page.evaluate("window.isFirstLoad = true");

  await assert.rejects(ingest("<b>notes.jsonl", "Buy milk\n"), /found no log/);
  await page.getByRole("link", { name: "See what was skipped" }).click();
  await page.getByRole("heading", { name: "Every file was skipped" }).waitFor();
  const skips = page.getByRole("region", { name: "Skipped input" }).locator("tbody tr");
  assert.match(await skips.innerText(), /<b>notes\.jsonl\s+Not a log/);

  const lines = sparseLog().split("\n");
  await ingest("events.jsonl", lines.toSpliced(2, 0, "{broken").toSpliced(6, 0, "{broken").join("\n"));
  await page.getByRole("heading", { name: "Some of the logs could not be read" }).waitFor();
  await skips.getByText("Lines 3, 7").waitFor();
  assert.match(await skips.first().innerText(), /events\.jsonl\s+Lines 3, 7\s+Broken[^]*\s2$/);
  assert.match(await page.locator(".tiles").innerText(), /Sessions\s+4\s[^]*Skipped\s+3\s/);
  assert.equal(await page.evaluate("window.isFirstLoad"), true);
});

test("after a restart the skips are counted for anyone, and named only with the key", async () => {
  await team.restart();
  await withPage(browser, { baseURL: team.url }, async (page) => {
    await open(page, "/?page=health&project=shop");
    const shown = await page.locator("main").innerText();
    assert.match(shown, /The filters do not apply here[^]*Skipped\s+3\s[^]*This needs the owner's key/);
    assert.doesNotMatch(shown, /\.jsonl/);
  });
});

test("Data health is green only in a week in which the first page finds no gap", async (context) => {
  // The store's logs begin on a Wednesday, and go on past the end of the week after it.
  const events = ["2026-03-04", "2026-03-10", "2026-03-17"].map((day) => {
    const common = { session_id: day, agent: "bot", model: "claude-sonnet-4-5", timestamp: `${day}T12:00:00Z` };
    const own = [
      { kind: "prompt", text: "Fix the total." },
      { kind: "model_call", input_tokens: 900, cache_read_tokens: 0, output_tokens: 50 },
    ];
    return own.map((event) => `${JSON.stringify({ ...common, ...event })}\n`).join("");
  });
  const late = await serve(events.join(""));
  context.after(late.stop);
  await withPage(browser, late.asOwner, async (page) => {
    const verdict = page.locator(".verdict");
    await open(page, "/?week=2026-W10");
    assert.equal(await page.getByRole("region", { name: "Trust" }).locator(".lead").innerText(), "The logs have gaps.");
    await page.getByRole("link", { name: "See what was read" }).click();
    await verdict.getByText("The store has nothing from before Wednesday 4 March.").waitFor();
    assert.equal(await verdict.getAttribute("data-tone"), "warn");

    await open(page, "/?page=health&week=2026-W11");
    assert.match(await verdict.innerText(), /was read whole[^]*No large gap shows in the logs/);
    assert.equal(await verdict.getAttribute("data-tone"), "good");
  });
});

onTeam("work with no tool call can be chosen, and a prompt with no answer makes no model", async (page) => {
  await open(page, "/?page=adoption");
  const choices = (/** @type {string} */ name) => filters(page).getByLabel(name).locator("option").allTextContents();
  assert.deepEqual(await choices("Project"), ["All", "chat", "idle", "shop"]);
  assert.deepEqual(await choices("Model"), ["All", "acme-large", "acme-talk"]);
  assert.deepEqual(await choices("Agent"), ["All", "chatbot", "shopbot"]);

  await filters(page).getByLabel("Project").selectOption("chat");
  await settled(page);
  assert.equal(await page.locator(".tile", { hasText: "Active users" }).locator(".figure").innerText(), "1");
  await navigation(page, "Pages", "Sessions").click();
  await filters(page).getByLabel("Project").selectOption("idle");
  await prompts(page).getByText("Hello").waitFor();
  assert.doesNotMatch(await page.locator("main").innerText(), /unknown model/i);

  await open(page, "/");
  const lines = page.getByRole("group", { name: "Lines drawn" }).getByRole("button");
  assert.deepEqual(await lines.allTextContents(), ["acme-large", "acme-talk"]);
});

onTeam("a week that a link led to can be read and cleared, and stays behind", async (page) => {
  const address = "/?page=sessions&project=shop&since=2025-03-01&weeks=2025-W11";
  await open(page, address);
  assert.match(await filters(page).innerText(), /Week\s+2025-W11/);
  assert.equal(await prompts(page).count(), 1);
  await page.getByRole("link", { name: "Remove the filter on Week" }).click();
  await prompts(page).nth(1).waitFor();
  assert.equal(await page.getByLabel("From", { exact: true }).inputValue(), "2025-03-01");

  await page.goBack();
  await navigation(page, "Views", "Anomalies").click();
  assert.equal(new URL(page.url()).search, "?project=shop&since=2025-03-01&page=anomalies");

  await open(page, "/?page=sessions&until=2025-W10");
  assert.match(await filters(page).innerText(), /Until\s+2025-W10/);
  assert.equal(await prompts(page).count(), 1);
});

onTeam("the keyboard skips the navigation, keeps its place on a tab, and opens a page by its key", async (page) => {
  const focused = page.locator(":focus");
  await open(page, "/?page=sessions");
  await page.keyboard.press("Tab");
  assert.equal(await focused.innerText(), "Skip to the content");
  assert(((await focused.boundingBox())?.y ?? -1) >= 0);
  for (const key of ["Enter", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await navigation(page, "Views", "Anomalies").and(page.locator("[aria-current]")).waitFor();
  await settled(page);
  assert.equal(await focused.innerText(), "Anomalies");
  assert.equal(await focused.evaluate((link) => getComputedStyle(link).outlineStyle), "solid");
  for (const key of ["g", "h"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: "Data", exact: true }).and(focused).waitFor();
});

onTeam(
  "on a phone the filters that are set show, and the others unfold",
  async (page) => {
    await open(page, "/?page=sessions&project=shop");
    const visible = (/** @type {string} */ name) => filters(page).getByLabel(name).isVisible();
    assert.deepEqual([await visible("Project"), await visible("User")], [true, false]);
    await filters(page).getByRole("button", { name: "Filters" }).click();
    await filters(page).getByLabel("User").selectOption("omar");
    await page.getByText("No sessions match").waitFor();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  },
  { viewport: { width: 390, height: 850 } },
);

onTeam("any other page tells of new data, and moves no figure until it is asked to", async (page) => {
  await page.clock.install();
  await open(page, "/?page=sessions");
  await ingest("more.jsonl", JSON.stringify({ session_id: "more", timestamp: "2025-03-20T09:00:00Z", kind: "prompt", text: "More" }));
  await page.clock.fastForward("01:00");
  await page.getByText("The data has changed").waitFor();
  assert.equal(await prompts(page).count(), 4);
  await page.getByRole("button", { name: "Refresh" }).click();
  await prompts(page).getByText("More").waitFor();
});
