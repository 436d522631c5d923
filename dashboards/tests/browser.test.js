/** The pages, as a person uses them. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { everyView, launch, open, serve, settled, withPage } from "./harness.js";
import { FAILURE, LONG, longLog, MARKUP, teamLog } from "./logs.js";

const browser = await launch();
after(() => browser.close());
const team = await serve(teamLog());
after(team.stop);

/** @param {string} name @param {(page: Page) => Promise<void>} act */
const onTeam = (name, act, options = {}) => test(name, () => withPage(browser, { ...team.asOwner, ...options }, act));

/** @param {Page} page */
const chosen = (page) => page.getByRole("option", { selected: true }).and(page.locator("div"));

/** @returns {Promise<import("#work").Case[]>} */
async function savedCases() {
  const text = await readFile(team.evalSet, "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

onTeam("two clicks lead from a finding to the failing call, and one more saves the case", async (page) => {
  await open(page, "/");
  await page.getByRole("region", { name: "Findings" }).getByRole("link", { name: "got worse" }).first().click();
  await page
    .getByRole("region", { name: /^Example/ })
    .locator('a[href*="page=replay"]')
    .first()
    .click();
  await page.getByRole("region", { name: "Chosen step" }).getByText(FAILURE).waitFor();
  assert.match(await chosen(page).innerText(), /src\/part2\.py/);
  assert.deepEqual(await page.locator(".diff .added span").allTextContents(), ["total = round(net, 2)"]);
  const prompt = await page.locator(".session-head h2").innerText();

  await page.getByRole("button", { name: "Add to eval set" }).click();
  await page.getByRole("link", { name: "In the eval set" }).click();
  assert.equal(await page.getByRole("textbox", { name: "Prompt" }).inputValue(), prompt);
  await page.getByLabel("Check").fill("pytest -q");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("button", { name: "Save", disabled: true }).waitFor();
  assert.equal((await savedCases()).find((saved) => saved.prompt === prompt)?.check, "pytest -q");
});

onTeam("a metric's sessions come worst first, and can be paged and searched", async (page) => {
  const figures = () => page.locator(".session-rows td:last-child strong").allTextContents();
  await open(page, "/?page=sessions&metric=tool_failure_rate&where=week=2025-W14");
  assert.deepEqual(await figures(), [...Array(8).fill("50.0%"), ...Array(8).fill("41.7%")]);
  await page.getByRole("link", { name: "Remove the filter on Week" }).click();
  await page.getByRole("link", { name: "Next page" }).click();
  await page.getByText("26–50 of 87").waitFor();
  await page.getByRole("searchbox").fill("ORDER 79");
  await page.getByText("1–1 of 1").waitFor();
  await open(page, page.url());
  assert.deepEqual(await figures(), ["50.0%"]);
});

onTeam("the runs show what broke, and a cell leads to its replay", async (page) => {
  await open(page, "/?page=runs&run=after&against=before");
  const changes = page.getByRole("region", { name: "What changed" }).getByRole("link");
  assert.deepEqual(await changes.allTextContents(), ["Brokencart", "Fixedtax"]);
  await page.getByRole("link", { name: "cart in after: 0 of 1 passed" }).click();
  await page.getByRole("heading", { name: "Add a report on cart" }).waitFor();
});

/** Markup that the security policy stops is still a fault, so its element must not exist either. @param {Page} page */
async function assertInert(page) {
  assert.equal(await page.evaluate("window.ran"), undefined, page.url());
  assert.equal(await page.locator("[onerror]").count(), 0, page.url());
}

/** Sweeps each chart until a tooltip shows. Returns their texts. @param {Page} page */
async function tooltips(page) {
  const texts = [];
  for (const chart of await page.locator(".chart").all()) {
    await chart.scrollIntoViewIfNeeded();
    const { x = 0, y = 0, width = 0, height = 0 } = (await chart.boundingBox()) ?? {};
    for (const share of [0.2, 0.35, 0.5]) {
      await page.mouse.move(x + share * width, y + height / 2);
      await page.waitForTimeout(100);
      texts.push(...(await page.locator(".tip").allTextContents()));
    }
  }
  return texts.join("\n");
}

onTeam("markup in a prompt, a path or a model's name stays text", async (page) => {
  const { prompt, path, model } = MARKUP;
  const shows = async (/** @type {string[]} */ ...texts) => {
    await settled(page);
    const shown = await page.locator("main").innerText();
    for (const text of texts) assert(shown.includes(text), `${page.url()} lacks ${text}`);
    await assertInert(page);
  };
  await open(page, "/");
  assert((await tooltips(page)).includes(model));
  await shows(model);
  await page.goto("/?page=sessions&project=markup");
  await shows(prompt, model);
  await page.getByRole("link", { name: prompt }).click();
  await page.getByRole("listbox").waitFor();
  await shows(prompt, path, model);
  await page.goto("/?page=anomalies&project=markup");
  await shows(prompt, path, model, "Edit 6");
  assert.equal(await page.locator(".side-by-side .own").count(), 5);
  await page.goto("/?page=cases&project=markup");
  await shows(prompt, path, model);
  await page.goto("/?page=runs&run=odd");
  await shows(prompt, model);
  const point = page.locator('.chart path[fill-opacity="0.85"]');
  await point.hover();
  await page.locator(".tip").getByText(prompt).waitFor();
  await assertInert(page);
  await page.mouse.down();
  await page.mouse.up();
  await page.getByRole("listbox", { name: "Steps" }).waitFor();
});

const VIEWS = [
  ["This week"],
  ["Cost", "Context", "Adoption"],
  ["Models"],
  ["Advice", "Tools"],
  ["Sessions", "Anomalies"],
  ["Cases", "Runs"],
  ["Health", "Explore"],
].flat();

for (const [colorScheme, width] of Object.entries({ light: 1440, dark: 390 })) {
  const visit = async (/** @type {Page} */ page) => {
    await open(page, "/");
    const seen = [];
    for await (const view of everyView(page)) {
      seen.push(view);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width, `${page.url()} overflows`);
      await assertInert(page);
    }
    assert.deepEqual(seen, VIEWS);
    for (const link of await page.getByRole("navigation").getByRole("link").all()) {
      const { x = -1, width: size = 0 } = (await link.boundingBox()) ?? {};
      assert(x >= 0 && x + size <= width, `${await link.innerText()} is out of sight`);
    }
  };
  onTeam(`every page loads in the ${colorScheme} theme, ${width} pixels wide`, visit, {
    colorScheme,
    viewport: { width, height: 850 },
  });
}

test("a long replay draws only the steps in sight, and folds a sub-agent", async (context) => {
  const long = await serve(longLog());
  context.after(long.stop);
  await withPage(browser, long.asOwner, async (page) => {
    const steps = page.getByRole("listbox", { name: "Steps" });
    await open(page, `/?page=replay&session=${LONG.id}`);
    assert.match(await chosen(page).innerText(), new RegExp(`file${LONG.calls}\\.py`));
    assert((await steps.getByRole("option").count()) < 100);
    await steps.evaluate((list) => list.scrollTo(0, 0));
    await steps.getByText("inner2.py").click();
    await page.getByRole("region", { name: "Chosen step" }).getByText("inner2.py").waitFor();
    await page.keyboard.press("f");
    await steps.getByText("inner2.py").waitFor({ state: "detached" });
    await page.keyboard.press("n");
    await page.getByText(FAILURE).waitFor();
  });
});
