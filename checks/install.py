#!/usr/bin/env python3
"""Installs each package as a stranger would, gets a report on some logs, and prints the seconds that each took.

It runs on Debian or Ubuntu, and needs npm, and uv and pipx in this Python.
"""

import argparse
import hashlib
import os
import pty
import re
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from support import installers
from support.findings import Findings
from support.installers import Stranger
from support.product import SAMPLES, ProductError, executable, existing_folder
from support.server import LISTENING, PATIENCE_SECONDS

ROOT = Path(__file__).resolve().parent.parent
INSTALLERS = (installers.archive, installers.uv, installers.pipx, installers.npm, installers.debian)
# Words of the project's own licence, and of those of the crates, a chart library and the price table.
IN_LICENCES = ("Apache License", "\ndatafusion ", "Apache ECharts", "Pydantic")
LICENCE_FILE = re.compile(r"(?i)licen[cs]e|copyright")
IN_ARCHIVE = ("README.md", "CHANGELOG.md", "tracewheel.example.toml", "completions/_tracewheel")
IN_DEBIAN = ("usr/lib/systemd/system/tracewheel.service", "usr/share/bash-completion/completions/tracewheel")
# `serve` stops cleanly on the first two, and the third ends it.
STATUS_AFTER = {signal.SIGTERM: 0, signal.SIGINT: 0, signal.SIGHUP: -signal.SIGHUP}
COLOUR = re.compile(rb"\x1b\[[0-9;]*m")


def _pack(binary: Path, scratch: Path) -> Path:
    """Stripped and not compressed, since a debug build is large."""
    stripped, packages = scratch / "tracewheel", scratch / "packages"
    subprocess.run(["strip", "-o", stripped, binary], check=True)
    release = ROOT / "packaging" / "release.py"
    subprocess.run([sys.executable, release, "--binary", stripped, "--compression=0", "--out", packages], check=True)
    return packages


def git(user: Stranger) -> Path:
    """Only this step has Rust."""
    install = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "--root", str(user.home), "tracewheel"]
    if status := subprocess.run(install, cwd=user.home).returncode:
        raise ProductError(f"`cargo install` exited {status}")
    return user.home / "bin" / "tracewheel"


def _check_checksums(packages: Path, findings: Findings) -> None:
    for package in sorted(path for path in packages.iterdir() if path.suffix != ".sha256"):
        with package.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        findings.equal(package.name, Path(f"{package}.sha256").read_text(), f"{digest}  {package.name}\n")


def _check_licences(user: Stranger, findings: Findings) -> None:
    """Only what is below a folder of this package counts, since pipx also installs pip."""
    paths = (path.relative_to(user.home) for path in user.home.rglob("*") if path.is_file())
    own = [path for path in paths if "tracewheel" in str(path) and LICENCE_FILE.search(str(path))]
    text = "".join((user.home / path).read_text(errors="replace") for path in own)
    findings.equal("missing from the licences", [words for words in IN_LICENCES if words not in text], [])


def _check_archive(user: Stranger, command: Path, findings: Findings) -> None:
    findings.equal("missing", [name for name in IN_ARCHIVE if not (command.parent / name).is_file()], [])
    findings.require(bool(COLOUR.search(_on_terminal(user, command, "--help"))), "help is never styled")
    for arguments, word in [(["--help"], b"Examples"), (["ingest", "--dry-run", str(SAMPLES)], b"Reading")]:
        shown = _on_terminal(user, command, *arguments, NO_COLOR="1")
        findings.require(word in shown and not COLOUR.search(shown), f"{arguments} showed {shown[:300]!r}")


def _on_terminal(user: Stranger, *command: str | Path, **variables: str) -> bytes:
    screen, terminal = pty.openpty()
    environment, shown = user.environment | variables | {"TERM": "xterm-256color"}, b""
    with subprocess.Popen(command, env=environment, cwd=user.home, stdout=terminal, stderr=terminal):
        os.close(terminal)
        # Linux ends a terminal's output with an error.
        with suppress(OSError):
            while piece := os.read(screen, 1 << 16):
                shown += piece
    os.close(screen)
    return shown


