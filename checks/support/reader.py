"""Someone who types one page's commands, in a home folder of their own."""

import os
import re
import signal
import subprocess
import time
import urllib.request
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from support.pages import SavedFile
from support.product import COMMAND_TIMEOUT_SECONDS, ProductError
from support.server import LISTENING, PATIENCE_SECONDS, POLL_SECONDS

DEFAULT_STORE = ".local/share/tracewheel/store"
# The pages' weeks suit the demo of this day, so they move on with the calendar as the demo does.
WRITTEN_ON = date(2026, 12, 28)
WEEK = re.compile(r"\b(\d{4})-W(\d\d)\b")
ADDRESS = re.compile(r"\b(?:https?|s3|df)://[^/\s\"']+")
SERVER_ADDRESSES = ("https://tracewheel.example.com", "http://127.0.0.1:4318")
FOUND_SOMETHING = 3


def _moved_on(week: re.Match[str]) -> str:
    weeks_since = (datetime.now(UTC).date() - WRITTEN_ON).days // 7
    return f"{date.fromisocalendar(int(week[1]), int(week[2]), 1) + timedelta(weeks=weeks_since):%G-W%V}"


class Reader:
    def __init__(self, home: Path, path: str, stand_ins: dict[str, str]) -> None:
        self.home = home
        # No variable moves a folder, since the pages name the usual ones.
        self.environment = {"PATH": path, "HOME": str(home), "TZ": "UTC"}
        # Each address, id and token of the page, with the one that it is here.
        self.real = dict(stand_ins)
        self._left_running: list[subprocess.Popen[bytes]] = []

    def save(self, file: SavedFile) -> None:
        """Adds to the file, as one would to the settings. `STORE` is the store's folder."""
        store = self.environment.get("TRACEWHEEL_STORE", DEFAULT_STORE)
        path = self.home / re.sub("^STORE", lambda _: store, file.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as saved:
            saved.write(self._as_here(file.text))

    def type(self, line: str) -> str:
        """What the command prints. A server or watcher returns once it is ready, and runs until `leave`."""
        if line.startswith("export "):
            variables = self._run(f"{self._as_here(line, is_sent=False)} && env -0").split("\0")[:-1]
            self.environment = dict(variable.split("=", 1) for variable in variables)
            return ""
        # Something else on this machine may have the usual port, and only `demo` then takes another.
        command = self._as_here(line).replace("tracewheel serve", "tracewheel serve --listen 127.0.0.1:0")
        return self._run(command).replace(str(self.home), "~")

    def leave(self) -> list[str]:
        """Presses Ctrl-C on all that still runs, and names what then fails. A sender ends before its server."""
        failed = [str(process.args) for process in reversed(self._left_running) if _stop(process) != 0]
        self._left_running.clear()
        return failed

    def _as_here(self, text: str, is_sent: bool = True) -> str:
        for shown, real in self.real.items():
            text = text.replace(shown, real)
        strangers = set(ADDRESS.findall(text)) - set(self.real.values())
        if strangers and is_sent:
            raise ProductError(f"nothing stands in for {strangers.pop()}")
        return WEEK.sub(_moved_on, text)

    def _run(self, command: str) -> str:
        # A file, since a pipe that nobody drains would stall a server.
        log = self.home.with_name(f"{self.home.name}.{len(self._left_running)}.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["bash", "-o", "pipefail", "-c", command],
                env=self.environment,
                cwd=self.home,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._left_running.append(process)
        deadline = time.monotonic() + COMMAND_TIMEOUT_SECONDS
        while process.poll() is None:
            printed = log.read_text(errors="replace")
            if announced := LISTENING.search(printed):
                _open_first_page(announced[1])
                self.real |= dict.fromkeys(SERVER_ADDRESSES, announced[1])
                return log.read_text(errors="replace")
            if "Watching for changes" in printed:
                return printed
            if time.monotonic() > deadline:
                raise ProductError(f"it did not end in {COMMAND_TIMEOUT_SECONDS} seconds")
            time.sleep(POLL_SECONDS)
        self._left_running.pop()
        printed = log.read_text(errors="replace")
        if process.returncode not in ((0, FOUND_SOMETHING) if command.endswith("--check") else (0,)):
            raise ProductError(f"it exited {process.returncode}: {printed.strip()[-1000:]}")
        return printed


def _open_first_page(url: str) -> None:
    try:
        for path in ("", "main.js"):
            urllib.request.urlopen(f"{url}/{path}", timeout=PATIENCE_SECONDS).close()
    except OSError as error:
        raise ProductError(f"the server failed: {error}") from error


def _stop(process: subprocess.Popen[bytes]) -> int:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGINT)
    try:
        return process.wait(PATIENCE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return process.wait()
