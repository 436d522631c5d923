/** Signing in as a team does: through nginx with TLS, to a store in a folder and to one on S3. */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, open, serve, settled, withPage } from "./harness.js";
import { pricedLog } from "./logs.js";
import { bucket, reverseProxy } from "./servers.js";

const browser = await launch();
after(() => browser.close());

const SESSIONS = "/?page=sessions";
const PROMPT = "Fix the rounding of order";

/** A server reads the store's tokens once a second. @param {string} url @param {string} token @param {string | null} name */
async function untilKnownAs(url, token, name) {
  for (let attempt = 0; attempt < 300; attempt++) {
    const answer = await fetch(`${url}/access`, { headers: { authorization: `Bearer ${token}` } });
    if (/** @type {{ name: string | null }} */ (await answer.json()).name === name) return;
    await setTimeout(100);
  }
  assert.fail(`the server does not take the token as ${name}`);
}

/** @param {Page} page @param {string} token */
async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await page.getByRole("button", { name: "Sign in" }).click();
}

/** @param {Page} page */
async function seesPrompts(page) {
  await page.getByRole("link", { name: PROMPT }).first().waitFor();
  await settled(page);
}

for (const place of ["in a folder", "on S3"]) {
  test(`behind nginx, with the store ${place}`, async (context) => {
    const s3 = place === "on S3" ? await bucket() : undefined;
    context.after(() => s3?.stop());
    const team = await serve(pricedLog(), undefined, s3);
    context.after(team.stop);
    const proxy = await reverseProxy(team.url);
    context.after(proxy.stop);
    assert.equal(existsSync(join(team.home, "store")), !s3);
    const outside = { baseURL: proxy.url, ignoreHTTPSErrors: true };

    await context.test("a stranger is not taken for someone on this machine, and the owner's link signs in", async () => {
      assert.equal((await fetch(`${team.url}/api/v1/store`)).status, 200);
      await withPage(browser, outside, async (page) => {
        await page.goto("/?page=cost");
        await page.getByLabel("Token").waitFor();
        await page.goto(`${SESSIONS}#key=${team.key}`);
        await seesPrompts(page);
        assert(!page.url().includes(team.key));
      });
    });

    await context.test("a token signs in, outlasts a reload, opens a replay, and ends when it is revoked", async () => {
      const token = await team.run("tokens", "create", "mira", "--role", "full");
      await untilKnownAs(team.url, token, "mira");
      await withPage(browser, outside, async (page) => {
        await page.goto(SESSIONS);
        await signIn(page, "twt_wrong");
        await page.getByRole("alert").getByText("unknown").waitFor();
        await signIn(page, token);
        await seesPrompts(page);
        await open(page, SESSIONS);
        await page.getByRole("link", { name: PROMPT }).first().click();
        await page.getByRole("region", { name: "Chosen step" }).waitFor();
        await settled(page);

        await team.run("tokens", "revoke", "mira");
        await untilKnownAs(team.url, token, null);
        await page.goto(SESSIONS);
        await page.getByLabel("Token").waitFor();
      });
    });
  });
}
