#!/usr/bin/env python3
"""`setup` asks first, installs a timer whose run works with no shell around it, and `--remove` undoes it.

The PATH holds only a stand-in for systemctl or launchctl, so the real ones are never run.
"""

import argparse
import os
import plistlib
import pty
import re
import select
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support.claude_log import ClaudeLog
from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError, attempt, executable, require
from support.server import PATIENCE_SECONDS, serving

# Each character means something to a shell, to systemd or to XML.
ODD = """a b'c"d%h$HOME${x}\\n&<é>`id`"""
STAND_IN = """#!/bin/sh
printf '%s\\n' "$*" >> {log}
case "$*" in *"${{FAILING:-nothing fails}}"*) echo refused >&2; exit 1 ;; esac
"""


class Laptop:
    """A home folder with an odd name, whose one log is where only a variable leads."""

    def __init__(self, binary: Path, folder: Path, scheduler: str | None) -> None:
        self.binary, self.folder, self.home, self.calls = binary, folder, folder / ODD, folder / "calls"
        self.units = self.home / ".config/systemd/user"
        ClaudeLog(self.home / "moved/projects").grow(1)
        (folder / "bin").mkdir()
        if scheduler:
            (folder / "bin" / scheduler).write_text(STAND_IN.format(log=shlex.quote(str(self.calls))))
            (folder / "bin" / scheduler).chmod(0o755)
        self.environment = {"HOME": str(self.home), "PATH": str(folder / "bin"), "CLAUDE_CONFIG_DIR": "moved"}

    def setup(self, *flags: str, status: int = 0, **variables: str) -> str:
        done = attempt([self.binary, "setup", *flags], self.environment | variables, self.home)
        require(done.returncode == status, f"`setup {shlex.join(flags)}` exited {done.returncode}: {done.stderr}")
        return done.stdout + done.stderr

    def answer_in_terminal(self, answer: str) -> None:
        keyboard, terminal = pty.openpty()
        command = [str(self.binary), "setup"]
        with subprocess.Popen(command, env=self.environment, cwd=self.home, stdin=terminal, stdout=terminal) as process:
            os.close(terminal)
            shown = b""
            while b"[y/N]" not in shown:
                if not select.select([keyboard], [], [], PATIENCE_SECONDS)[0]:
                    process.kill()
                    raise ProductError(f"it did not ask: {shown!r}")
                shown += os.read(keyboard, 4096)
            os.write(keyboard, answer.encode())
            require(process.wait(COMMAND_TIMEOUT_SECONDS) == 0, shown)
        os.close(keyboard)

    def files(self) -> set[Path]:
        return {path for path in self.home.rglob("*") if path.is_file()}

    def fire(self, command: list[str]) -> None:
        """As a scheduler would: in another folder, and with variables that are not the shell's."""
        environment = {
            "HOME": str(self.folder),
            "XDG_DATA_HOME": str(self.folder),
            "CODEX_HOME": str(self.folder / "other"),
        }
        ClaudeLog(self.folder / "other/sessions").path.write_text("This is no log, so reading it is a skip.\n")
        done = attempt(command, environment, self.folder)
        require(done.returncode == 0 and "Read 1 file" in done.stdout, done.stdout + done.stderr)
        require("0 files and 0 records skipped" in done.stdout, done.stdout)


def command_of(service: Path) -> list[str]:
    """Reads ExecStart by the rules of systemd.service(5), and fails on anything that systemd would expand."""
    [line] = re.findall(r"^ExecStart=(.*)$", service.read_text(), re.MULTILINE)
    require(not re.search(r"[%$\\]", re.sub(r'%%|\$\$|\\[\\"]', "", line)), line)
    return [word.replace("%%", "%").replace("$$", "$") for word in shlex.split(line)]


