#!/usr/bin/env python3
"""Runs every command that the README and the manual show, each page in a new home folder, and follows every link.

A home holds the example logs, a clone in ~/src/shop, and the store that `STORES` names for the page. A command must
succeed, and print what a `console` block shows of it. A block that opens with `save=PATH` is added to that file.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import shop
from support.findings import Findings
from support.pages import Command, Page
from support.product import ProductError, executable
from support.reader import DEFAULT_STORE, Reader
from support.shown_output import first_difference, real_names

ROOT = Path(__file__).resolve().parent.parent
# Any other page begins with no store.
STORES = {
    "demo": ("docs/spend.md", "docs/regressions.md", "docs/models.md", "docs/advice.md", "docs/reference/commands.md"),
    "shop": ("docs/eval-set.md", *(f"docs/reference/{name}.md" for name in ("cost", "evals", "settings", "store"))),
}
MAKING = {
    "demo": "tracewheel demo --no-serve --store made",
    "shop": "tracewheel ingest ~/.claude/projects/shop --store made",
}
DEMO_STORE = ".local/share/tracewheel/demo"
NOT_RUN = {
    r"^(\w+=\S+ )?cargo ": "`.ci/run` builds and tests, and a release build takes too long",
    r"^python (checks|packaging)/": "it is a check or a build of its own, and may need real logs or a release binary",
    r"^sudo ": "it would change this machine",
    r"^docker ": "it needs a container engine",
    r"s3://|^tracewheel cluster ": "it needs S3 or a cluster, which checks/cluster.py has",
}
STAND_INS = ("https://chat.example.com", "http://127.0.0.1:8080")
VERDICT = {"reason": "Done.", "passed": True, "outcome": 5, "execution": 4, "cause": "none", "wasted_calls": []}


class WebhookAndJudge(BaseHTTPRequestHandler):
    """A webhook may answer anything, so one answer serves for both."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"choices": [{"message": {"content": json.dumps(VERDICT)}, "finish_reason": "stop"}]})
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Homes:
    """Makes each store once, and gives each page a copy."""

    def __init__(self, binary: Path, scratch: Path, stand_in: str) -> None:
        self._scratch, self._model, self._stand_in = scratch, scratch / "home", stand_in
        logs = self._model / ".claude" / "projects"
        shop.build(scratch, self._model / "src" / "shop", logs / "shop")
        shutil.copytree(ROOT / "samples" / "logs" / "claude-code", logs / "examples")
        shutil.copytree(ROOT / "samples" / "logs" / "codex", self._model / ".codex" / "sessions")
        (scratch / "bin" / "tracewheel").symlink_to(binary)

    @contextmanager
    def reader(self, store: str | None = None) -> Iterator[Reader]:
        home = Path(tempfile.mkdtemp(dir=self._scratch))
        shutil.copytree(self._model, home, dirs_exist_ok=True)
        if store:
            shutil.copytree(self._store(store), home / DEFAULT_STORE)
        path = os.pathsep.join([str(self._scratch / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]])
        reader = Reader(home, path, dict.fromkeys(STAND_INS, self._stand_in))
        try:
            yield reader
        finally:
            reader.leave()
        # The demo is the slowest to make, so the one that the README has made serves the guides.
        if (home / DEMO_STORE).is_dir() and not (self._scratch / "demo-store").exists():
            (home / DEMO_STORE).rename(self._scratch / "demo-store")

    def _store(self, name: str) -> Path:
        folder = self._scratch / f"{name}-store"
        if not folder.exists():
            with self.reader() as maker:
                maker.type(MAKING[name])
            (maker.home / "made").rename(folder)
        return folder


def _parse(line: str, reader: Reader, findings: Findings) -> None:
    """Before it prints the help, the binary refuses any command, flag or value that it does not know."""
    program, *arguments = shlex.split(re.sub(r"^sudo (-u \S+ )?", "", line))
    if program == "python":
        findings.require((ROOT / arguments[0]).is_file(), f"there is no {arguments[0]}")
    elif program == "tracewheel":
        asked = subprocess.run([program, *arguments, "--help"], env=reader.environment, capture_output=True, text=True)
        findings.require(asked.returncode == 0, f"`{line}` is refused: {asked.stderr.strip()}")


def _follow(command: Command, reader: Reader, findings: Findings) -> None:
    line = command.line.replace("cargo run --release -- ", "tracewheel ")
    if reason := next((reason for pattern, reason in NOT_RUN.items() if re.search(pattern, line)), None):
        findings.note(f"not run, since {reason}")
        findings.require(not command.shown, "its output is shown, and nothing holds that to the truth")
        _parse(line, reader, findings)
        return
    printed = reader.type(line)
    if line.startswith("tracewheel "):
        findings.require(bool(printed.strip()), "it printed nothing")
    if command.shown:
        names = real_names(command.shown, printed)
        if names is None:
            raise ProductError(f"{first_difference(command.shown, printed)}, but it printed:\n{printed}")
        reader.real |= names


def _read(name: str, homes: Homes, findings: Findings) -> None:
    page = Page(ROOT / name)
    with homes.reader(next((store for store, pages in STORES.items() if name in pages), None)) as reader:
        with findings.about(f"{name}: its links and quoted commands"):
            findings.equal("broken links", list(page.broken_links()), [])
            findings.equal("blocks in other languages", page.unknown_languages(), [])
            for line in page.quoted_commands():
                _parse(line, reader, findings)
        for step in page.steps():
            if isinstance(step, Command):
                with findings.about(f"{name}: {step.line}"):
                    _follow(step, reader, findings)
            else:
                with findings.about(f"{name}: saving {step.path}"):
                    reader.save(step)
        findings.equal(f"what Ctrl-C did not end cleanly on {name}", reader.leave(), [])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("pages", nargs="*", help="only these, such as docs/spend.md")
    arguments = parser.parse_args()
    found = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "queries" / "tests" / "README.md"]
    names = sorted((path.relative_to(ROOT).as_posix() for path in found), key=lambda name: (name != "README.md", name))

    findings = Findings()
    with (
        tempfile.TemporaryDirectory(prefix="tracewheel-manual-") as scratch,
        ThreadingHTTPServer(("127.0.0.1", 0), WebhookAndJudge) as stand_in,
    ):
        threading.Thread(target=stand_in.serve_forever, daemon=True).start()
        homes = Homes(arguments.binary, Path(scratch), f"http://127.0.0.1:{stand_in.server_port}")
        for name in arguments.pages or names:
            _read(name, homes, findings)
        stand_in.shutdown()
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
