/**
 * Every figure on every page is the command line's, with a filter and without.
 *
 * 1. Each request of a page gets the same JSON as the command in `figures/commands.js`.
 * 2. Each request carries the filter, unless the page says that it does not apply.
 * 3. Each number in a text, a title, a tooltip or a chart's line is a field of those commands' answers.
 *    The counts on a replay's buttons are counted again from the steps that `show` prints.
 */

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { commandLine } from "./figures/commands.js";
import { excused } from "./figures/filter.js";
import { judge } from "./figures/judge.js";
import { PAGES } from "./figures/links.js";
import { FILTER } from "./figures/log.js";
import { serveTeam } from "./figures/store.js";
import { visitor } from "./figures/visit.js";
import { launch, withPage } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const team = await serveTeam();
after(team.stop);

const KEYS = Object.keys(FILTER);
const visit = visitor(commandLine(team.run));

/** @template T @param {(page: Page) => Promise<T>} look */
async function asOwner(look) {
  /** @type {T[]} */
  const seen = [];
  await withPage(browser, team.asOwner, async (page) => void seen.push(await look(page)));
  return /** @type {T} */ (seen[0]);
}

const [whole, filtered] = await Promise.all([
  asOwner((page) => visit.all(page, {})),
  asOwner((page) => visit.all(page, FILTER)),
]);
const api = await (await fetch(`${team.url}/api/v1/openapi.json`)).json();
const isExcused = excused(filtered, KEYS, /** @type {import("./figures/filter.js").OpenApi} */ (api));

for (const [name, views] of Object.entries({ "with no filter": whole, "with a filter": filtered })) {
  test(`${name}, each page shows figures, and all are the command line's`, (context) => {
    const judged = views.map((view) => ({ address: view.address, ...judge(view, KEYS, isExcused) }));
    context.diagnostic(`${judged.reduce((sum, { figures }) => sum + figures, 0)} figures in ${views.length} views`);
    const pageOf = (/** @type {string} */ address) => new URLSearchParams(address).get("page");
    const empty = PAGES.filter((page) => !judged.some((view) => pageOf(view.address) === page.name && view.figures > 0));
    const faults = [
      ...empty.map((page) => `?page=${page.name} shows no figure; give it something to show in figures/log.js`),
      ...judged.flatMap((view) => view.faults.map((fault) => `${view.address}: ${fault}`)),
    ];
    assert(faults.length === 0, faults.join("\n"));
  });
}

const SESSIONS = `?${new URLSearchParams({ page: "sessions", ...FILTER })}`;

/** What is found on the list of sessions, once a fault is planted. @param {(page: Page) => Promise<unknown>} plant */
const foundAfter = (plant) =>
  asOwner(async (page) => {
    await plant(page);
    const views = await visit.some(page, [SESSIONS]);
    return views.flatMap((view) => judge(view, KEYS, isExcused).faults).join("\n");
  });

test("two swapped columns are found, though each row has the right numbers", async () => {
  const swap = () => {
    const parse = Response.prototype.json;
    Response.prototype.json = async function () {
      const answer = await parse.call(this);
      for (const row of this.url.includes("/sessions?") ? answer.rows : []) {
        [row.tool_calls, row.failed_calls] = [row.failed_calls, row.tool_calls];
      }
      return answer;
    };
  };
  assert.match(await foundAfter((page) => page.addInitScript(swap)), /> Failed > \d+: no command gives \d+ for it/);
});

test("a dropped filter is found", async () => {
  const drop = () => {
    const send = window.fetch;
    window.fetch = (url, options) => send(String(url).replace("where=project%3Dshop", "where="), options);
  };
  assert.match(await foundAfter((page) => page.addInitScript(drop)), /^sessions .*: it lacks the filter$/m);
});

test("a figure that the API gets wrong is found", async () => {
  const miscount = async (/** @type {import("playwright-core").Route} */ route) => {
    const json = await (await route.fetch()).json();
    json.rows[0].tool_calls += 100;
    await route.fulfill({ json });
  };
  const found = await foundAfter((page) => page.route(/\/api\/v1\/sessions\?/, miscount));
  assert.match(found, /answer\.rows\.0\.tool_calls is 1\d\d in the API and \d+ in the command/);
  assert.match(found, /no command gives 1\d\d for it/);
});