def verify(units: list[Path], folder: Path) -> None:
    """It only parses, and exits with 0 after most complaints."""
    if not (program := shutil.which("systemd-analyze")):
        print("There is no systemd-analyze, so the units were not verified.")
        return
    copies = [shutil.copy(unit, folder) for unit in units]
    environment = {"HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    done = attempt([program, "--user", "verify", *copies], environment, folder)
    require(done.returncode == 0 and "tracewheel-daily" not in done.stderr, done.stderr)


def check_systemd(laptop: Laptop) -> None:
    before = laptop.files()
    shown = laptop.setup()
    require("Claude Code: 1 file" in shown and "Persistent=true" in shown and "Nothing was written" in shown, shown)
    laptop.answer_in_terminal("\n")
    require(laptop.files() == before, "it wrote without a yes")
    require(set(laptop.calls.read_text().splitlines()) == {"--user show-environment"}, "it acted without a yes")
    require("no timer is installed" in laptop.setup("--yes", status=1, FAILING="enable"), "a failure was not told")
    require(laptop.files() == before, "a failed install left files")

    laptop.answer_in_terminal("y\n")
    service, timer = (laptop.units / f"tracewheel-daily.{kind}" for kind in ("service", "timer"))
    for file in laptop.files() - before:
        require(
            str(file) in shown and all(line in shown for line in file.read_text().splitlines()), f"{file} was not shown"
        )
    require(f"--user enable {timer}\n" in laptop.calls.read_text(), "the timer was not enabled")
    verify([service, timer], laptop.folder)

    (laptop.home / "own.toml").write_text('text = "none"\n')
    laptop.setup("--yes", "--store", "kept", "--config", "own.toml", f"--user=-{ODD}")
    installed = laptop.files() - before - {laptop.home / "own.toml"}
    laptop.fire(command_of(service))
    (laptop.folder / "store").symlink_to(laptop.home / "kept")
    product = Product(laptop.binary, laptop.folder)
    require(product.sql("select user_id from sessions") == [{"user_id": f"-{ODD}"}], "the label did not stay text")
    require(product.answer("store", "status")["summary"]["text"] == "none", "the settings were not used")

    kept = laptop.files() - installed
    laptop.calls.unlink()
    laptop.setup("--remove")
    require(
        laptop.files() == kept and "--user disable tracewheel-daily.timer" in laptop.calls.read_text(), "not undone"
    )
    service.write_text("[Unit]\n")
    require("move it away" in laptop.setup("--yes", status=1), "a unit of the user's own was replaced")
    require("No timer" in laptop.setup("--remove") and service.exists(), "a unit of the user's own was removed")


def check_launchd_push(laptop: Laptop) -> None:
    server_side = Product(laptop.binary, laptop.folder / "server")
    token = server_side.rows("tokens", "create", "laptop", "--role", "send")[0]["token"]
    before = laptop.files()
    with serving(server_side) as server:
        laptop.setup("--yes", "--to", server.url, status=1, TRACEWHEEL_TOKEN="twt_wrong")
        require(laptop.files() == before, "a timer was installed with a wrong token")
        shown = laptop.setup("--yes", "--to", server.url, TRACEWHEEL_TOKEN=token)
        holders = [file.name for file in laptop.files() if token in file.read_text()]
        require(
            holders == ["secrets.sh"] and token not in shown + laptop.calls.read_text(), f"the token is in {holders}"
        )
        require(all(file.stat().st_mode & 0o077 == 0 for file in laptop.files() - before), "others can read a file")

        file = laptop.home / "Library/LaunchAgents/tracewheel.daily.plist"
        agent = plistlib.loads(file.read_bytes())
        require(agent["RunAtLoad"] is True and agent["StartCalendarInterval"] == {"Hour": 12, "Minute": 0}, agent)
        require(f"bootstrap gui/{os.getuid()} {file}\n" in laptop.calls.read_text(), "the agent was not loaded")
        Path(agent["StandardOutPath"]).write_text("What a run printed.\n")
        laptop.fire(agent["ProgramArguments"])
        require(server.sql("select count(*) as count from sessions") == [{"count": 1}], "the push did not arrive")
    require("warning" in laptop.setup("--remove", FAILING="bootout"), "a failure was not told")
    require(laptop.files() == before, f"these were left: {laptop.files() - before}")


def check_no_timer(laptop: Laptop) -> None:
    before = laptop.files()
    shown = laptop.setup("--yes", status=1)
    require("cron" in shown and " ingest --store " in shown and "CLAUDE_CONFIG_DIR" in shown, shown)
    cached = laptop.folder / ".npm/_npx/0a1b/tracewheel"
    cached.parent.mkdir(parents=True)
    laptop.binary = Path(shutil.copy(laptop.binary, cached))
    require("is in a cache" in laptop.setup("--yes", status=1), "a throwaway binary was not noticed")
    require(laptop.files() == before, "it wrote a file")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    binary = parser.parse_args().binary
    for check, scheduler in [(check_systemd, "systemctl"), (check_launchd_push, "launchctl"), (check_no_timer, None)]:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                check(Laptop(binary, Path(scratch).resolve(), scheduler))
            except ProductError as error:
                sys.exit(f"FAILED: {check.__name__}: {error}")
    print("Both timers ask first, read or push the logs, and are removed whole.")


if __name__ == "__main__":
    main()
