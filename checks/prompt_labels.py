#!/usr/bin/env python3
"""Holds a binary's task types and pushback to the corpus's labels, and to what the training script's code reads.

The binary's weights were trained on these labels, so its figures flatter it. train_prompts.py gives those for
a team left out, and they hold for the binary only if the two read alike.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from prompts.examples import corpus_labels, of_teams
from prompts.measuring import Reading, print_table, read
from prompts.model import Model
from support.product import ProductError, executable, existing_folder

# The store gives a prompt's text after masking, and a follow-up can keep the type of a prompt that started no turn.
LEAST_ALIKE = 0.98


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("corpus", type=existing_folder, help="the unpacked corpus")
    arguments = parser.parse_args()
    teams = arguments.corpus / "teams"
    try:
        with tempfile.TemporaryDirectory(prefix="tracewheel-prompts-") as scratch:
            turns = of_teams(arguments.binary, teams, Path(scratch))
    except ProductError as error:
        print(error, file=sys.stderr)
        return 1

    stored = {turn: Reading(turn.row["task_type"], turn.row["pushback"] or "none") for turn in turns}
    print_table(stored, list(corpus_labels(teams).values()))
    alike = sum(stored[turn] == reading for turn, reading in read(Model.load(), turns).items())
    print(f"\nThe binary and the training script read {alike} of {len(turns)} turns alike.")
    return 0 if alike >= LEAST_ALIKE * len(turns) else 1


if __name__ == "__main__":
    sys.exit(main())
