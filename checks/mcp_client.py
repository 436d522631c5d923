#!/usr/bin/env python3
"""The official Python client asks `tracewheel mcp`, which answers as the commands do, and leaks and writes nothing."""

import argparse
import asyncio
import json
import math
import sys
import tempfile
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import TextContent

from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError, Row, executable, require

MOST_BYTES = 24_000
MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
WEEKS = ("2026-W10", "2026-W11")
# Each is in every transcript, and in nothing else.
PRIVATE = {"prompt": "walrus", "command": "narwhal", "path": "pangolin", "output": "axolotl", "folder": "quokka"}
# A million input tokens cost a dollar, so each response costs ten cents.
SETTINGS = """\
[prices]
atlas = { input = 1, output = 0 }
[guardrails]
denied_commands = ["narwhal"]
"""
# Each session's week, project and model. All of the rise, from two sessions to five, is in `lab`.
SESSIONS = [(0, "shop", "atlas")] * 2 + [(1, "shop", "atlas")] * 2 + [(1, "lab", "atlas")] * 3 + [(1, "lab", "nova")]
CALLS = 30
SESSION_USD = CALLS * 0.1
TRANSCRIPT_TOOLS = {"sessions", "session", "sql", "anomalies", "advice", "cases"}
WRITES = ("alerts_ack", "advice_adopt", "advice_dismiss", "cases_label", "cases_remove")


def write_session(folder: Path, number: int, week: int, project: str, model: str) -> None:
    """A prompt, and then a failing command, a read, an edit and a garbled call, over and over."""
    session, cwd = str(uuid.UUID(int=number + 1, version=4)), f"/home/dev/{PRIVATE['folder']}/{project}"
    path = f"{cwd}/{PRIVATE['path']}.py"
    tools: list[tuple[str, Row]] = [
        ("Bash", {"command": f"{PRIVATE['command']} --check"}),
        ("Read", {"file_path": path}),
        ("Edit", {"file_path": path, "old_string": "total = 1", "new_string": "total = 2"}),
        (f'Bash" ><parameter name="command">{PRIVATE["command"]} {path}', {}),
    ]
    messages: list[Row] = [{"role": "user", "content": f"Fix the {PRIVATE['prompt']} total."}]
    for call in range(CALLS):
        (name, arguments), call_id = tools[call % len(tools)], f"toolu_{number}_{call}"
        use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        usage = {"input_tokens": 100_000, "cache_read_input_tokens": 0, "output_tokens": 90}
        response = {"id": f"msg_{number}_{call}", "model": model, "stop_reason": "tool_use", "usage": usage}
        output = f"{PRIVATE['output']} {call}\n" * 300 if arguments else f"Error: No such tool available: {name}"
        result = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": "Bash" in name}
        messages += [{"role": "assistant", "content": [use], **response}, {"role": "user", "content": [result]}]
    with (folder / f"{session}.jsonl").open("w") as log:
        for step, message in enumerate(messages):
            at = MONDAY + timedelta(weeks=week, hours=number, seconds=step)
            envelope = {"sessionId": session, "uuid": f"{session}-{step}", "cwd": cwd, "version": "2.1.39"}
            print(
                json.dumps({"type": message["role"], "message": message, "timestamp": at.isoformat(), **envelope}),
                file=log,
            )


def fill(product: Product) -> None:
    logs = product.scratch / "logs"
    logs.mkdir()
    for number, session in enumerate(SESSIONS):
        write_session(logs, number, *session)
    product.store.mkdir()
    (product.store / "tracewheel.toml").write_text(SETTINGS)
    product.answer("ingest", logs, "--strict")


@asynccontextmanager
async def connected(product: Product, *flags: str, mode: str = "auto") -> AsyncIterator[Client]:
    """The client hands over each line of standard output that is no message as an exception."""
    strays: list[Exception] = []

    async def note_stray(message: object) -> None:
        if isinstance(message, Exception):
            strays.append(message)

    program, *arguments = product.command("mcp", *flags)
    server = StdioServerParameters(command=program, args=arguments, env=product.environment(), cwd=product.scratch)
    async with Client(
        server, mode=mode, message_handler=note_stray, read_timeout_seconds=COMMAND_TIMEOUT_SECONDS
    ) as client:
        yield client
    require(not strays, f"standard output had more than the protocol: {strays}")


async def call(client: Client, tool: str, arguments: Row) -> tuple[bool, str]:
    """Whether it was refused, and its text."""
    result = await client.call_tool(tool, arguments)
    text = "".join(part.text for part in result.content if isinstance(part, TextContent))
    require(0 < len(text.encode()) <= MOST_BYTES, f"`{tool}` gave {len(text.encode())} bytes")
    return bool(result.is_error), text


async def ask(client: Client, tool: str, **arguments: Any) -> Row:
    is_refused, text = await call(client, tool, arguments)
    require(not is_refused, f"`{tool}` refused {arguments}: {text}")
    answer: Row = json.loads(text)
    return answer


async def require_absent(client: Client, tools: tuple[str, ...]) -> None:
    for tool in tools:
        try:
            await client.call_tool(tool, {})
        except MCPError:
            continue
        raise ProductError(f"`{tool}` can be called")


