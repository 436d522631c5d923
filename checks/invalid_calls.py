#!/usr/bin/env python3
"""Prints, by team, how the binary's invalid calls agree with the model-labelled calls of the corpus.

Exits 1 if recall or precision over all teams is below its floor.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from expectations.stores import Stores
from support.product import Product, ProductError, executable, existing_folder

NOT_WASTE = ("useful", "blocked")
LEAST_RECALL = 0.55
LEAST_PRECISION = 0.65


class Tally(NamedTuple):
    calls: int
    wasted: int
    flagged: int
    agreed: int


def tally(pairs: list[tuple[bool, bool]]) -> Tally:
    """Each pair says whether a call is labelled as waste, and whether it is flagged."""
    wasted = sum(is_waste for is_waste, _ in pairs)
    flagged = sum(is_flagged for _, is_flagged in pairs)
    return Tally(len(pairs), wasted, flagged, pairs.count((True, True)))


def share(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "none"


def flags(product: Product) -> dict[str, bool]:
    rows = product.sql("""
        select calls.native_call_id as id, bool_or(facts.invalid_reason is not null) as is_invalid
        from call_facts as facts
        inner join tool_calls as calls on calls.call_id = facts.call_id
        group by calls.native_call_id
    """)
    return {row["id"]: row["is_invalid"] for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("corpus", type=existing_folder, help="the unpacked corpus")
    arguments = parser.parse_args()

    lines = (arguments.corpus / "teams" / "call-labels.jsonl").read_text(encoding="utf-8").splitlines()
    labels = [json.loads(line) for line in lines]
    folders = sorted({f"teams/{label['team']}" for label in labels})
    with tempfile.TemporaryDirectory(prefix="tracewheel-invalid-") as scratch:
        try:
            flagged = flags(Stores(arguments.binary, arguments.corpus, Path(scratch)).of(*folders))
        except ProductError as error:
            sys.exit(str(error))
    if absent := [label["native_call_id"] for label in labels if label["native_call_id"] not in flagged]:
        sys.exit(f"{len(absent)} labelled calls are not in the store, such as {absent[0]}")

    by_team: defaultdict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for label in labels:
        by_team[label["team"]].append((label["label"] not in NOT_WASTE, flagged[label["native_call_id"]]))
    total = tally([pair for pairs in by_team.values() for pair in pairs])
    print("| Team | Calls | Labelled as waste | Flagged | Both | Recall | Precision |")
    print("|---" * 7 + "|")
    for team, one in [*((team, tally(pairs)) for team, pairs in sorted(by_team.items())), ("all", total)]:
        cells = [team, *one, share(one.agreed, one.wasted), share(one.agreed, one.flagged)]
        print("|", " | ".join(map(str, cells)), "|")
    return int(total.agreed < max(LEAST_RECALL * total.wasted, LEAST_PRECISION * total.flagged))


if __name__ == "__main__":
    sys.exit(main())