def _check_launcher(user: Stranger, command: Path, findings: Findings) -> None:
    findings.equal("the status of wrong usage", user.attempt(command, "--no-such-flag").returncode, 2)
    for sent, status in STATUS_AFTER.items():
        findings.equal(f"the status after {sent.name}", _serve_until(sent, user, command), status)
    alone = Stranger.new(user.home.parent / "alone", user.packages)
    done = alone.attempt(installers.npm(alone, (installers.LAUNCHER,)), "--version")
    is_told = re.match(r"error: the package tracewheel-linux-\S+ which holds the binary, is not", done.stderr)
    findings.require(done.returncode == 1 and bool(is_told), f"without its platform's package: {done}")


def _serve_until(sent: signal.Signals, user: Stranger, command: Path) -> int:
    """The signal goes to the launcher alone. The server shares its output, which so ends only when both have."""
    with subprocess.Popen(
        [command, "serve", "--listen", "127.0.0.1:0"],
        env=user.environment,
        cwd=user.home,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as launcher:
        try:
            if not (announced := next(filter(None, map(LISTENING.search, launcher.stderr or ())), None)):
                raise ProductError("`serve` announced no address")
            for path in ("", "main.js"):
                urllib.request.urlopen(f"{announced[1]}/{path}", timeout=PATIENCE_SECONDS).close()
            launcher.send_signal(sent)
            launcher.communicate(timeout=PATIENCE_SECONDS)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise ProductError(f"the server, with {sent.name}: {error}") from error
        finally:
            with suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)
    return launcher.returncode


def _check_debian(user: Stranger, _: Path, findings: Findings) -> None:
    root = user.home / "root"
    findings.equal("missing", [name for name in IN_DEBIAN if not (root / name).is_file()], [])
    findings.equal("enabled", list(root.rglob("*.wants/*")), [])
    findings.equal("damaged", installers.dpkg(user, "--verify", "tracewheel"), "")
    if user.attempt("sh", "-c", "command -v systemd-sysusers").returncode == 0:
        findings.require("tracewheel:" in (root / "etc/passwd").read_text(), "the service has no user")
    (root / "var/lib/tracewheel").mkdir()
    installers.dpkg(user, "--purge", "tracewheel")
    findings.equal("left by a purge", list(root.rglob("*tracewheel*")), [root / "var/lib/tracewheel"])


MORE_CHECKS: dict[Callable[[Stranger], Path], Callable[[Stranger, Path, Findings], None]] = {
    installers.archive: _check_archive,
    installers.npm: _check_launcher,
    installers.debian: _check_debian,
}


def _timed_report(install: Callable[[Stranger], Path], user: Stranger, logs: Path) -> tuple[Path, str, str]:
    """The installed command, its report, and a row of the table of seconds."""
    began = time.monotonic()
    command = install(user)
    installed = time.monotonic()
    user.run(command, "ingest", logs)
    ingested = time.monotonic()
    report = user.run(command, "report")
    ended = time.monotonic()
    seconds = (installed - began, ingested - installed, ended - ingested, ended - began)
    return command, report, f"| {install.__name__} | {' | '.join(f'{part:.1f} s' for part in seconds)} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--packages", type=existing_folder, help="what packaging/release.py built")
    source.add_argument("--binary", type=executable, help="pack this binary first")
    source.add_argument("--git", action="store_true", help="`cargo install` the checkout's last commit")
    parser.add_argument("--logs", type=existing_folder, default=SAMPLES, help="the user's own logs")
    arguments = parser.parse_args()

    findings, reports, rows = Findings(), [], []
    with tempfile.TemporaryDirectory(prefix="tracewheel-install-") as scratch:
        packages = _pack(arguments.binary, Path(scratch)) if arguments.binary else arguments.packages
        if packages:
            with findings.about("the checksums"):
                _check_checksums(packages, findings)
        for install in [git] if arguments.git else INSTALLERS:
            with findings.about(install.__name__), tempfile.TemporaryDirectory(dir=scratch) as folder:
                user = Stranger.new(Path(folder), packages)
                command, report, row = _timed_report(install, user, arguments.logs)
                reports.append(report)
                rows.append(row)
                findings.require(bool(re.search(r"\$\d", report)), f"the report has no spend: {report}")
                findings.equal("the report", report, reports[0])
                if packages:
                    _check_licences(user, findings)
                if install in MORE_CHECKS:
                    MORE_CHECKS[install](user, command, findings)
    print("", "| From | Install | Ingest | Report | In all |", "|---|---|---|---|---|", *rows, "", sep="\n")
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
