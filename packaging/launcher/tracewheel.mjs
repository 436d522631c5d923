#!/usr/bin/env node
// Runs the binary from this platform's package, and ends as it does.

import { spawn } from "node:child_process";
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";

const require = createRequire(import.meta.url);
const isWindows = process.platform === "win32";
/** @type {NodeJS.Signals[]} */
const SIGNALS = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];
const FROM_SOURCE = "To build Tracewheel instead, run `cargo install --locked --path cli` in a checkout.";

/**
 * @param {string[]} lines
 * @returns {never}
 */
function fail(...lines) {
  writeSync(2, `error: ${lines.join("\n")}\n`);
  process.exit(1);
}

/** @returns {string} */
function findBinary() {
  /** @type {{ optionalDependencies: Record<string, string> }} */
  const { optionalDependencies: packages } = require("./package.json");
  const name = `tracewheel-${process.platform}-${process.arch}`;
  if (!(name in packages)) {
    fail(`there is no package ${name}, only ${Object.keys(packages).join(", ")}.`, FROM_SOURCE);
  }
  try {
    return require.resolve(`${name}/tracewheel${isWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${name}@${packages[name]}, which holds the binary, is not installed.`,
      "It is an optional dependency, so install again without --omit=optional, and not from another system's node_modules.",
      ...(process.platform === "linux" ? ["It needs glibc, so npm leaves it out on Alpine.", FROM_SOURCE] : []),
    );
  }
}

const binary = findBinary();
for (const signal of SIGNALS) {
  // On Windows the console tells the binary too, and `kill` would end it without its clean stop.
  process.on(signal, () => isWindows || child.kill(signal));
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`));
child.on("exit", (status, signal) => {
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
  // A shell leaves a loop on Ctrl-C only if the signal itself ended the command.
  if (signal && SIGNALS.includes(signal)) {
    process.removeAllListeners(signal).kill(process.pid, signal);
  }
});
