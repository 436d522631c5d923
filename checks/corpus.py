#!/usr/bin/env python3
"""Holds the binary to the values that the corpus of real logs is known to have. Exits 1 on any mismatch."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from expectations import more_agents, otlp, recorded, runs, totals, unclassified
from expectations.more_agents_values import COUNTED
from expectations.stores import Stores
from support.findings import Findings
from support.product import executable, existing_folder

Check = Callable[[Stores, Findings], None]

MAIN_AGENTS = ("claude-code", "codex")
WITHOUT_KNOWN_VALUES = ("atif-fixtures", "claude-stream-json", "gemini-cli", "opencode")


def checks(corpus: Path) -> Iterator[tuple[str, Check]]:
    captures = sorted(folder.name for folder in (corpus / "otlp").iterdir() if folder.is_dir())
    for folder in totals.PUBLISHED:
        yield f"totals/{folder}", partial(totals.check_published, folder)
    yield "totals/teams", totals.check_teams
    for cli in recorded.CLIS:
        yield f"recorded/{cli}/files", partial(recorded.check_session_files, cli)
        yield f"recorded/{cli}/all-channels", partial(recorded.check_all_channels, cli)
    yield "recorded/same-steps", recorded.check_same_steps
    for name in captures:
        yield f"otlp/{name}", partial(otlp.check_capture, name)
    for folder in runs.RUNS:
        yield f"runs/{folder}", partial(runs.check_run, folder)
    yield "runs/harbor/two-models", runs.check_two_models
    yield "runs/harbor/repeated-run", runs.check_repeated_run
    for folder in COUNTED:
        yield f"more-agents/{folder}", partial(more_agents.check_counts, folder)
    yield "more-agents/all-at-once", more_agents.check_all_at_once
    yield "unclassified/more-agents", more_agents.check_classes

    # Benchmark runs have most of the failures, and could hide poor rules for the two main agents.
    yield "unclassified/main-agents", partial(unclassified.check_share, MAIN_AGENTS)
    homes = [f"recorded/{cli}/home" for cli in recorded.CLIS]
    everything = [*MAIN_AGENTS, *WITHOUT_KNOWN_VALUES, *runs.RUNS, *homes, *(f"otlp/{name}" for name in captures)]
    yield "unclassified/all", partial(unclassified.check_share, everything)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("corpus", type=existing_folder, help="the unpacked corpus")
    parser.add_argument("--only", metavar="NAME", default="", help="run the checks whose name contains NAME")
    arguments = parser.parse_args()
    if not (arguments.corpus / "otlp").is_dir():
        parser.error(f"{arguments.corpus} is not the unpacked corpus: it has no otlp folder")
    available = dict(checks(arguments.corpus))
    chosen = {name: check for name, check in available.items() if arguments.only in name}
    if not chosen:
        parser.error(f"no check is named like `{arguments.only}`; there are {', '.join(available)}")

    findings = Findings()
    with tempfile.TemporaryDirectory(prefix="tracewheel-corpus-") as scratch:
        stores = Stores(arguments.binary, arguments.corpus, Path(scratch))
        for name, check in chosen.items():
            with findings.about(name):
                check(stores, findings)
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
