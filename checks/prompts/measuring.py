"""Holds readings of the teams' turns to the corpus's labels."""

from dataclasses import dataclass
from typing import Any

from .examples import Example
from .model import KINDS, NEVER, Model, kind


@dataclass
class Reading:
    task_type: str
    pushback: str


def pushback_logits(model: Model, example: Example) -> list[int]:
    if not example.before:
        return [NEVER] * len(KINDS)
    return model.in_context(model.scores(example.features), example.context)


def read(model: Model, examples: list[Example]) -> dict[Example, Reading]:
    readings: dict[Example, Reading] = {}
    for example in examples:
        before = readings[example.before].task_type if example.before else None
        readings[example] = Reading(
            model.scores(example.features).task_type(before), kind(pushback_logits(model, example))
        )
    return readings


def ratio(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part} of {whole})" if whole else "none"


def print_table(readings: dict[Example, Reading], labels: list[dict[str, Any]]) -> None:
    """A labelled prompt that starts no turn counts as missed."""
    print("| Team | Task type | Pushback: recall | Precision | Same kind |\n|---|---|---|---|---|")
    for team in [*sorted({label["team"] for label in labels}), None]:
        own = [label for label in labels if team in (None, label["team"])]
        pairs = [pair for pair in readings.items() if pair[0].is_measured and team in (None, pair[0].team)]
        flagged = [(example.pushback, reading.pushback) for example, reading in pairs if reading.pushback != "none"]
        found = sum(label != "none" for label, _ in flagged)
        cells = [
            team or "All",
            ratio(sum(reading.task_type in example.types for example, reading in pairs), len(own)),
            ratio(found, sum(label["pushback"] != "none" for label in own)),
            ratio(found, len(flagged)),
            ratio(sum(label == given for label, given in flagged), found),
        ]
        print("|", " | ".join(cells), "|")
