/** The pages of a server that has tokens. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, open, serve, settled, withPage } from "./harness.js";
import { teamLog } from "./logs.js";

const browser = await launch();
after(() => browser.close());
const team = await serve(teamLog());
after(team.stop);

const sender = await team.run("tokens", "create", "laptop", "--role", "send");
const reader = await team.run("tokens", "create", "mira", "--role", "read");
const owner = await team.run("tokens", "create", "omar", "--role", "full", "--project", "bench");

/** Waits until the server has seen a change of tokens. @param {string} token @param {string | null} role */
async function untilRole(token, role) {
  for (let attempt = 0; attempt < 100; attempt++) {
    const answer = await fetch(`${team.url}/access`, { headers: { authorization: `Bearer ${token}` } });
    const grant = /** @type {{ role: string | null, name: string | null }} */ (await answer.json());
    if (grant.role === role && (role === null || grant.name !== null)) return;
    await setTimeout(100);
  }
  assert.fail(`the server does not take the token as ${role}`);
}
await untilRole(owner, "full");

/** @param {Page} page @param {string} token */
async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

// A request that the server refuses is a console error, so `withPage` also shows that the pages make none.
test("a read token signs in, is told what it cannot see, downloads a metric and signs out", () =>
  withPage(browser, { baseURL: team.url }, async (page) => {
    await page.goto("/?page=explore&metric=tool_failure_rate&by=project");
    await signIn(page, "twt_wrong");
    await page.getByRole("alert").getByText("unknown").waitFor();
    await signIn(page, sender);
    await page.getByRole("alert").getByText("only sends").waitFor();
    await signIn(page, reader);
    await page.getByRole("complementary", { name: "Signed in" }).getByText("mira").waitFor();
    await settled(page);
    // An entry leads to the first of its views that the token allows, and one with none is left out.
    const entries = await page
      .getByRole("navigation", { name: "Pages" })
      .getByRole("link")
      .evaluateAll((links) => links.map((link) => link.getAttribute("href")));
    assert.deepEqual(entries, ["/", "?page=cost", "?page=models", "?page=tools", "?page=runs", "?page=health"]);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: "CSV" }).click(),
    ]);
    assert.match(await readFile(await download.path(), "utf8"), /^project,value,[^]*\nshop,/);

    await open(page, "/");
    await page.getByRole("region", { name: "Findings" }).getByRole("link", { name: "got worse" }).first().click();
    await page.getByRole("region", { name: "Examples" }).getByText("This needs a full token").waitFor();
    await settled(page);
    for (const address of ["/?page=sessions", "/?page=replay&session=team-1", "/?page=explore&view=sql"]) {
      await open(page, address);
      await page.getByText("This needs a full token").waitFor();
    }
    assert(!page.url().includes(reader));
    assert.deepEqual(await page.context().cookies(), []);

    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").waitFor();
    assert.equal(await page.evaluate(() => sessionStorage.length + localStorage.length), 0);
  }));

test("a token of one project replays its sessions, until it is revoked", () =>
  withPage(browser, { baseURL: team.url }, async (page) => {
    await page.goto("/?page=sessions");
    await page.getByLabel("Stay signed in").check();
    await signIn(page, owner);
    await page.getByText("of bench only").waitFor();
    await settled(page);
    assert.doesNotMatch(await page.locator("main").innerText(), /rounding/);
    await page.getByRole("link", { name: "Add a report on cart" }).first().click();
    await page.getByRole("region", { name: "Chosen step" }).waitFor();
    await settled(page);
    assert.equal(await page.getByRole("button", { name: "Add to eval set" }).count(), 0);
    assert.equal(await page.evaluate(() => localStorage.length), 1);

    await team.run("tokens", "revoke", "omar");
    await untilRole(owner, null);
    await page.reload();
    await page.getByLabel("Token").waitFor();
  }));
