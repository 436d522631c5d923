"""The labelled prompts: the turns of the corpus's teams, as the product finds them, and the invented ones."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from support.product import Product, ProductError

from .features import Features, features, key

HERE = Path(__file__).parent

TURNS = """
    select turns.*, cast(turns.started_at as bigint) as started_ms, messages.text,
        coalesce(calls.calls, 0) as calls, coalesce(calls.is_denied, false) as is_denied,
        stops.turn_id is not null as is_interrupted, edits.paths
    from turns
    inner join messages
        on messages.root_session_id = turns.root_session_id and messages.seq = turns.seq and messages.role = 'user'
    left join (
        select turn_id, count(*) as calls, bool_or(status = 'denied') as is_denied from tool_calls group by turn_id
    ) as calls on calls.turn_id = turns.turn_id
    left join (select distinct turn_id from events where kind = 'interrupt') as stops on stops.turn_id = turns.turn_id
    left join (select turn_id, array_agg(path) as paths from file_edits group by turn_id) as edits
        on edits.turn_id = turns.turn_id
    order by turns.session_id, turns.turn_number
"""


@dataclass(eq=False)
class Example:
    text: str
    features: Features
    # None for an invented prompt.
    team: str | None = None
    before: "Example | None" = None
    context: set[int] = field(default_factory=set)
    # Its row of `turns`.
    row: dict[str, Any] = field(default_factory=dict)
    types: list[str] = field(default_factory=list)
    pushback: str | None = None
    # Only the corpus's own labels are measured against.
    is_measured: bool = False


def table(name: str) -> list[list[str]]:
    lines = (HERE / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def milliseconds(time: str) -> int:
    return round(datetime.fromisoformat(time).timestamp() * 1000)


def invented() -> Iterator[Example]:
    for task, pushback, written in table("invented.tsv"):
        text = written.replace("\\n", "\n")
        yield Example(text, features(text), types=[task], pushback=None if pushback == "unknown" else pushback)


def context(before: dict[str, Any], turn: dict[str, Any]) -> set[int]:
    signs = {
        "interrupted": before["is_interrupted"],
        "denied": before["is_denied"],
        "talked": before["calls"] == 0,
        "edited": before["paths"],
        "edits-again": set(before["paths"] or []) & set(turn["paths"] or []),
    }
    return {key("context", name) for name, holds in signs.items() if holds}


def corpus_labels(teams: Path) -> dict[int, dict[str, Any]]:
    labels = map(json.loads, (teams / "prompt-labels.jsonl").read_text(encoding="utf-8").splitlines())
    return {milliseconds(label["timestamp"]): label for label in labels}


def of_teams(binary: Path, teams: Path, scratch: Path) -> list[Example]:
    """Each session's turns in order. A label names its prompt by the time, which no two share."""
    examples: list[Example] = []
    for folder in sorted(path for path in teams.iterdir() if path.is_dir()):
        product = Product(binary, scratch / folder.name)
        product.answer("ingest", folder)
        rows = product.sql(TURNS)
        if not rows:
            raise ProductError(f"{folder} has no turn with a prompt")
        examples += of_team(folder.name, rows)
    add_labels(examples, teams)
    return examples


def of_team(team: str, rows: list[dict[str, Any]]) -> Iterator[Example]:
    latest: dict[str, Example | None] = defaultdict(lambda: None)
    for row in rows:
        before = latest[row["session_id"]]
        example = Example(row["text"], features(row["text"]), team, before, row=row)
        example.context = context(before.row, row) if before else set()
        latest[row["session_id"]] = example
        yield example


def add_labels(examples: list[Example], teams: Path) -> None:
    labels = corpus_labels(teams)
    more = {milliseconds(time): (types.split(","), pushback) for time, types, pushback in table("more-labels.tsv")}
    for example in examples:
        if label := labels.pop(example.row["started_ms"], None):
            example.types = list(filter(None, [label["task_type"], label["task_type_alt"]]))
            example.pushback, example.is_measured = label["pushback"], True
        elif own := more.pop(example.row["started_ms"], None):
            example.types, example.pushback = own
