"""From a prompt to its clauses, exactly as frame.rs and words.rs in ingest/src/meaning/prompt/ go."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[2] / "ingest/src/meaning/prompt"
TABLES: dict[str, Any] = json.loads((FOLDER / "tables.json").read_text(encoding="utf-8"))

PREAMBLE_BYTES = 32 << 10
OPENING_BYTES = 1200

CHINESE = "\u4e00-\u9fff"
PIECE = re.compile(rf"(?:(?![{CHINESE}])[\w./'\u2019-])+|.", re.DOTALL)
QUESTION_MARKS = set("?\uff1f")
CLAUSE_ENDS = QUESTION_MARKS | set("-,;:!\uff0c\u3002\uff1b\uff1a\uff01")


@dataclass
class Clause:
    words: list[str]
    is_question: bool


def head(text: str, size: int) -> str:
    return text[:size].encode()[:size].decode(errors="ignore")


def after(text: str, within: int, openings: list[str]) -> str | None:
    start = head(text, within)
    return next((text.partition(opening)[2] for opening in openings if opening in start), None)


def past_element(text: str) -> str | None:
    opening = re.match(r"<([A-Za-z0-9_-]+)", text)
    if not opening:
        return None
    name = opening[1]
    is_harness = "_" in name or "-" in name or name.lower() in TABLES["harness_elements"]
    _, closed, rest = text.partition(f"</{name}>")
    return rest.lstrip() if is_harness and closed and not text.startswith(tuple(TABLES["issue_openings"])) else None


def is_all_elements(text: str) -> bool:
    while rest := past_element(text):
        text = rest
    return rest == ""


def own_words(prompt: str) -> str:
    request = after(prompt, PREAMBLE_BYTES, TABLES["request_openings"])
    text = (prompt if request is None else request).strip()
    while (rest := past_element(text)) is not None and (rest or text.startswith("<system")):
        text = rest
    for ending in TABLES["request_endings"]:
        if ending in head(text, PREAMBLE_BYTES):
            text = text.partition(ending)[0]
    tags = (found.start() for found in re.finditer("\n<", head(text, OPENING_BYTES)))
    return text[: next((at for at in tags if is_all_elements(text[at + 1 :])), None)].strip()


def title(document: str) -> str:
    lines = (line.strip() for line in head(document, OPENING_BYTES).split("\n"))
    return next((line for line in lines if any(map(str.isalpha, line)) and not line.endswith(":")), "")


def framed(prompt: str) -> tuple[str, str]:
    """The prompt's form, and the text that is read."""
    text = own_words(prompt)
    for opening in TABLES["plan_openings"]:
        if text.startswith(opening):
            return "plan", title(text.removeprefix(opening))
    if (issue := after(text, OPENING_BYTES, TABLES["issue_openings"])) is not None:
        return "issue", title(issue)
    if command := re.match(r"/([^\s/.]+)(\s|$)", text):
        name = re.sub("[-_]", " ", command[1].rpartition(":")[2])
        return "command", f"{name},{text[command.end() :]}"
    return "prose", text


def word(piece: str) -> str | None:
    text = re.sub("['\u2019]", "", piece).strip("./_-").lower()
    if not any(map(str.isalpha, text)):
        return "#number" if any(map(str.isalnum, text)) else None
    if text.endswith((".md", ".mdx", ".rst")):
        return "#doc"
    if any(mark in text for mark in "./_"):
        return "#test" if "test" in text else "#name"
    return "#error" if any(text != end and text.endswith(end) for end in ("error", "exception")) else text


def clauses(text: str) -> Iterator[Clause]:
    lines = (line for prose in text.split("```")[::2] for line in prose.split("\n") if not line.startswith(">"))
    for line in lines:
        words: list[str] = []
        for piece in [*PIECE.findall(line), ","]:
            if found := word(piece):
                words.append(found)
            if words and (piece in CLAUSE_ENDS or piece.endswith(".")):
                yield Clause(words, piece in QUESTION_MARKS or words[-1] == "吗")
                words = []
