"""The weights, and how they are applied, exactly as model.rs in ingest/src/meaning/prompt/ does it."""

import math
import struct
from collections.abc import Iterable
from dataclasses import dataclass

from .features import Features, key
from .text import FOLDER

WEIGHTS = FOLDER / "weights.bin"
TASKS = ("explore", "fix", "feature", "refactor", "test", "review", "docs", "operate", "other", "follow_up")
KINDS = ("correction", "failure_report", "rejection")
COLUMNS = len(TASKS) + len(KINDS)
ROW = struct.Struct(f"<I{COLUMNS}b")
STEPS = 10
FEWEST_FEATURES = 8
NEVER = -1000
BIAS = key("bias")


@dataclass
class Scores:
    tasks: list[int]
    pushback: list[int]

    def task_type(self, before: str | None) -> str:
        *own, follow_up = self.tasks
        shares = {
            task: share + follow_up * (task == (before or "other")) for task, share in zip(TASKS, own, strict=False)
        }
        return max(shares, key=lambda task: shares[task])


def share(features: set[int]) -> float:
    return 1 / math.sqrt(max(len(features), FEWEST_FEATURES))


def odds(logits: list[int]) -> float:
    return sum(math.exp(logit / STEPS) for logit in logits)


def kind(logits: list[int]) -> str:
    return KINDS[logits.index(max(logits))] if odds(logits) > 1 else "none"


@dataclass
class Model:
    rows: dict[int, list[int]]

    @classmethod
    def load(cls) -> "Model":
        return cls({feature: weights for feature, *weights in ROW.iter_unpack(WEIGHTS.read_bytes())})

    def save(self) -> None:
        WEIGHTS.write_bytes(b"".join(ROW.pack(feature, *self.rows[feature]) for feature in sorted(self.rows)))

    def total(self, features: Iterable[int]) -> list[int]:
        rows = [self.rows[feature] for feature in features if feature in self.rows]
        return [sum(column) for column in zip([0] * COLUMNS, *rows, strict=True)]

    def scores(self, found: Features) -> Scores:
        totals = zip(self.total([BIAS, found.gist]), self.total(found.words), self.total(found.cues), strict=True)
        logits = [
            math.floor(fixed + words * share(found.words) + cues * share(found.cues) + 0.5)
            for fixed, words, cues in totals
        ]
        tasks, pushback = logits[: len(TASKS)], logits[len(TASKS) :]
        shares = [math.floor(100 * odds([logit]) / odds(tasks) + 0.5) for logit in tasks]
        return Scores(shares, [NEVER] * len(KINDS) if found.is_document else pushback)

    def in_context(self, scores: Scores, context: set[int]) -> list[int]:
        return [own + added for own, added in zip(scores.pushback, self.total(context)[len(TASKS) :], strict=True)]
