"""Made-up logs whose size is known, and a store's tables in a form that can be compared."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import duckdb

from support.product import Product, ProductError

START_SECONDS = 1_772_443_800
CALLS_PER_TURN = 6

# By table: its rows, and the sum of their hashes.
Tables = dict[str, tuple[int, int]]


def start(product: Product, *arguments: str | Path) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        product.command(*arguments),
        env=product.environment(),
        cwd=product.scratch,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )


def write_log(path: Path, session: int, turns: int) -> None:
    """A longer log of a session begins with the shorter one."""
    dice = random.Random(session)
    events: list[dict[str, object]] = []
    for turn in range(turns):
        events.append({"kind": "prompt", "text": f"Fix part {turn} of task {session}"})
        for call in range(CALLS_PER_TURN):
            events.append({"kind": "model_call", "input_tokens": dice.randrange(100, 9000), "output_tokens": 50})
            asked = {"kind": "tool_call", "id": f"{turn}-{call}", "tool": "bash"}
            result = {"exit_code": int(dice.random() < 0.2), "output": dice.randbytes(200).hex()}
            events.append(asked | {"arguments": {"command": f"./step{dice.randrange(4)}.sh"}} | result)
    common = {"session_id": f"s{session}", "agent": "bot", "model": "atlas", "user_id": f"user{session % 3}"}
    first = START_SECONDS + 600 * session
    lines = (json.dumps(common | event | {"timestamp": first + second}) for second, event in enumerate(events))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines))


def export(product: Product) -> Path:
    folder = product.scratch / "export"
    shutil.rmtree(folder, ignore_errors=True)
    product.answer("store", "export", folder)
    return folder


def tables(product: Product) -> Tables:
    """Also verifies the store. `sources` says how the logs came, which differs between runs."""
    product.answer("store", "verify")
    found = {}
    for folder in sorted(export(product).iterdir()):
        query = "select count(*), coalesce(sum(hash(cast(row as text))), 0) from read_parquet($files) as row"
        [(rows, digest)] = duckdb.execute(query, {"files": f"{folder}/*.parquet"}).fetchall()
        found[folder.name] = (rows, digest)
    del found["sources"]
    return found


def require_same(found: Tables, expected: Tables, what: str) -> None:
    if differing := [name for name in expected if found[name] != expected[name]]:
        counts = ", ".join(f"{name} ({found[name][0]} rows for {expected[name][0]})" for name in differing)
        raise ProductError(f"{what}: these tables differ: {counts}")
