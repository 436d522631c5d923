/** The team's store, with all that a lead would have added to its logs. */

import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { env } from "node:process";
import { serve } from "../harness.js";
import { LOG, OLD_LINE, WRITTEN } from "./log.js";

const LONG_AFTER = Date.UTC(2025, 6, 1);
/** A file loses its oldest lines past this many, so not all that landed is retained. */
const LONGEST_FILE = 61;

/** For `git fast-import`: a commit after most sessions, with all or most of their lines. A last one ends the wait. */
function history() {
  /** @type {Map<string, string[]>} */
  const files = new Map();
  const commit = (/** @type {number} */ time, /** @type {typeof WRITTEN[number]["lines"]} */ lines) => {
    const changes = lines.map(({ path, line }) => {
      const kept = [...(files.get(path) ?? []), line].slice(-LONGEST_FILE);
      files.set(path, kept);
      return `M 644 inline ${path}\ndata <<END\n${[OLD_LINE, ...kept].join("\n")}\nEND\n`;
    });
    const seconds = Math.ceil(time / 1000) + 600;
    return `commit refs/heads/main\ncommitter Mira <mira@shop.example> ${seconds} +0000\ndata 4\nMend\n${changes.join("")}`;
  };
  const landed = WRITTEN.filter((_, index) => index % 9 > 1).sort((a, b) => a.time - b.time);
  const commits = landed.map(({ time, lines }, index) => commit(time, lines.slice(index % 5 === 0 ? 1 : 0)));
  return [...commits, commit(LONG_AFTER, [{ path: "README", line: "A shop." }])].join("");
}

/** @param {Awaited<ReturnType<typeof serve>>} team */
async function fill({ home, run }) {
  await writeFile(join(home, "torn.jsonl"), `${LOG.slice(0, LOG.indexOf("\n"))}\n${"{ torn\n".repeat(3)}`);
  await run("ingest", "torn.jsonl");

  const options = { cwd: home, env: { HOME: home, PATH: env.PATH } };
  execFileSync("git", ["init", "--quiet", "--initial-branch=main", "shop"], options);
  execFileSync("git", ["-C", "shop", "fast-import", "--quiet"], { ...options, input: history() });
  await run("outcomes", "git", "shop");

  const { rows } = JSON.parse(await run("advice", "--kind=failure", "--where=project=shop", "--format=json"));
  await run("advice", "adopt", rows[0].id, "--at=2025-03-20");
  await run("cases", "add", "--top=2");
}

export async function serveTeam() {
  const team = await serve(LOG);
  try {
    await fill(team);
  } catch (error) {
    await team.stop();
    throw error;
  }
  return team;
}
