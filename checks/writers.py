#!/usr/bin/env python3
"""Four writers with overlapping logs and a compaction, all at once, end with the tables of a serial run."""

import argparse
import os
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from support.durability import CALLS_PER_TURN, require_same, tables, write_log
from support.product import NoStoreError, Placed, Product, ProductError, executable
from support.s3 import s3_server

WRITERS = 4
SESSIONS = 6


def _write_logs(logs: Path, rounds: int) -> list[list[Path]]:
    """Each writer's folders, in order. Each has its own cut of the sessions that all share, and one of its own."""
    folders = [[logs / f"{writer}-{step}" for step in range(rounds)] for writer in range(WRITERS)]
    for writer, own in enumerate(folders):
        for step, folder in enumerate(own):
            for session in range(SESSIONS):
                write_log(folder / f"{session}.jsonl", session, 1 + step + (writer + session) % WRITERS)
            write_log(folder / "own.jsonl", SESSIONS + writer * rounds + step, 1)
    return folders


def _race(product: Product, folders: list[list[Path]]) -> int:
    """Returns how many compactions merged something before the writers were done."""
    done, has_store = threading.Event(), threading.Event()

    def write(own: list[Path]) -> None:
        for folder in own:
            product.answer("ingest", folder)
            has_store.set()

    def compact() -> int:
        merged = 0
        while not done.wait(0.05):
            # The writers also race to make the store, which may be missing until one of them has finished.
            with suppress(*([] if has_store.is_set() else [NoStoreError])):
                summary = product.answer("store", "compact")["summary"]
                merged += summary["merges"] > 0 and not done.is_set()
        return merged

    with ThreadPoolExecutor(WRITERS + 1) as pool:
        compactions = pool.submit(compact)
        try:
            list(pool.map(write, folders))
        finally:
            done.set()
        return compactions.result()


def check(binary: Path, scratch: Path, place: str, variables: dict[str, str], rounds: int) -> None:
    folders = _write_logs(scratch / "logs", rounds)
    serial, raced = Placed(binary, scratch, str(scratch / "serial")), Placed(binary, scratch, place, variables)
    serial.answer("ingest", scratch / "logs")
    expected = tables(serial)
    calls = CALLS_PER_TURN * (SESSIONS * (rounds + WRITERS - 1) + WRITERS * rounds)
    if expected["tool_calls"][0] != calls:
        raise ProductError(f"the serial run has {expected['tool_calls'][0]} calls, and the logs have {calls}")
    with suppress(NoStoreError):
        if raced.row("select count(*) as sessions from sessions")["sessions"]:
            raise ProductError(f"{place} is not empty")

    compactions = _race(raced, folders)
    require_same(tables(raced), expected, "after the race")
    if not compactions:
        raise ProductError("no compaction merged anything while the writers ran; give more --rounds")
    print(
        f"{WRITERS} writers made {WRITERS * rounds} ingests beside {compactions} compactions. "
        f"All {len(expected)} tables, with {calls} calls, equal a serial run's."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--store", metavar="URL", help="an empty s3:// store, reached with the AWS variables")
    where.add_argument("--s3", action="store_true", help="start SeaweedFS, and keep the store there")
    parser.add_argument("--rounds", type=int, default=10, help="the ingests of each writer (default: 10)")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        place, variables = str(scratch / "raced"), {}
        try:
            if arguments.store:
                place = arguments.store
                variables = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
            elif arguments.s3:
                server = stack.enter_context(s3_server(scratch / "s3"))
                place, variables = server.url("raced"), server.environment()
            check(arguments.binary, scratch, place, variables, arguments.rounds)
        except ProductError as error:
            sys.exit(f"FAILED: {error}")


if __name__ == "__main__":
    main()
