/** The pages of a server without tokens, with the owner's key and without it. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { everyView, launch, PATIENCE_MS, serve, settled, withPage } from "./harness.js";
import { teamLog } from "./logs.js";

const browser = await launch();
after(() => browser.close());
const team = await serve(teamLog());
after(team.stop);

/** @param {import("playwright-core").Page} page */
const transcripts = (page) => page.locator('.session-rows a[href*="page=replay"]').first().waitFor();

test("the printed link opens the transcripts, and its key shows in no address or Referer", () =>
  withPage(browser, { baseURL: team.url }, async (page) => {
    /** @type {string[]} */
    const sent = [];
    page.on("request", (request) => sent.push(request.url().split("#")[0] ?? "", request.headers().referer ?? ""));
    await page.goto(team.link);
    await settled(page);
    assert.equal(page.url(), `${team.url}/`);
    await page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Sessions" }).click();
    await transcripts(page);
    await page.goBack();
    assert.equal(page.url(), `${team.url}/`);
    assert(sent.length > 0 && !sent.join().includes(team.key));

    // A new tab has no session storage, and an old link must not replace the key.
    await page.evaluate(() => sessionStorage.clear());
    await page.goto("/?page=sessions#key=twt_old");
    await transcripts(page);
  }));

test("opening the link again leaves the first tab signed in", async (context) => {
  const window = await browser.newContext();
  context.after(() => window.close());
  const tabs = [await window.newPage(), await window.newPage()];
  for (const tab of tabs) {
    tab.setDefaultTimeout(PATIENCE_MS);
    await tab.goto(team.link);
    await settled(tab);
  }
  for (const tab of tabs) {
    await tab.reload();
    await settled(tab);
    assert.match(await tab.getByRole("complementary", { name: "Signed in" }).innerText(), /the owner sees everything/);
  }
});

// A request that the server refuses is a console error, so `withPage` also shows that the pages make none.
test("without the key every page shows its numbers, or says how to get in", () =>
  withPage(browser, { baseURL: team.url }, async (page) => {
    await page.goto("/#key=twt_old");
    await page.getByText("That link's key is not this store's").waitFor();
    await page.getByRole("region", { name: "Findings" }).getByRole("link", { name: "got worse" }).first().click();
    await page.getByRole("region", { name: "Examples" }).getByText("This needs the owner's key").waitFor();
    const closed = [];
    for await (const view of everyView(page)) {
      if (await page.getByText("This needs the owner's key").isVisible()) closed.push(view);
    }
    // This week says it in one card, in place of the advice.
    assert.deepEqual(closed, ["This week", "Advice", "Sessions", "Anomalies", "Cases"]);

    await page.goto("/?page=sessions");
    await page.locator(".notice").getByRole("button", { name: "Enter the key" }).click();
    for (const key of ["twt_wrong", team.key]) {
      await page.getByLabel("Token or key").fill(key);
      await page.getByRole("button", { name: "Sign in" }).click();
      if (key !== team.key) await page.getByRole("alert").getByText("unknown").waitFor();
    }
    await transcripts(page);

    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByText("You see numbers only").waitFor();
    await page.goto(`/?page=sessions#key=${team.key}`);
    await transcripts(page);
    assert.equal(page.url(), `${team.url}/?page=sessions`);
  }));
