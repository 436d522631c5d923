"""The manual's toy project: a repository, the sessions that made its commits, and an agent that can redo some."""

import json
import os
import subprocess
import uuid
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from support.product import Row

START = datetime(2026, 3, 2, 9, tzinfo=UTC)
WORKING_FOLDER = "/home/dev/src/shop"
TEST = """\
import unittest

from {module} import *


class Test(unittest.TestCase):
    def test_it(self):
        assert {expected}
"""
# It stands in for `claude`. `claude mcp add NAME -- COMMAND` starts the command, as the real one would later.
AGENT = """\
#!/bin/sh
case "$*" in
  "mcp add "*) shift 4; exec "$@" ;;
  *opus*) cp '{fixes}'/*.py . ;;
  *) cp '{fixes}'/cart.py . ;;
esac
"""


@dataclass(frozen=True)
class Task:
    """The agent's first edit is wrong, the person objects, and the second edit is right."""

    module: str
    signature: str
    prompt: str
    objection: str
    returns: tuple[str, str, str]
    expected: str

    def source(self, version: int) -> str:
        return f"def {self.signature}:\n    return {self.returns[version]}\n"


TASKS = (
    Task(
        "cart",
        "total(prices, tax_percent)",
        "Fix the cart total, so that it includes tax.",
        "No, that is wrong. The tax is a percentage, and you added it as an amount.",
        ("sum(prices)", "sum(prices) + tax_percent", "sum(prices) * (100 + tax_percent) // 100"),
        "total([200], 10) == 220",
    ),
    Task(
        "coupon",
        "redeem(price, amount)",
        "A coupon must never make a price negative. Fix it.",
        "That is still broken: a large coupon now raises the price.",
        ("price - amount", "abs(price - amount)", "max(price - amount, 0)"),
        "redeem(5, 20) == 0",
    ),
)


class Session:
    def __init__(self, number: int) -> None:
        self.id = str(uuid.uuid5(uuid.NAMESPACE_OID, f"shop {number}"))
        self.time = START + timedelta(days=number)
        self.lines: list[str] = []

    def prompt(self, text: str) -> None:
        self._add("user", {"content": text})

    def say(self, text: str) -> None:
        self._respond({"type": "text", "text": text}, "end_turn")

    def call(self, tool: str, arguments: Row, output: str) -> None:
        call_id = f"toolu_{self.id}_{len(self.lines)}"
        self._respond({"type": "tool_use", "id": call_id, "name": tool, "input": arguments}, "tool_use")
        self._add("user", {"content": [{"type": "tool_result", "tool_use_id": call_id, "content": output}]})

    def _respond(self, block: Row, stop_reason: str) -> None:
        usage = {"input_tokens": 400, "cache_read_input_tokens": 20_000, "output_tokens": 120}
        response = {"id": f"msg_{self.id}_{len(self.lines)}", "model": "claude-sonnet-4-5-20250929", "usage": usage}
        self._add("assistant", {**response, "content": [block], "stop_reason": stop_reason})

    def _add(self, role: str, message: Row) -> None:
        self.time += timedelta(seconds=2)
        parent, own = (str(uuid.uuid5(uuid.UUID(self.id), str(len(self.lines) + step))) for step in (0, 1))
        record = {
            "parentUuid": parent if self.lines else None,
            "isSidechain": False,
            "userType": "external",
            "cwd": WORKING_FOLDER,
            "sessionId": self.id,
            "version": "2.1.39",
            "gitBranch": "main",
            "type": role,
            "message": {"role": role, **message},
            "uuid": own,
            "timestamp": f"{self.time:%Y-%m-%dT%H:%M:%S}.000Z",
        }
        self.lines.append(json.dumps(record) + "\n")


def _git(folder: Path, *arguments: str | Path, at: datetime = START) -> str:
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        environment |= {f"GIT_{role}_NAME": "dev", f"GIT_{role}_EMAIL": "dev@example.com"}
        environment |= {f"GIT_{role}_DATE": at.isoformat()}
    command = ["git", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


def _commit(repository: Path, message: str, at: datetime) -> str:
    _git(repository, "add", "--all")
    return _git(repository, "commit", "--message", message, at=at)


def _work(task: Task, session: Session, repository: Path) -> None:
    module, test = f"{task.module}.py", f"test_{task.module}.py"
    path, test_source = f"{WORKING_FOLDER}/{module}", TEST.format(module=task.module, expected=task.expected)
    first, wrong, right = task.returns
    numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(task.source(0).splitlines(), 1))

    session.prompt(task.prompt)
    session.call("Read", {"file_path": path}, numbered)
    session.call("Edit", {"file_path": path, "old_string": first, "new_string": wrong}, "The file has been updated.")
    session.say("Done.")
    session.prompt(task.objection)
    session.call("Edit", {"file_path": path, "old_string": wrong, "new_string": right}, "The file has been updated.")
    session.call(
        "Write", {"file_path": f"{WORKING_FOLDER}/{test}", "content": test_source}, "File created successfully"
    )
    session.call("Bash", {"command": "python3 -m unittest"}, "Ran 1 test in 0.001s\n\nOK")
    (repository / module).write_text(task.source(2))
    (repository / test).write_text(test_source)
    committed = _commit(repository, task.prompt, session.time + timedelta(seconds=3))
    session.call("Bash", {"command": f"git add -A && git commit -m '{task.prompt}'"}, committed)
    session.say("It is fixed, and has a test.")


def build(folder: Path, clone: Path, logs: Path) -> None:
    """The clone's origin, and `bin/claude` with its fixes, go into `folder`."""
    origin, fixes, agent = folder / "shop", folder / "fixes", folder / "bin" / "claude"
    for needed in (origin, fixes, agent.parent, logs):
        needed.mkdir(parents=True)
    _git(origin, "init", "--initial-branch", "main")
    for task in TASKS:
        (origin / f"{task.module}.py").write_text(task.source(0))
        (fixes / f"{task.module}.py").write_text(task.source(2))
    _commit(origin, "Start", START)
    for number, task in enumerate(TASKS, 1):
        session = Session(number)
        _work(task, session, origin)
        (logs / f"{session.id}.jsonl").write_text("".join(session.lines))
    _git(folder, "clone", origin, clone)
    agent.write_text(AGENT.format(fixes=fixes))
    agent.chmod(0o755)
