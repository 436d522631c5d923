"""Takes one new store through each kind of write, under `strace`."""

import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from support import strace
from support.durability import CALLS_PER_TURN, Tables, tables, write_log
from support.layout import segments_of
from support.numbered_spans import require_once_each, send
from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError
from support.server import serving


class Write(NamedTuple):
    title: str
    calls: list[strace.Call]
    # The tables before it, and after each acknowledgement: an answer of 200, or else the end of the process.
    stages: list[Tables]
    # Whether it also promises that the files it deletes are gone.
    erases: bool = False


def filled_tables(product: Product) -> Tables:
    """Without the empty ones, so that an empty store equals none."""
    return {name: table for name, table in tables(product).items() if table[0]}


def _command(product: Product, *arguments: str | Path) -> list[strace.Call]:
    trace = product.scratch / "trace"
    with subprocess.Popen(
        [*strace.tracer(trace), *product.command(*arguments)],
        env=product.environment(),
        cwd=product.scratch,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    ) as process:
        try:
            _, errors = process.communicate(timeout=COMMAND_TIMEOUT_SECONDS)
        finally:
            process.kill()
    if process.returncode != 0:
        raise ProductError(f"{arguments} exited {process.returncode} under strace: {errors.decode(errors='replace')}")
    return list(strace.calls(trace, process.pid))


def _receive(product: Product, before: Tables, requests: int) -> Write:
    trace, stages = product.scratch / "trace", [before]
    with serving(product, under=strace.tracer(trace)) as server:
        for number in range(1, requests + 1):
            send(server.url, number)
            stages.append(filled_tables(product))
        server.stop()
    require_once_each(product, range(1, requests + 1))
    return Write(
        "OTLP requests, and the derive of their journal", list(strace.calls(trace, server.process.pid)), stages
    )


def _counted(write: Write, *gains: int) -> Write:
    """The stages are the product's own answers, so each is held to the responses that it is known to add."""
    responses = [stage.get("model_calls", (0, 0))[0] for stage in write.stages]
    if (found := tuple(after - before for before, after in pairwise(responses))) != gains:
        raise ProductError(f"{write.title} added {found} responses in place of {gains}")
    return write


def writes(product: Product, requests: int) -> Iterator[Write]:
    """Each is made when it is asked for."""
    logs = product.scratch / "logs"

    def command(title: str, before: Tables, gained_turns: int, *arguments: str | Path) -> Write:
        write = Write(title, _command(product, *arguments), [before, filled_tables(product)])
        return _counted(write, gained_turns * CALLS_PER_TURN)

    for session in range(2):
        write_log(logs / f"{session}.jsonl", session, 1)
    yield (first := command("An ingest into a new store", {}, 2, "ingest", logs))
    write_log(logs / "0.jsonl", 0, 2)
    yield (second := command("An ingest that continues a session", first.stages[-1], 1, "ingest", logs))
    yield (received := _counted(_receive(product, second.stages[-1], requests), *[1] * requests))
    whole, segments = received.stages[-1], len(segments_of(product.store))
    yield Write("A compaction", _command(product, "store", "compact", "--now"), [whole, whole])
    if len(segments_of(product.store)) >= segments:
        raise ProductError("the compaction merged nothing")
    yield command("A forget", whole, -1, "store", "forget", "--user", "user1")._replace(erases=True)
