#!/usr/bin/env python3
"""Prints how well the classifier of prompts reads each team when trained without it, then trains it on all.

It rewrites weights.bin and parity.jsonl in ingest/src/meaning/prompt/. The binary only finds the turns, so any
version will do.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from prompts.examples import Example, corpus_labels, invented, of_teams
from prompts.features import features
from prompts.fitting import train
from prompts.measuring import Reading, print_table, pushback_logits, read
from prompts.model import BIAS, TASKS, Model, kind
from prompts.text import FOLDER
from support.product import ProductError, executable, existing_folder

SHIFTS = range(-10, 21)
PARITY = FOLDER / "parity.jsonl"


def best_shift(examples: list[Example]) -> int:
    """What to add to the logits so that, on teams left out, as many prompts are flagged as are labelled.

    Misses and false alarms then cancel, which keeps a rate true.
    """
    logits, labelled = [], 0
    for team in {example.team for example in examples if example.team}:
        model = train([example for example in examples if example.team != team], with_tasks=False)
        left_out = [example for example in examples if example.team == team and example.is_measured]
        logits += [pushback_logits(model, example) for example in left_out]
        labelled += sum(example.pushback != "none" for example in left_out)

    def flagged(shift: int) -> int:
        return sum(kind([logit + shift for logit in own]) != "none" for own in logits)

    return min(SHIFTS, key=lambda shift: abs(flagged(shift) - labelled))


def tuned(examples: list[Example]) -> Model:
    model, shift = train(examples), best_shift(examples)
    bias = model.rows[BIAS]
    bias[len(TASKS) :] = [weight + shift for weight in bias[len(TASKS) :]]
    return model


def write_parity(model: Model) -> None:
    """Scores the file's prompts again."""
    prompts = [json.loads(line)[0] for line in PARITY.read_text(encoding="utf-8").splitlines()]
    lines = (json.dumps([text, vars(model.scores(features(text)))], ensure_ascii=False) for text in prompts)
    PARITY.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("corpus", type=existing_folder, help="the unpacked corpus")
    arguments = parser.parse_args()
    teams = arguments.corpus / "teams"
    try:
        with tempfile.TemporaryDirectory(prefix="tracewheel-prompts-") as scratch:
            real = of_teams(arguments.binary, teams, Path(scratch))
    except ProductError as error:
        print(error, file=sys.stderr)
        return 1

    examples = [*real, *invented()]
    readings: dict[Example, Reading] = {}
    for team in {example.team for example in real}:
        model = tuned([example for example in examples if example.team != team])
        readings |= read(model, [example for example in real if example.team == team])
    print_table(readings, list(corpus_labels(teams).values()))

    model = tuned(examples)
    model.save()
    write_parity(model)
    return 0


if __name__ == "__main__":
    sys.exit(main())
