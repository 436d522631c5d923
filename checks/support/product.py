"""Runs the binary on a scratch store, away from the logs and settings of whoever runs it."""

import argparse
import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Row = dict[str, Any]

SAMPLES = Path(__file__).resolve().parents[2] / "samples" / "logs"
COMMAND_TIMEOUT_SECONDS = 900
AGENT_AND_USER_FOLDERS = (
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
)


class ProductError(Exception):
    """A command failed, hung, or did not answer in the documented shape."""


class NoStoreError(ProductError):
    """Nothing has made the store yet."""


def require(holds: bool, complaint: object) -> None:
    if not holds:
        raise ProductError(str(complaint))


def executable(name: str) -> Path:
    """The argument type of a program, given by path or found on PATH."""
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return Path(found).resolve()


def existing_folder(name: str) -> Path:
    if not Path(name).is_dir():
        raise argparse.ArgumentTypeError(f"{name} is not a folder")
    return Path(name).resolve()


def scratch_environment(home: Path) -> dict[str, str]:
    """Inherits only PATH, so no variable can point a program at real logs or a real store."""
    home.mkdir(parents=True, exist_ok=True)
    folders = {name: str(home / name.lower()) for name in AGENT_AND_USER_FOLDERS}
    return {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(home), "TZ": "UTC", **folders}


def attempt(
    command: Sequence[str | Path], environment: dict[str, str], folder: Path
) -> subprocess.CompletedProcess[str]:
    """Runs a command to its end with no input. Its status is the caller's to judge."""
    try:
        return subprocess.run(
            command,
            env=environment,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise ProductError(str(error)) from error


@dataclass(frozen=True)
class Product:
    binary: Path
    scratch: Path

    @property
    def store(self) -> Path:
        return self.scratch / "store"

    def environment(self) -> dict[str, str]:
        return scratch_environment(self.scratch / "home")

    def command(self, *arguments: str | Path) -> list[str]:
        return [str(part) for part in (self.binary, "--store", self.store, "--format", "json", *arguments)]

    def answer(self, *arguments: str | Path) -> Row:
        shown = shlex.join(" ".join(str(argument).split()) for argument in arguments)
        done = attempt(self.command(*arguments), self.environment(), self.scratch)
        if done.returncode != 0:
            failure = NoStoreError if "there is no store at" in done.stderr else ProductError
            raise failure(f"`{shown}` exited {done.returncode}: {done.stderr.strip()}")
        try:
            answer = json.loads(done.stdout)
            return {**answer, "rows": list(answer["rows"])}
        except (ValueError, KeyError, TypeError) as error:
            raise ProductError(f"`{shown}` printed no JSON rows: {done.stdout[:200]!r}") from error

    def rows(self, *arguments: str | Path) -> list[Row]:
        rows: list[Row] = self.answer(*arguments)["rows"]
        return rows

    def sql(self, query: str) -> list[Row]:
        return self.rows("sql", query)

    def row(self, query: str) -> Row:
        rows = self.sql(query)
        if len(rows) != 1:
            raise ProductError(f"`{query}` gave {len(rows)} rows in place of one")
        return rows[0]


@dataclass(frozen=True)
class Placed(Product):
    """A product whose store is at any place that `--store` takes, with the variables that reach it."""

    place: str
    variables: dict[str, str] = field(default_factory=dict)
    flags: tuple[str | Path, ...] = ()

    def environment(self) -> dict[str, str]:
        # An executor keeps its jobs below TMPDIR, where the check of a cluster counts them.
        return super().environment() | self.variables | {"TMPDIR": str(self.scratch)}

    def command(self, *arguments: str | Path) -> list[str]:
        return [str(part) for part in (self.binary, "--store", self.place, "--format", "json", *self.flags, *arguments)]
