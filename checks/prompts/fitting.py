"""Fits two softmax regressions, one for the task type and one for pushback, and rounds them into one model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .examples import Example
from .model import BIAS, KINDS, STEPS, TASKS, Model, share

Array = NDArray[np.float64]

ROUNDS = 150
LEARNING_RATE = 0.1
# A feature of only one real prompt would tell more of that prompt than of prompts.
FEWEST_PROMPTS = 2
SECOND_TYPE = 0.5


@dataclass(frozen=True)
class Spread:
    """The standard deviation of the normal prior on each sort of weight."""

    words: float
    cues: float
    gist: float
    context: float
    bias: float = 3


TASK_SPREAD = Spread(words=3, cues=2.5, gist=1, context=0)
PUSHBACK_SPREAD = Spread(words=2, cues=2, gist=0, context=0.7)


def fit(
    examples: list[Example], credit: Callable[[Example], Array], spread: Spread, known: set[int]
) -> dict[int, Array]:
    """Maximises the sum over classes of probability times credit, so that several classes can be right."""
    cells = [
        (row, feature, value, prior)
        for row, example in enumerate(examples)
        for features, value, prior in (
            ({BIAS}, 1, spread.bias),
            ({example.features.gist}, 1, spread.gist),
            (example.context, 1, spread.context),
            (example.features.words & known, share(example.features.words), spread.words),
            (example.features.cues & known, share(example.features.cues), spread.cues),
        )
        for feature in sorted(features)
        if prior
    ]
    rows, features, values, priors = map(np.array, zip(*cells, strict=True))
    names, first, columns = np.unique(features, return_index=True, return_inverse=True)
    values = values * priors
    credits = np.array([credit(example) for example in examples]).T
    weights, mean, square = np.zeros((3, len(credits), len(names)))
    # Adam, on all examples at once and with a falling rate, so the result depends on no random order.
    for step in range(1, ROUNDS + 1):
        logits = np.array([np.bincount(rows, of_class[columns] * values) for of_class in weights])
        odds = np.exp(logits - logits.max(axis=0))
        errors = odds / odds.sum(axis=0) - odds * credits / (odds * credits).sum(axis=0)
        slope = weights + np.array([np.bincount(columns, of_class[rows] * values) for of_class in errors])
        mean, square = 0.9 * mean + 0.1 * slope, 0.99 * square + 0.01 * slope**2
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        weights -= LEARNING_RATE * (1 - step / ROUNDS) * direction
    return dict(zip(names.tolist(), (weights * priors[first]).T, strict=True))


def task_credit(example: Example) -> Array:
    """A follow-up is as right as the type that it would keep."""
    credit = np.zeros(len(TASKS))
    for place, task in enumerate(example.types):
        credit[TASKS.index(task)] = SECOND_TYPE if place else 1
    before = example.before
    while before and not before.types:
        before = before.before
    if before:
        credit[-1] = np.mean([credit[TASKS.index(task)] for task in before.types])
    return credit


def pushback_credit(example: Example) -> Array:
    return np.array([example.pushback == name for name in ("none", *KINDS)], dtype=np.float64)


def train(examples: list[Example], with_tasks: bool = True) -> Model:
    counts = Counter(
        feature
        for example in {example.text: example for example in examples}.values()
        for feature in [*example.features.words, *example.features.cues] * (1 if example.team else FEWEST_PROMPTS)
    )
    known = {feature for feature, count in counts.items() if count >= FEWEST_PROMPTS}
    typed = [example for example in examples if example.types]
    tasks = fit(typed, task_credit, TASK_SPREAD, known) if with_tasks else {}
    replies = [example for example in examples if example.pushback and (example.before or not example.team)]
    pushback = fit(replies, pushback_credit, PUSHBACK_SPREAD, known)
    rows = {}
    for feature in tasks.keys() | pushback.keys():
        kinds = pushback.get(feature, np.zeros(len(KINDS) + 1))
        row = np.concatenate([tasks.get(feature, np.zeros(len(TASKS))), kinds[1:] - kinds[0]])
        rows[feature] = np.clip(np.rint(row * STEPS), -127, 127).astype(int).tolist()
    return Model({feature: row for feature, row in rows.items() if any(row)})
