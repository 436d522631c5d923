#!/usr/bin/env python3
"""A loss of power at any storage call leaves a sound store, with all that was acknowledged and no half of a change.

The writes of support/traced_writes.py run under `strace`, and support/volatile_disk.py replays their calls. Each
state that could survive is written to a folder, where it must verify and have the tables from before or after the
change. One model goes through all the writes, so what one leaves unsynced is still at risk in the next. Needs Linux.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support.durability import Tables
from support.findings import Findings
from support.product import NoStoreError, Product, ProductError, executable
from support.strace import Call
from support.traced_writes import Write, filled_tables, writes
from support.volatile_disk import Image, VolatileDisk, restore

REQUESTS, SHORT_REQUESTS = 7, 2


class Loss(NamedTuple):
    moment: str
    acknowledged: int
    image: Image


def _is_answer(call: Call) -> bool:
    """A client may have it as soon as the call begins."""
    return call.result is None and call.name.startswith(("write", "send")) and call.data().startswith(b"HTTP/1.1 200")


def _losses(disk: VolatileDisk, write: Write) -> Iterator[Loss]:
    answers = 0
    for number, call in enumerate(write.calls):
        is_answer = _is_answer(call)
        answers += is_answer
        if disk.replay(call) or is_answer:
            for variant, image in disk.survivors():
                yield Loss(f"after `{call.name}`, step {number} of the trace, if {variant}", answers, image)
    if (answers or 1) != len(write.stages) - 1:
        raise ProductError(f"the trace has {answers} answers for {len(write.stages) - 1} requests")
    for variant, image in disk.survivors():
        yield Loss(f"after the exit, if {variant}", len(write.stages) - 1, image)


def _outline(image: Image) -> object:
    """Leaves out what no reader should open: staged files, older manifests, and data that is not in the latest."""
    named = {path: contents for path, contents in image if not path.name.startswith(".staged-")}
    latest = max((path for path in named if path.parent.name == "manifests"), default=None)
    # The files that it has replaced are named last.
    listing = ((latest and named[latest]) or b"").partition(b'"retired":')[0]

    def matters(path: Path) -> bool:
        if path.parent.name == "data":
            return not listing or path.name.encode() in listing
        return path == latest or path.parent.name != "manifests"

    return frozenset((path, contents) for path, contents in named.items() if matters(path))


def _tables_of(image: Image, product: Product) -> Tables:
    shutil.rmtree(product.scratch, ignore_errors=True)
    product.scratch.mkdir()
    restore(image, product.scratch)
    try:
        return filled_tables(product)
    except NoStoreError:
        return {}


def _judge(write: Write, losses: list[Loss], survivor: Product, is_short: bool) -> int:
    """Returns how many states were opened. Those that an acknowledgement finds are judged again."""
    opened: dict[object, Tables] = {}
    for moment, acknowledged, image in losses:
        key = _outline(image) if is_short else image
        try:
            if key not in opened:
                opened[key] = _tables_of(image, survivor)
        except ProductError as error:
            raise ProductError(f"{moment}: {error}") from error
        if opened[key] not in (allowed := write.stages[acknowledged : acknowledged + 2]):
            found, *expected = ({name: rows for name, (rows, _) in one.items()} for one in (opened[key], *allowed))
            raise ProductError(f"{moment}, with {acknowledged} acknowledged: the rows are {found}, not of {expected}")
    return len(opened)


def _require_erased(disk: VolatileDisk, product: Product) -> None:
    for variant, image in disk.survivors():
        if back := sorted(str(path) for path, _ in image if not (product.scratch / path).exists()):
            raise ProductError(f"after the exit, if {variant}: {len(back)} deleted files are back, such as {back[0]}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument(
        "--short", action="store_true", help="open one of the states that differ only in unlisted files"
    )
    parser.add_argument("--only", metavar="TEXT", default="", help="judge only the writes whose title holds TEXT")
    parser.add_argument(
        "--ignore-syncs", choices=["files", "folders"], help="replay as if these were never synced, which must fail"
    )
    arguments = parser.parse_args()
    findings = Findings()
    with tempfile.TemporaryDirectory(prefix="tracewheel-lost-power-") as folder:
        # The trace has each open file's real path.
        product, survivor = (Product(arguments.binary, Path(folder).resolve() / name) for name in ("traced", "left"))
        disk = VolatileDisk(product.store, [arguments.ignore_syncs])
        try:
            for write in writes(product, SHORT_REQUESTS if arguments.short else REQUESTS):
                losses = list(_losses(disk, write))
                disk.require_true()
                if arguments.only not in write.title:
                    continue
                with findings.about(write.title):
                    states = _judge(write, losses, survivor, arguments.short)
                    findings.require(states > 1, "it changed nothing")
                    findings.note(f"{states} states verify, and have the tables from before or after")
                    if write.erases:
                        _require_erased(disk, product)
        except ProductError as error:
            sys.exit(f"FAILED: {error}")
    if not findings.checked:
        parser.error(f"no write's title holds `{arguments.only}`")
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
