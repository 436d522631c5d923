#!/usr/bin/env python3
"""Prints how the estimate of output tokens agrees with the responses of Claude Code whose count is final.

Those counts are replaced by placeholders in a copy of the logs. Exits 1 if the total is off by over 5%.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

from expectations.stores import Stores
from support.product import Product, executable, existing_folder

MOST_ERROR = 0.05
FINAL = re.compile(rb'"stop_reason": ?"\w+"')
OUTPUT = re.compile(rb'"output_tokens": ?\d+')


def hide_counts(source: Path, target: Path) -> dict[str, int]:
    """Copies the logs that have final counts, without them. Returns those counts by response."""
    counts: dict[str, int] = {}
    for number, path in enumerate(sorted(source.rglob("*.jsonl"))):
        text = path.read_bytes()
        rows = (json.loads(line) for line in text.splitlines() if FINAL.search(line) and line.endswith(b"}"))
        messages = [row["message"] for row in rows if row.get("type") == "assistant"]
        found = {one["id"]: one["usage"]["output_tokens"] for one in messages if one.get("model") != "<synthetic>"}
        if found:
            counts |= found
            hidden = OUTPUT.sub(b'"output_tokens":1', FINAL.sub(b'"stop_reason":null', text))
            target.mkdir(parents=True, exist_ok=True)
            (target / f"{number}-{path.name}").write_bytes(hidden)
    return counts


def estimates(product: Product) -> dict[str, int]:
    rows = product.sql("""
        select native_model_call_id as id, coalesce(estimated_output_tokens, output_tokens) as tokens
        from model_calls order by model_call_id
    """)
    return {row["id"]: row["tokens"] for row in rows}


def report(name: str, pairs: list[tuple[int, int]]) -> float:
    ratio = sum(estimate for estimate, _ in pairs) / sum(final for _, final in pairs)
    error = statistics.median(abs(estimate - final) / max(final, 1) for estimate, final in pairs)
    print(f"| {name} | {len(pairs):,} | {ratio:.3f} | {error:.0%} |")
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("corpus", type=existing_folder, help="the unpacked corpus")
    arguments = parser.parse_args()

    print("| Logs | Final responses | Estimated total over true total | Median error of one |\n|---|---|---|---|")
    everything: list[tuple[int, int]] = []
    with tempfile.TemporaryDirectory(prefix="tracewheel-estimate-") as scratch:
        stores = Stores(arguments.binary, Path(scratch) / "logs", Path(scratch))
        for folder in ("teams", "claude-code"):
            counts = hide_counts(arguments.corpus / folder, Path(scratch) / "logs" / folder)
            estimated = estimates(stores.of(folder))
            pairs = [(estimated[response], final) for response, final in counts.items() if response in estimated]
            report(folder, pairs)
            everything += pairs
    return int(abs(report("All", everything) - 1) > MOST_ERROR)


if __name__ == "__main__":
    sys.exit(main())
