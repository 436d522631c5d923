#!/usr/bin/env python3
"""`kill -9` at random points of a write loses no acknowledged row, and doubles none.

The writes are an ingest, a server's and a watcher's appends to the journal, the journal's derive, and a compaction.

A process spends most of its life starting up, so each kill is timed from when it begins to write: it comes
after a random number of new files in the store, and a random part of a millisecond or two.
"""

import argparse
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from support.claude_log import ClaudeLog
from support.durability import require_same, start, tables, write_log
from support.layout import journal_entries, latest_manifest, names_in
from support.numbered_spans import CONVERSATIONS, require_once_each, send, stored_spans, try_to_send
from support.processes import watching
from support.product import Product, ProductError, executable
from support.server import serving

PATIENCE_SECONDS = 120
POLL_SECONDS = 0.0002
SENDERS = 3
MOST_MISSES = 20
GROWTH_BYTES = 8_000


def _files(product: Product) -> set[str]:
    """Staged files are among them, so a kill can come in the middle of a file as well as between two."""
    return names_in(product.store, "data", "manifests", "journal")


def _commit(product: Product) -> str:
    return latest_manifest(product.store).name


def _kill(process: subprocess.Popen[bytes], product: Product, known: set[str], files: int, dice: random.Random) -> bool:
    """Kills it after so many new files. False if it ended first."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and len(_files(product) - known) < files:
        if time.monotonic() > deadline:
            process.kill()
            raise ProductError(f"the product wrote too little in {PATIENCE_SECONDS} seconds")
        time.sleep(POLL_SECONDS)
    time.sleep(dice.uniform(0, 0.002))
    process.kill()
    _, errors = process.communicate()
    if process.returncode not in (0, -signal.SIGKILL):
        raise ProductError(f"it exited {process.returncode} before the kill: {errors!r}")
    return process.returncode != 0


def _point(files: int, dice: random.Random) -> int:
    """The last file of a commit is the manifest, around which the most can go wrong."""
    return files if dice.random() < 0.3 else dice.randint(1, files)


def _copy(source: Product, name: str) -> Product:
    copy = Product(source.binary, source.scratch.with_name(name))
    shutil.rmtree(copy.scratch, ignore_errors=True)
    shutil.copytree(source.store, copy.store)
    return copy


def _command_kills(seed: Product, dice: random.Random, *arguments: str | Path) -> Iterator[str]:
    """Kills a command that makes one commit. Yields where each kill landed."""
    before, clean = tables(seed), _copy(seed, "clean")
    clean.answer(*arguments)
    after, files = tables(clean), len(_files(clean) - _files(seed))
    if _commit(clean) == _commit(seed):
        raise ProductError(f"{arguments} has nothing to do")
    misses = 0
    while misses < MOST_MISSES:
        product = _copy(seed, "killed")
        known = _files(product)
        point = _point(files, dice)
        if not _kill(start(product, *arguments), product, known, point, dice):
            misses += 1
            continue
        misses, landed = 0, _commit(product) != _commit(seed)
        require_same(tables(product), after if landed else before, f"{arguments} killed at file {point}")
        product.answer(*arguments)
        require_same(tables(product), after, f"{arguments} run again after a kill at file {point}")
        yield "after the commit" if landed else "before the commit"
    raise ProductError(f"{arguments} ended before the kill {MOST_MISSES} times in a row")


def _receive_kills(seed: Product, dice: random.Random) -> Iterator[str]:
    """One store goes through all the kills. As an exporter does, each round first sends again what had no answer.

    A server begins by deriving the journal that the last one left, so its first appends come beside that commit.
    """
    product, numbers = _copy(seed, "served"), count(1)
    acknowledged: set[int] = set()
    unanswered: list[int] = []

    def keep_sending(url: str, number: int) -> int:
        while try_to_send(url, number):
            acknowledged.add(number)
            number = next(numbers)
        return number

    while True:
        with ThreadPoolExecutor(SENDERS) as pool, serving(product) as server:
            send(server.url, first := next(numbers))
            acknowledged.add(first)
            known, starts = _files(product), unanswered or [next(numbers) for _ in range(SENDERS)]
            senders = [pool.submit(keep_sending, server.url, number) for number in starts]
            if not _kill(server.process, product, known, dice.randint(1, 60), dice):
                raise ProductError("the server ended by itself")
            unanswered = [sender.result() for sender in senders]
        stored = stored_spans(product)
        lost, doubled = acknowledged - set(stored), [number for number, rows in stored.items() if rows > 1]
        if lost or doubled or set(stored) - acknowledged - set(unanswered):
            raise ProductError(f"lost {sorted(lost)} and doubled {doubled}, of {len(acknowledged)} acknowledged spans")
        yield "after an append that was not answered" if set(stored) - acknowledged else "before an append"


def _watch_kills(seed: Product, dice: random.Random) -> Iterator[str]:
    """Kills a watcher as it appends what a log has gained. A plain ingest must then find its place in the log."""
    plain, log = _copy(seed, "plain"), ClaudeLog(seed.scratch / "live")
    stages = []
    for _ in range(2):
        log.grow(GROWTH_BYTES)
        plain.answer("ingest", log.path)
        stages.append((log.path.read_bytes(), tables(plain)))
    (first, before), (whole, after) = stages
    while True:
        product = _copy(seed, "killed")
        log.path.write_bytes(first)
        with watching(product, log.path.parent) as watcher:
            known = _files(product)
            with log.path.open("ab") as file:
                file.write(whole[len(first) :])
            if not _kill(watcher.running, product, known, 1, dice):
                raise ProductError("the watcher ended by itself")
        if not (product.store / "journal").is_dir():
            raise ProductError("the watcher did not append to the journal")
        landed = bool(journal_entries(product.store))
        require_same(tables(product), after if landed else before, "a watcher killed in an append")
        product.answer("ingest", log.path)
        require_same(tables(product), after, "an ingest after a watcher was killed")
        yield "after the append" if landed else "before the append"


def _derive_kills(seed: Product, dice: random.Random) -> Iterator[str]:
    """Kills a server in the derive with which it starts. The journal continues sessions that the tables have."""
    waiting, numbers = _copy(seed, "waiting"), range(1, 2 * CONVERSATIONS + 1)
    with serving(waiting) as server:
        for number in numbers[:CONVERSATIONS]:
            send(server.url, number)
        server.stop()
    with serving(waiting) as server:
        for number in numbers[CONVERSATIONS:]:
            send(server.url, number)
    if not journal_entries(waiting.store):
        raise ProductError("the server left nothing in the journal")
    clean = _copy(waiting, "clean")
    _derive(clean)
    require_once_each(clean, numbers)
    expected, files = tables(clean), len(_files(clean) - _files(waiting))
    while True:
        product, point = _copy(waiting, "killed"), _point(files, dice)
        known = _files(product)
        if not _kill(start(product, "serve", "--listen", "127.0.0.1:0"), product, known, point, dice):
            raise ProductError("the server ended by itself")
        landed, is_left = _commit(product) != _commit(waiting), bool(journal_entries(product.store))
        require_same(tables(product), expected, f"the derive killed at file {point}")
        _derive(product)
        require_same(tables(product), expected, f"the derive run again after a kill at file {point}")
        yield "before the commit" if not landed else "before its entries were deleted" if is_left else "after both"


def _derive(product: Product) -> None:
    with serving(product) as server:
        server.stop()


def _seed(binary: Path, scratch: Path) -> Product:
    """Three segments. `more` continues sessions in two of them, and adds others."""
    seed = Product(binary, scratch / "seed")
    for session in range(9):
        write_log(scratch / f"logs/{session // 3}/{session}.jsonl", session, 2)
    for folder in range(3):
        seed.answer("ingest", scratch / f"logs/{folder}")
    for session in (0, 4, 9, 10):
        write_log(scratch / f"more/{session}.jsonl", session, 4)
    return seed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("--kills", type=int, default=350, help="in all, a fifth of each kind (default: 350)")
    parser.add_argument("--seed", type=int, default=1, help="for the points; the timing still varies")
    arguments = parser.parse_args()
    dice = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        try:
            seed = _seed(arguments.binary, scratch)
            kinds = {
                "ingest": _command_kills(seed, dice, "ingest", scratch / "more"),
                "receive": _receive_kills(seed, dice),
                "watch": _watch_kills(seed, dice),
                "derive": _derive_kills(seed, dice),
                "compaction": _command_kills(seed, dice, "store", "compact"),
            }
            for index, (kind, kills) in enumerate(kinds.items()):
                landed = Counter(next(kills) for _ in range(index, arguments.kills, len(kinds)))
                places = ", ".join(f"{number} {place}" for place, number in landed.most_common())
                print(f"{kind}: {landed.total()} kills while it was writing ({places})", flush=True)
        except ProductError as error:
            sys.exit(f"FAILED with --seed {arguments.seed}: {error}")
    print("No acknowledged row was lost or doubled, and the store verified after every kill.")


if __name__ == "__main__":
    main()
