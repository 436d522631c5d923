#!/usr/bin/env python3
"""Times questions over a large store, beside DuckDB's retry rate from the same files. Prints medians as Markdown.

The store is synthetic: the demo's sessions, or those of `--logs`, copied as support/grown_store.py describes.
Each question is timed as a whole process and through a running `serve`. A server keeps what it has read of the large
segments, and each scan leaves checkpoints in the cache folder. So questions are timed in these states:

- cold: each timing has a new server and an empty cache folder. For a metric, that server has answered another grouping;
- after a commit in the tested week: the server and the checkpoints stay, and a small session of that week is ingested;
- after a commit in the week under way: the same with a session of the week after it.

A store that is kept with `--store` keeps those sessions.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from enum import Enum
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from support import grown_store
from support.layout import segments_of
from support.measure import MEGABYTE, Measured, measure, peak_bytes_so_far, size_of
from support.product import COMMAND_TIMEOUT_SECONDS, Product, Row, executable, existing_folder
from support.server import Server, serving

# What a browser opens to one server.
CONNECTIONS = 6
SCAN = "regressions?window=1"
# No alert has been checked for, and a week need have nothing new.
MAY_BE_EMPTY = ("alerts", "report/new")


class State(Enum):
    COLD = "cold"
    NEW_COMMIT = "after a commit in the tested week"
    LATER_COMMIT = "after a commit in the week under way"


class Question(NamedTuple):
    title: str
    arguments: list[str]
    # The requests of one wave go out together, and the next wave waits for them.
    waves: list[list[str]]
    state: State = State.COLD
    # What a new server is asked first, so that it has the store open.
    opening: str = "metrics/tool_calls_per_turn"


class Tested(NamedTuple):
    """The week that a scan tests, and a model that has work in it."""

    week: str
    model: str


def _tested(product: Product) -> Tested:
    """As dashboards/web/pages/week/period.js finds it, which takes no scan."""
    complete = f"{datetime.now(UTC) - timedelta(weeks=1):%G-W%V}"
    rows = product.rows("metric", "tool_calls_per_turn", "--by", "week,model")
    worked = [Tested(row["week"], row["model"]) for row in rows if row["week"] and row["model"]]
    if not (earlier := [one for one in worked if one.week <= complete]):
        sys.exit("the store has no work in a complete week")
    return max(earlier)


def _first_page(headlines: list[Row], week: str) -> list[list[str]]:
    """As dashboards/web/main.js and pages/week ask."""
    frame = ["store", "metrics", "activity?by=week,model,agent,agent_version"]
    answers = [f"report/{part}?week={week}" for part in ("spend", "kept", "advice", "data", "new")]
    since = (datetime.strptime(f"{week}-1+0000", "%G-W%V-%u%z") - timedelta(weeks=11)).date()
    tiles = [f"metrics/{one['name']}?by=week&since={since}&until={week}" for one in headlines]
    charts = [f"metrics/{one['name']}?by=week,model" for one in headlines]
    return [
        frame,
        list(dict.fromkeys([SCAN, "activity?by=project,team,user,task_type", *answers, *tiles, *charts, "alerts"])),
    ]


def _questions(product: Product, tested: Tested) -> Iterator[Question]:
    headlines = [metric for metric in product.rows("metric") if metric["is_headline"]]
    # Cost is the one metric that is priced when it is asked for.
    for name in dict.fromkeys([*(metric["name"] for metric in headlines), "cost_per_turn_usd"]):
        chart = f"metrics/{name}?by=week,model"
        title, arguments = f"`{name}` by week and model", ["metric", name, "--by", "week,model"]
        yield Question(title, arguments, [[chart]], opening=f"metrics/{name}?by=model")
        if name == "tool_failure_rate":
            yield Question(f"{title}, {State.NEW_COMMIT.value}", [], [[chart]], State.NEW_COMMIT)
    page = _first_page(headlines, tested.week)
    for title, arguments, waves in [
        ("A regression scan", ["regressions"], [[SCAN]]),
        ("The first page", [], page),
        ("`report`", ["report", "--week", tested.week], [[f"report?week={tested.week}"]]),
    ]:
        for state in (State.COLD, State.NEW_COMMIT):
            yield Question(f"{title}, {state.value}", arguments, waves, state)
        yield Question(f"{title}, {State.LATER_COMMIT.value}", [], waves, State.LATER_COMMIT)
    # Segments are searched from the newest, and these are in the oldest.
    session = product.row("select min(root_session_id) as id from messages")["id"]
    yield Question("Opening a session", ["show", session], [[f"sessions/{session}"]])


def _commit_session(product: Product, tested: Tested, weeks_later: int = 0) -> None:
    # A Thursday, so that it is in that week in every time zone.
    day = datetime.strptime(f"{tested.week}-4", "%G-W%V-%u").replace(tzinfo=UTC)
    start = (day + timedelta(weeks=weeks_later)).timestamp()
    events: list[Row] = [
        {"kind": "prompt", "text": "Fix the cart total."},
        {"kind": "model_call", "input_tokens": 900, "output_tokens": 50},
        {"kind": "tool_call", "tool": "read_file", "arguments": {"path": "src/cart.py"}, "status": "ok"},
    ]
    common = {"session_id": str(uuid.uuid4()), "agent": "bot", "model": tested.model}
    log = product.scratch / f"{common['session_id']}.jsonl"
    lines = (json.dumps(common | event | {"timestamp": start + second}) for second, event in enumerate(events))
    log.write_text("".join(f"{line}\n" for line in lines))
    product.answer("ingest", "--strict", log)
    log.unlink()


def _prepare(product: Product, tested: Tested, state: State) -> None:
    """The round that warms the caches leaves the checkpoints that a later one finds."""
    if state is State.NEW_COMMIT:
        _commit_session(product, tested)
    elif state is State.LATER_COMMIT:
        _commit_session(product, tested, weeks_later=1)
    elif (cache := Path(product.environment()["XDG_CACHE_HOME"])).exists():
        shutil.rmtree(cache)


def _run(command: list[str], product: Product) -> Measured:
    done = measure(command, product.environment())
    if done.status != 0:
        sys.exit(f"{shlex.join(command[:8])} exited {done.status}: {done.errors}")
    return done


def _serve(server: Server, question: Question) -> float:
    ask = partial(server.rows, timeout=COMMAND_TIMEOUT_SECONDS)
    start = time.perf_counter()
    with ThreadPoolExecutor(CONNECTIONS) as browser:
        for wave in question.waves:
            for route, rows in zip(wave, browser.map(ask, wave), strict=True):
                if not rows and not route.startswith(MAY_BE_EMPTY):
                    sys.exit(f"{route} has no rows")
    return time.perf_counter() - start


def _repeat(title: str, rounds: int, run: Callable[[], tuple[float, float]]) -> tuple[float, float]:
    """The median seconds and bytes, after a round that warms the caches."""
    seconds, peaks = zip(*[run() for _ in range(rounds + 1)][1:], strict=True)
    print(f"{title}: {median(seconds):.3f} s", file=sys.stderr)
    return median(seconds), median(peaks)


def _table(product: Product, rounds: int, only: str) -> Iterator[str]:
    tested = _tested(product)
    available = list(_questions(product, tested))
    if not (questions := [question for question in available if only in question.title]):
        sys.exit(f"no title holds `{only}`; there are: {'; '.join(question.title for question in available)}")

    def peer() -> tuple[float, float]:
        script = Path(__file__).resolve().parent / "support" / "duckdb_retries.py"
        done = _run([sys.executable, str(script), *grown_store.files_of(product.store, "tool_calls")], product)
        return float(done.output.split()[-1]), done.peak_bytes

    def process(question: Question) -> tuple[float, float]:
        _prepare(product, tested, question.state)
        done = _run(product.command(*question.arguments), product)
        return done.wall_seconds, done.peak_bytes

    def served(server: Server, question: Question) -> tuple[float, float]:
        _prepare(product, tested, question.state)
        return _serve(server, question), peak_bytes_so_far(server.process.pid)

    def served_anew(question: Question) -> tuple[float, float]:
        with serving(product) as server:
            server.rows(question.opening, timeout=COMMAND_TIMEOUT_SECONDS)
            return served(server, question)

    def all_served(question: Question) -> tuple[float, float]:
        title = f"{question.title}, served"
        if question.state is State.COLD:
            return _repeat(title, rounds, partial(served_anew, question))
        # A server of its own, so that the peak is this question's.
        with serving(product) as server:
            return _repeat(title, rounds, partial(served, server, question))

    peer_seconds, peer_bytes = _repeat("DuckDB", rounds, peer)

    def cells(seconds: float, peak: float) -> str:
        return f"{seconds:.2f} s | {peer_seconds / seconds:.1f} | {peak / MEGABYTE:,.0f} MB"

    yield "| Question | Served | DuckDB / it | Peak memory | As a process | DuckDB / it | Peak memory |"
    yield "|---|---:|---:|---:|---:|---:|---:|"
    yield f"| DuckDB: retry rate with a window, the query alone | {cells(peer_seconds, peer_bytes)} | | | |"
    for question in questions:
        warm = cells(*all_served(question))
        whole = cells(*_repeat(question.title, rounds, partial(process, question))) if question.arguments else "| |"
        yield f"| {question.title} | {warm} | {whole} |"


def _fill(product: Product, logs: Path | None, calls: int) -> None:
    product.answer(*(("ingest", logs) if logs else ("demo", "--no-serve")))
    # A child's peak memory starts at its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as apart:
        apart.submit(grown_store.grow, product.store, calls).result()
    # Each commit merges some of the small copies, which spoils their weeks' checkpoints. A real store is past that.
    tested, segments = _tested(product), sys.maxsize
    while len(segments_of(product.store)) <= segments:
        segments = len(segments_of(product.store))
        _commit_session(product, tested)
    product.answer("store", "verify")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable, help="a release build")
    parser.add_argument("--calls", type=int, default=10_000_000, help="tool calls in the store, at least")
    parser.add_argument("--logs", type=existing_folder, help="logs to copy, in place of the demo's")
    parser.add_argument("--store", type=Path, help="a folder to keep the store in, or that holds it from a run before")
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds, after one that warms the caches")
    parser.add_argument("--only", metavar="TEXT", default="", help="time only the questions whose title holds TEXT")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")

    with tempfile.TemporaryDirectory(prefix="tracewheel-benchmark-") as scratch:
        product = Product(arguments.binary, (arguments.store or Path(scratch)).resolve())
        if not product.store.exists():
            _fill(product, arguments.logs, arguments.calls)
        held = product.answer("store", "status")["summary"]
        if held["tool_calls"] < arguments.calls:
            sys.exit(f"{product.store} has only {held['tool_calls']:,} calls; delete it, and it is made again")
        table = list(_table(product, arguments.rounds, arguments.only))
        print(
            f"{held['tool_calls']:,} tool calls in {held['turns']:,} turns and {held['sessions']:,} sessions; "
            f"{len(grown_store.files_of(product.store, 'sessions'))} segments, "
            f"{size_of(product.store) / MEGABYTE:,.0f} MB. "
            f"{os.cpu_count()} cores. Medians of {arguments.rounds} rounds.\n"
        )
        print(*table, sep="\n")


if __name__ == "__main__":
    main()
