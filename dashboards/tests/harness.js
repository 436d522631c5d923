/** The binary that TRACEWHEEL_BINARY names, serving a scratch store on loopback, and a browser to look at it. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { env } from "node:process";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

/** A debug build on a busy machine takes this long over a page's queries. */
export const PATIENCE_MS = 300_000;

/**
 * Starts a server on a free port, and waits until it has said where it is.
 * @param {string} binary @param {string[]} words @param {{ cwd: string, env: Record<string, string> }} options
 */
async function start(binary, words, options) {
  const server = spawn(binary, [...words, "serve", "--listen", "127.0.0.1:0"], options);
  const ended = once(server, "close");
  /** @type {string} */
  const url = await new Promise((listening, failed) => {
    let said = "";
    server.stderr.on("data", (text) => {
      said += text;
      const address = said.match(/Listening on (\S+)\n/)?.[1];
      if (address) listening(address);
    });
    ended.then(() => failed(new Error(`The server ended: ${said}`)), failed);
  });
  const link = String((await once(server.stdout, "data"))[0]).trim().replace("Open ", "");
  const kill = async () => {
    server.kill("SIGKILL");
    await ended;
  };
  return { url, link, kill };
}

/**
 * @param {string} log the events to ingest; with none, the store is empty
 * @param {string} [settings] the text of the settings file
 * @param {{ url: string, env: Record<string, string> }} [bucket] holds the store in place of a folder
 */
export async function serve(log, settings, bucket) {
  assert(env.TRACEWHEEL_BINARY, "Set TRACEWHEEL_BINARY to the binary to test.");
  const binary = resolve(env.TRACEWHEEL_BINARY);
  const home = await mkdtemp(join(tmpdir(), "tracewheel-browser-"));
  // Nothing else is inherited, so no variable can lead to the logs or settings of whoever runs this.
  const options = { cwd: home, env: { HOME: home, ...bucket?.env } };
  const store = ["--store", bucket?.url ?? join(home, "store")];
  /** @param {string[]} words */
  const run = async (...words) => (await promisify(execFile)(binary, [...store, ...words], options)).stdout.trim();
  if (settings) {
    await mkdir(join(home, "store"));
    await writeFile(join(home, "store", "tracewheel.toml"), settings);
  }
  if (log) {
    await writeFile(join(home, "events.jsonl"), log);
    await run("ingest", "--strict", "events.jsonl");
  }
  let server = await start(binary, store, options);
  const key = await run("tokens", "owner");
  return {
    /** The folder that the server and `run` work in. */
    home,
    key,
    evalSet: join(home, "evalset.jsonl"),
    run,
    get url() {
      return server.url;
    },
    get link() {
      return server.link;
    },
    /** The options of a browser in which the owner has opened the link before. */
    get asOwner() {
      const origin = { origin: server.url, localStorage: [{ name: "tracewheel-token", value: key }] };
      return { baseURL: server.url, storageState: { cookies: [], origins: [origin] } };
    },
    /**
     * Kills the server and starts another on the same store. It has a new port, so call this between two `withPage`,
     * and read `url` or `asOwner` afterwards. What the second page shows was then kept by the store and by no browser.
     */
    restart: async () => {
      await server.kill();
      server = await start(binary, store, options);
    },
    stop: async () => {
      await server.kill();
      await rm(home, { recursive: true });
    },
  };
}

export function launch() {
  const onPath = (env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "Install chromium, or set CHROMIUM to its path.");
  return chromium.launch({ executablePath, timeout: PATIENCE_MS, args: ["--disable-gpu", "--disable-quic"] });
}

/** Waits for every part of the page to load, and demands that none failed. @param {import("playwright-core").Page} page */
export async function settled(page) {
  // A loaded part can start another a frame later, so the page must stay quiet for a moment.
  const busy = page.locator('.skeleton, [aria-busy="true"]');
  await page.locator("h1").waitFor();
  do {
    await busy.first().waitFor({ state: "detached" });
    await page.waitForTimeout(300);
  } while ((await busy.count()) > 0);
  assert.deepEqual(await page.getByRole("alert").allTextContents(), [], page.url());
}

/** @param {import("playwright-core").Page} page @param {string} address */
export async function open(page, address) {
  await page.goto(address);
  await settled(page);
}

/**
 * Opens each entry of the navigation and each of its tabs, and yields the view's name once it has loaded.
 * @param {import("playwright-core").Page} page
 */
export async function* everyView(page) {
  const links = (/** @type {string} */ name) => page.getByRole("navigation", { name }).getByRole("link").all();
  const shown = async (/** @type {import("playwright-core").Locator} */ link) => {
    await link.click();
    await settled(page);
    return (await page.title()).replace(" · Tracewheel", "");
  };
  for (const entry of await links("Pages")) {
    yield await shown(entry);
    for (const tab of (await links("Views")).slice(1)) yield await shown(tab);
  }
}

/**
 * Runs `act` on a new page, and then fails on any console error or uncaught exception.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page) => Promise<void>} act
 */
export async function withPage(browser, options, act) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  /** @type {string[]} */
  const errors = [];
  page.on(
    "console",
    (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
  );
  page.on("pageerror", (error) => errors.push(error.stack ?? error.message));
  try {
    await act(page);
  } finally {
    await page.close();
    assert.deepEqual(errors, []);
  }
}
