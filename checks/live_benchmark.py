#!/usr/bin/env python3
"""Measures what small writes cost: a long session that grows under `ingest --watch`, and one-span OTLP requests.

Needs Linux. Prints Markdown, and exits with 1 only if the store ends with the wrong rows.
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from support.claude_log import ClaudeLog
from support.durability import require_same, tables
from support.layout import journal_entries, latest_manifest
from support.measure import MEGABYTE, cpu_seconds_so_far, peak_bytes_so_far, written_bytes_so_far
from support.numbered_spans import require_once_each, send
from support.processes import Process, wait_until, watching
from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError, executable
from support.server import serving

GROWTH_BYTES = 32_000
PROBES = 3
# Longer than a watcher's pause between two looks, so that its work on the last append is counted.
SETTLE_SECONDS = 3


class Probe(NamedTuple):
    delay_seconds: float
    query_seconds: float


def _beats(count: int, pause: float) -> Iterator[int]:
    """Counts from 1, on a schedule that a slow step does not shift."""
    start = time.monotonic()
    for beat in range(count):
        time.sleep(max(0, start + beat * pause - time.monotonic()))
        yield beat + 1


def _writes(product: Product) -> set[str]:
    return journal_entries(product.store) | {latest_manifest(product.store).name}


def _shows(product: Product, calls: int) -> bool:
    return bool(product.row("select count(*) as calls from tool_calls")["calls"] >= calls)


def _probe(product: Product, watcher: Process, known: set[str], calls: int, appended_at: float) -> Probe:
    """A query derives the whole session, so one that began too early would only delay the one that can see the call."""
    wait_until("the watcher to write", lambda: _writes(product) - known, watcher, seconds=COMMAND_TIMEOUT_SECONDS)
    while (asked_at := time.monotonic()) < appended_at + COMMAND_TIMEOUT_SECONDS:
        if _shows(product, calls):
            return Probe(time.monotonic() - appended_at, time.monotonic() - asked_at)
        watcher.require_running()
    raise ProductError(f"an appended call did not show in {COMMAND_TIMEOUT_SECONDS} seconds")


def _watch(binary: Path, scratch: Path, megabytes: float, seconds: int) -> Iterator[tuple[str, str]]:
    product, log = Product(binary, scratch / "watched"), ClaudeLog(scratch / "logs")
    first_bytes, appended, probes = log.grow(int(megabytes * MEGABYTE)), 0, []
    probed = {1 + seconds * (2 * number + 1) // (2 * PROBES) for number in range(PROBES)}
    with ThreadPoolExecutor(PROBES) as pool, watching(product, log.path.parent) as watcher:
        pid, start = watcher.running.pid, time.monotonic()
        written, cpu = -written_bytes_so_far(pid), -cpu_seconds_so_far(pid)
        for beat in _beats(seconds, 1):
            known = _writes(product)
            appended += log.grow(GROWTH_BYTES)
            if beat in probed:
                probes.append(pool.submit(_probe, product, watcher, known, log.calls, time.monotonic()))
        time.sleep(SETTLE_SECONDS)
        watcher.require_running()
        written, cpu = written + written_bytes_so_far(pid), cpu + cpu_seconds_so_far(pid)
        elapsed, peak_bytes = time.monotonic() - start, peak_bytes_so_far(pid)
        delays, queries = zip(*(probe.result() for probe in probes), strict=True)
        wait_until("the last call", lambda: _shows(product, log.calls), watcher, seconds=COMMAND_TIMEOUT_SECONDS)

    session = f"{first_bytes / MEGABYTE:,.1f} MB, then {appended / MEGABYTE:.2f} MB in {seconds} s; {log.calls:,} calls"
    yield "A watched session", session
    yield "Bytes written for each one appended", f"{written / appended:.1f}"
    yield "The watcher's share of a core", f"{cpu / elapsed:.1%} ({cpu:.1f} s in {elapsed:.0f} s)"
    yield "Its peak memory, the first ingest included", f"{peak_bytes / MEGABYTE:,.0f} MB"
    yield "From an append to another process's answer with it", ", ".join(f"{delay:.1f} s" for delay in delays)
    yield "Of that, the query", ", ".join(f"{query:.1f} s" for query in queries)
    plain = Product(binary, scratch / "plain")
    plain.answer("ingest", "--strict", log.path)
    expected = tables(plain)
    if expected["tool_calls"][0] != log.calls:
        raise ProductError(f"a plain ingest has {expected['tool_calls'][0]} calls, and the log has {log.calls}")
    require_same(tables(product), expected, "the watcher's store against a plain ingest")


def _trickle(binary: Path, scratch: Path, requests: int, pause: float) -> tuple[str, str]:
    product = Product(binary, scratch / "served")
    with serving(product) as server:
        for number in _beats(requests, pause):
            send(server.url, number)
    files = Counter(path.relative_to(product.store).parts[0] for path in product.store.rglob("*") if path.is_file())
    require_once_each(product, range(1, requests + 1))
    places = ", ".join(f"{count} in `{place}`" for place, count in files.most_common())
    return f"Files after {requests} one-span OTLP requests, {pause:g} s apart", f"{files.total()}: {places}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable, help="a release build")
    parser.add_argument("--megabytes", type=float, default=100, help="the session's size at first (default: 100)")
    parser.add_argument("--seconds", type=int, default=90, help="for how long it gains 32 KB a second (default: 90)")
    parser.add_argument("--requests", type=int, default=90, help="OTLP requests (default: 90)")
    parser.add_argument("--pause", type=float, default=1, help="the seconds between them (default: 1)")
    arguments = parser.parse_args()
    if min(arguments.megabytes, arguments.seconds, arguments.requests) <= 0 or arguments.pause < 0:
        parser.error("--pause must be 0 or more, and every other number above 0")
    print(f"| On {os.cpu_count()} cores | |\n|---|---|")
    with tempfile.TemporaryDirectory(prefix="tracewheel-live-benchmark-") as folder:
        where = arguments.binary, Path(folder)
        try:
            for row in _watch(*where, arguments.megabytes, arguments.seconds):
                print("| {} | {} |".format(*row), flush=True)
            print("| {} | {} |".format(*_trickle(*where, arguments.requests, arguments.pause)))
        except ProductError as error:
            sys.exit(f"FAILED: {error}")
    print("\nAfter `kill -9`, the watcher's tables equal a plain ingest's, and the server's have each span once.")


if __name__ == "__main__":
    main()
