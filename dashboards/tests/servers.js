/** Real servers of other makers, on loopback: nginx as the manual sets it up, and SeaweedFS for S3. */

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { env } from "node:process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** A browser takes this name to be loopback without asking anyone, while to the server it is a stranger's. */
const HOST = "tracewheel.localhost";

/**
 * Waits until a program says that it is ready, and fails with its words if it is missing or ends first.
 * @param {import("node:child_process").ChildProcessWithoutNullStreams} child @param {RegExp} sign
 * @returns {Promise<string>}
 */
const readiness = (child, sign) =>
  new Promise((ready, failed) => {
    let said = "";
    const hear = (/** @type {Buffer} */ text) => {
      const found = (said += text).match(sign);
      if (found) ready(found[0]);
    };
    child.stdout.on("data", hear);
    child.stderr.on("data", hear);
    child.on("error", (error) => failed(new Error(`Install ${child.spawnfile}: ${error.message}`)));
    child.on("close", () => failed(new Error(`${child.spawnfile} ended: ${said}`)));
  });

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}

/**
 * The manual's `server` block, with only its port, name, files and upstream changed.
 * @param {string} folder @param {number} port @param {string} upstream
 */
async function manualsBlock(folder, port, upstream) {
  const names = (await readdir(join(ROOT, "docs"), { recursive: true })).filter((name) => name.endsWith(".md"));
  const pages = await Promise.all(names.map((name) => readFile(join(ROOT, "docs", name), "utf8")));
  const [block, ...others] = pages.flatMap((page) => [...page.matchAll(/^```nginx\n([^]*?)^```/gm)].map(([, text]) => text));
  assert(block && others.length === 0, "The manual must show one nginx block.");
  const changes = {
    "listen 443": `listen 127.0.0.1:${port}`,
    "tracewheel.example": HOST,
    "/etc/ssl": folder,
    "127.0.0.1:4318": new URL(upstream).host,
  };
  return Object.entries(changes).reduce((text, [theirs, ours]) => {
    assert(text.includes(theirs), `The manual's nginx block no longer has ${theirs}.`);
    return text.replaceAll(theirs, ours);
  }, block);
}

/** nginx with TLS in front of a server. Its certificate is made here, so nothing trusts it. @param {string} upstream */
export async function reverseProxy(upstream) {
  const [folder, port] = [await mkdtemp(join(tmpdir(), "tracewheel-nginx-")), await freePort()];
  const certificate = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=${HOST}
    -addext subjectAltName=DNS:${HOST} -keyout tracewheel.key -out tracewheel.pem`;
  await promisify(execFile)("openssl", certificate.split(/\s+/), { cwd: folder });
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  // As one process it keeps its user, so it can write to this folder, and it leaves no worker behind.
  const settings = `daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
    http { access_log off; ${folders.join(" ")}\n${await manualsBlock(folder, port, upstream)}}`;
  await writeFile(join(folder, "nginx.conf"), settings);
  const options = { env: { PATH: `${env.PATH}${delimiter}/usr/sbin` } };
  const nginx = spawn("nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], options);
  // It gives its version once it listens.
  await readiness(nginx, /\[notice\].* nginx\/\d/);
  const ended = once(nginx, "close");
  const stop = async () => {
    nginx.kill("SIGKILL");
    await ended;
    await rm(folder, { recursive: true });
  };
  return { url: `https://${HOST}:${port}`, stop };
}

/** The address of an empty store on S3, and the variables that reach it. */
export async function bucket() {
  const python = spawn("python3", ["-B", join(ROOT, "checks", "s3_server.py")]);
  /** @type {{ url: string, env: Record<string, string> }} */
  const store = JSON.parse(await readiness(python, /^\{.*\}$/m));
  const ended = once(python, "close");
  const stop = async () => {
    python.stdin.end();
    await ended;
  };
  return { ...store, stop };
}
