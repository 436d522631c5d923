#!/usr/bin/env python3
"""Writes a store from the sample logs, with its answers, as the fixture of a format version.

Run it once for a version. The test that opens the fixture shows that later builds still read it.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from support.judge import judge
from support.product import Product, executable

PROJECT = Path(__file__).resolve().parent.parent
SAMPLES = ("claude-code/current", "codex/fork", "harbor/claude", "otlp/genai", "own-agent/team")
REVIEWED = "db5b5fab-8f4d-4e27-9da1-494c73cf256d"
PRUNED_BEFORE = "2026-03-02T09:30:03Z"
# What the logs state, and so what no better rule may change.
QUERIES = (
    "select session_id, root_session_id, parent_session_id, agent, user_id, started_at from sessions order by 1",
    "select session_id, turn_id, started_at from turns order by 1, 2",
    "select model_call_id, turn_id, logged_model, input_tokens, output_tokens from model_calls order by 1",
    "select call_id, native_call_id, session_id, tool, exit_code, result_bytes from tool_calls order by 1",
    "select session_id, role, text from messages order by 1, 2, 3",
    "select session_id, source, passed, score, intervention_minutes from outcomes order by 1, 2",
    "select session_id, judge, passed, reason from judgements order by 1",
    "select reason, lines, count from skips order by 1",
)
EXPECTED_TABLES = {"events", "evidence", "file_edits", "judgements", "outcomes", "skips", "sources", "tombstones"}


def _judge(product: Product) -> None:
    verdict = {"passed": True, "outcome": 5, "execution": 4, "reason": "From a stand-in.", "wasted_calls": []}
    with judge(verdict) as url:
        settings = product.scratch / "judge.toml"
        settings.write_text(f"[judge]\nurl = '{url}'\nmodel = 'stand-in'\n")
        product.answer("--config", settings, "outcomes", "judge", "--limit", "1")


def _fill(product: Product) -> None:
    logs = product.scratch / "logs"
    for sample in SAMPLES:
        shutil.copytree(PROJECT / "samples/logs" / sample, logs / sample)
    with (logs / "own-agent/team/events-2.jsonl").open("a") as log:
        log.write("a line that is skipped\n")
    common = {"session_id": "gone", "user_id": "leaver", "agent": "shopbot", "timestamp": "2026-03-03T10:00:00Z"}
    events = [{**common, "kind": "prompt", "text": "Forget this."}, {**common, "kind": "model_call"}]
    (product.scratch / "forgotten.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events))
    (product.scratch / "reviews.csv").write_text(f"session,passed,minutes\n{REVIEWED},yes,12.5\n")

    product.answer("ingest", "logs", "forgotten.jsonl")
    product.answer("outcomes", "import", "reviews.csv")
    _judge(product)
    product.answer("store", "forget", "--user", "leaver")
    product.answer("store", "prune", "--before", PRUNED_BEFORE)
    product.answer("store", "compact", "--now")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("--to", type=Path, default=PROJECT / "cli/tests/it/stores/v1", help="a new folder")
    arguments = parser.parse_args()
    if arguments.to.exists():
        sys.exit(f"{arguments.to} exists, and a fixture is written only once")
    with tempfile.TemporaryDirectory(prefix="fixture-") as scratch:
        product = Product(arguments.binary, Path(scratch))
        _fill(product)
        answers = {query: [list(row.values()) for row in product.sql(query)] for query in QUERIES}
        stored = {file.name.split("-")[0] for file in (product.store / "data").iterdir()}
        if lacking := [query for query, rows in answers.items() if not rows] + sorted(EXPECTED_TABLES - stored):
            sys.exit(f"the fixture has no rows for: {lacking}")
        files = product.answer("store", "verify")["summary"]["files"]
        shutil.copytree(product.store, arguments.to / "store")
        shutil.copy(product.scratch / "forgotten.jsonl", arguments.to)
    (arguments.to / "expected.json").write_text(json.dumps({"files": files, "answers": answers}, indent=1) + "\n")
    print(f"Wrote {files} data files to {arguments.to}")


if __name__ == "__main__":
    main()
