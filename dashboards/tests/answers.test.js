/** Spend, the choice of a model, advice and verified cases, on logs whose models have a price. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { after, test } from "node:test";
import { launch, serve, settled, withPage } from "./harness.js";
import { MISSING, PRICED, pricedLog } from "./logs.js";

const browser = await launch();
after(() => browser.close());
const team = await serve(pricedLog());
after(team.stop);

/** @param {string} name @param {string} address @param {(page: Page) => Promise<void>} act */
const at = (name, address, act) =>
  test(name, () =>
    withPage(browser, team.asOwner, async (page) => {
      await page.goto(address);
      await settled(page);
      await act(page);
    }),
  );

/** @param {Page} page @param {string} name */
const region = (page, name) => page.getByRole("region", { name, exact: true });

// In a week, each main model reads 1.32 million tokens and writes 12,000: $4.14 at $3 and $15 a million, and $6.90 at
// $5 and $25. The helper's 240,000 and 2,400 cost $0.252 at $1 and $5.
at("the week's spend leads to the cost of each model's own responses", "/", async (page) => {
  assert.match(await region(page, "Spend").innerText(), /\$11 at list prices, for 24 prompts in 24 sessions/);
  await region(page, "Spend").getByRole("link").click();
  await region(page, "Waste and rework").waitFor();
  await settled(page);
  assert.match(await page.getByRole("group", { name: "Filters" }).innerText(), /Week\s+2025-W11/);
  assert.equal(await region(page, "Spend").locator(".figure").innerText(), "$11.29");
  assert.deepEqual(await region(page, "Spend").locator("td.strong").allInnerTexts(), ["$6.90", "$4.14", "$0.25"]);
  assert.match(await region(page, "Waste and rework").innerText(), /Work never kept\s+unknown/);
});

const SIDES = `/?page=models&from=${PRICED.dear}&to=${PRICED.cheap}`;
at("the decision opens with the sentence of `compare`, and a size shows its typical values", SIDES, async (page) => {
  const sides = [`model=${PRICED.dear}`, `model=${PRICED.cheap}`];
  const { summary } = JSON.parse(await team.run("compare", ...sides, "--format", "json"));
  const shown = await region(page, "Decision").innerText();
  assert.match(shown, /^Switch to B[^]*Cost per task\s+Better/);
  assert(shown.includes(summary.decision.sentence), shown);

  await page.getByText("Every metric, worst first").click();
  await page.getByRole("button", { name: /^Show \d+ more/ }).click();
  // Opus's turns cost $0.5355, $0.5855 and $0.6355. Their geometric mean is $0.584, and their mean would show as $0.59.
  assert.match(await page.getByRole("row", { name: /^Cost per turn/ }).innerText(), /typical\s+Better\s+\$0\.58\s/);
  assert.match(await region(page, "Token ratios").locator("thead").innerText(), /Cost per task\s+mean task/);
});

at("advice is pasted, replayed, adopted, judged, dismissed and reopened", "/?page=advice", async (page) => {
  const block = await page.getByLabel("Markdown").inputValue();
  assert.equal(block.trim(), await team.run("advice", "--format", "markdown"));
  assert.match(block, /&lt;img/);
  assert.equal(await page.locator("[onerror]").count(), 0);

  const row = region(page, "Proposals").getByRole("listitem", { name: "pnpm" });
  await row.getByText("3 examples").click();
  await row.getByRole("link").first().click();
  await region(page, "Chosen step").getByText(MISSING).waitFor();
  await page.goBack();

  await row.getByRole("button", { name: "Adopt" }).click();
  await page.getByLabel("Since").fill("2025-03-10");
  await page.keyboard.press("Enter");
  await region(page, "Adopted").getByText("Gone").waitFor();
  assert.match(await region(page, "Adopted").innerText(), /24 of 24 sessions[^]*\b0 of 24 sessions/);
  assert.equal(await row.count(), 0);
  await region(page, "Adopted").getByRole("button", { name: "Reopen" }).click();

  await row.getByRole("button", { name: "Dismiss" }).click();
  await page.getByLabel("Note").fill("It is in the image now");
  await page.keyboard.press("Enter");
  await region(page, "Dismissed").getByText("It is in the image now").waitFor();
  for (const name of ["Task prompts", "Examples"]) {
    await page.getByRole("link", { name, exact: true }).click();
    await settled(page);
  }
});

test("a dismissal outlasts the server", async () => {
  await team.restart();
  await withPage(browser, team.asOwner, async (page) => {
    await page.goto("/?page=advice");
    await region(page, "Dismissed").getByText("It is in the image now").waitFor();
    assert.equal(await region(page, "Proposals").getByRole("listitem", { name: "pnpm" }).count(), 0);
  });
});

at("a case shows what verifying it found", "/?page=cases", async (page) => {
  const saved = { id: "tax", prompt: "Round the tax", check: "true", verified: "passes_before" };
  await writeFile(team.evalSet, `${JSON.stringify(saved)}\n`);
  await page.goto("/?page=cases&tab=set");
  await page.getByRole("option").getByText("Passes before").waitFor();
  assert.equal(await page.locator(".tile", { hasText: "Verified" }).locator(".figure").innerText(), "0");
  await region(page, "Chosen case").getByText("would pass with no work done").waitFor();
});
