/** What is acknowledged in the page reaches the alerts, which a stand-in for a chat's webhook receives. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { after, test } from "node:test";
import { launch, open, serve, withPage } from "./harness.js";
import { teamLog } from "./logs.js";

const NOTE = "The new editor; a fix is due on Friday";

/** @type {{ event: string, findings: { incident: string }[] }[]} */
const posts = [];
const webhook = createServer(async (request, response) => {
  posts.push(/** @type {(typeof posts)[number]} */ (await json(request)));
  response.end("{}");
}).listen(0, "127.0.0.1");
await once(webhook, "listening");
after(() => webhook.close());

const browser = await launch();
after(() => browser.close());
// A server with a webhook would post as it starts, before anyone could acknowledge. So the webhook is added later.
const team = await serve(teamLog());
after(team.stop);

test("a webhook hears nothing of an incident that was acknowledged in the page, until that is undone there", async () => {
  await withPage(browser, team.asOwner, async (page) => {
    await open(page, "/");
    await page.getByRole("button", { name: "Acknowledge the incident" }).click();
    await page.getByLabel("Note", { exact: true }).fill(NOTE);
    await page.getByRole("button", { name: "Acknowledge", exact: true }).click();
    await page.getByRole("region", { name: "Acknowledged" }).getByText(NOTE).first().waitFor();
  });

  const { port } = /** @type {import("node:net").AddressInfo} */ (webhook.address());
  const settings = `[[alerts.webhooks]]\nurl = "http://127.0.0.1:${port}/"\nformat = "json"\n`;
  await writeFile(join(team.home, "store", "tracewheel.toml"), settings);
  await team.restart();
  // The server checks as it starts, but only a command's end shows that a check is over.
  const check = async () => JSON.parse(await team.run("alerts", "check", "--format", "json"));
  /** @type {{ rows: { incident: string, state: string, note: string }[], warnings: string[] }} */
  const { rows, warnings } = await check();
  assert.deepEqual(new Set(rows.map(({ state, note }) => `${state}: ${note}`)), new Set([`acknowledged: ${NOTE}`]));
  assert.deepEqual([posts.length, warnings], [0, []]);

  const incident = rows[0]?.incident;
  await withPage(browser, team.asOwner, async (page) => {
    await open(page, "/");
    await page.getByRole("button", { name: `Undo for the incident ${incident}` }).click();
    await page.getByRole("button", { name: "Acknowledge the incident" }).waitFor();
  });
  await check();
  // The server's own check may post it too.
  const told = posts.flatMap(({ event, findings }) => findings.map((finding) => `${event} of ${finding.incident}`));
  assert.deepEqual(new Set(told), new Set([`finding of ${incident}`]));
});