async def ask_everything(client: Client, product: Product) -> str:
    """Calls every tool, and returns all that came back, refusals included."""
    session = product.sql("select min(session_id) as id from sessions")[0]["id"]
    values = {"name": "tool_failure_rate", "id": session, "run": "none", "query": "select 1", "week": WEEKS[1]}
    values |= {"from": f"week={WEEKS[0]}", "to": f"week={WEEKS[1]}", "a": "one", "b": "other"}
    texts = []
    for tool in (await client.list_tools()).tools:
        require(bool(tool.annotations and tool.annotations.read_only_hint), f"`{tool.name}` is not marked read-only")
        arguments = {name: value for name, value in values.items() if name in tool.input_schema["properties"]}
        is_refused, text = await call(client, tool.name, arguments)
        # This store has no runs.
        require(not is_refused or tool.name.startswith("run"), f"`{tool.name}` refused {arguments}: {text}")
        texts.append(text)
    for by in ("session,turn,tool", "project,user,error_class"):
        texts.append(json.dumps(await ask(client, "metric", name="tool_failure_rate", by=[by])))
    return "\n".join(texts)


async def check_why_spend_rose(client: Client, product: Product) -> None:
    """The steps of the server's instructions."""
    require("why spend rose" in (client.instructions or ""), "the instructions did not arrive")
    spent = await ask(client, "spend", by=["week", "project"], columns=["week", "project", "usd"])
    groups = [(WEEKS[0], "shop", 2), (WEEKS[1], "lab", 3), (WEEKS[1], "shop", 2)]
    expected = [{"week": week, "project": project, "usd": count * SESSION_USD} for week, project, count in groups]
    require(spent["rows"] == expected, f"spend gave {spent['rows']}")
    printed = product.answer("spend", "--by", "week,project")
    require(math.isclose(spent["summary"]["total_usd"], printed["summary"]["total_usd"]), "the totals differ")
    require(spent["warnings"] == printed["warnings"] and "nova is unpriced" in str(spent), "a warning was lost")

    told = str((await ask(client, "report_spend", week=WEEKS[1]))["rows"])
    require("$15 at list prices, for 6 prompts" in told and "up 150% from $6.00" in told, told)
    turns = (await ask(client, "metric", name="cost_per_turn_usd", by=["week"]))["rows"]
    found = [(row["denominator"] + row["left_out"], row["value"]) for row in turns]
    require(found == [(2, SESSION_USD), (6, SESSION_USD)], f"the turns and their costs are {found}")
    mistakes: dict[str, Row] = {
        "since": {"sinse": WEEKS[1]},
        "colour": {"by": ["colour"]},
        "usd": {"columns": ["cost"]},
    }
    for word, wrong in mistakes.items():
        is_refused, text = await call(client, "spend", wrong)
        require(is_refused and word in text, f"{wrong} gave {text}")


async def check_reader(product: Product) -> None:
    async with connected(product) as client:
        await check_why_spend_rose(client, product)
        names = {tool.name for tool in (await client.list_tools()).tools}
        require(not names & TRANSCRIPT_TOOLS, f"a reader is offered {names & TRANSCRIPT_TOOLS}")
        await require_absent(client, (*TRANSCRIPT_TOOLS, *WRITES))
        told = await ask_everything(client, product)
        leaked = [what for what, word in {**PRIVATE, "store": str(product.store)}.items() if word in told]
        require(not leaked, f"a reader was shown: {leaked}")


async def check_full(product: Product) -> None:
    async with connected(product, "--role", "full", mode="legacy") as client:
        told = await ask_everything(client, product)
        withheld = [what for what, word in PRIVATE.items() if word not in told]
        require(not withheld, f"the full role was not shown, so the reader's check proves nothing of: {withheld}")
        await require_absent(client, WRITES)
        copy = product.scratch / "copy.csv"
        for statement in ("create table t as select 1", "drop table turns", f"copy (select 1) to '{copy}'"):
            require((await call(client, "sql", {"query": statement}))[0], f"`{statement}` was not refused")

        session = product.sql("select min(session_id) as id from sessions")[0]["id"]
        steps: list[Row] = []
        while "go on from offset" in str(
            (page := await ask(client, "session", id=session, offset=len(steps)))["warnings"]
        ):
            steps += page["rows"]
            require(bool(page["rows"]) and f"offset {len(steps)}," in str(page["warnings"]), str(page["warnings"]))
        whole = [row["step"] for row in product.rows("show", session)]
        require(bool(steps) and [row["step"] for row in steps + page["rows"]] == whole, "the pages are not the replay")


async def check_limited(product: Product) -> None:
    async with connected(product, "--role", "full", "--project", "shop") as client:
        spent = await ask(client, "spend", by=["project"], columns=["project", "usd"])
        require(spent["rows"] == [{"project": "shop", "usd": 4 * SESSION_USD}], f"spend gave {spent['rows']}")
        require("Only these projects are counted: shop." in spent["warnings"], "the limit is not told")
        projects = await ask(client, "sql", query="select distinct project from sessions")
        require(projects["rows"] == [{"project": "shop"}], f"SQL gave {projects['rows']}")
        await require_absent(client, ("cases",))


def files(product: Product) -> dict[Path, bytes]:
    """All but the cache, where a scan keeps what only saves time."""
    cache = product.environment()["XDG_CACHE_HOME"]
    found = (path for path in product.scratch.rglob("*") if path.is_file() and not path.is_relative_to(cache))
    return {path: path.read_bytes() for path in found}


async def check(product: Product) -> None:
    fill(product)
    before = files(product)
    for one in (check_reader, check_full, check_limited):
        await one(product)
    require(files(product) == before, "a question changed a file")
    print("The client's answers are the commands', a reader sees no transcript, and nothing was written.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            asyncio.run(check(Product(parser.parse_args().binary, Path(scratch))))
        # The client's task groups wrap what is raised inside them.
        except* ProductError as group:
            cause: BaseException = group
            while isinstance(cause, BaseExceptionGroup):
                cause = cause.exceptions[0]
            sys.exit(f"FAILED: {cause}")


if __name__ == "__main__":
    main()
