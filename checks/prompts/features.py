"""A prompt's features, exactly as cues.rs and features.rs in ingest/src/meaning/prompt/ find them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import takewhile

from xxhash import xxh3_64_intdigest

from .text import FOLDER, TABLES, Clause, clauses, framed, head

HEAD_BYTES = 600
LAST_LINE_BYTES = 300
STEM_LETTERS = 5
OBJECT_CUES = 5
ENDINGS = (("s", ""), ("es", ""), ("ed", ""), ("d", ""), ("ing", ""), ("ing", "e"))

Feature = tuple[str, ...]


@dataclass
class Cue:
    groups: list[str]
    is_inflected: bool
    opens: bool

    @property
    def group(self) -> str:
        return self.groups[0] if self.groups else "none"


@dataclass
class Features:
    is_document: bool
    words: set[int]
    cues: set[int]
    gist: int


@cache
def key(*parts: str) -> int:
    return reduce(lambda seed, part: xxh3_64_intdigest(part.encode(), seed), parts, 0) & 0xFFFFFFFF


def keys(features: Iterable[Feature]) -> set[int]:
    return {key(*feature) for feature in features}


@cache
def phrases() -> dict[Feature, list[str]]:
    table: dict[Feature, list[str]] = {}
    for line in (FOLDER / "cues.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            group, _, listed = line.partition(": ")
            for phrase in listed.split(", "):
                table.setdefault(tuple(phrase.split(" ") if phrase.isascii() else phrase), []).append(group)
    return table


@cache
def longest_phrase() -> int:
    return max(map(len, phrases()))


def phrase_at(words: list[str]) -> tuple[int, list[str], bool]:
    """How many words the phrase at the start takes, its groups, and whether it is an inflected form."""
    for length in range(min(longest_phrase(), len(words)), 0, -1):
        if groups := phrases().get(tuple(words[:length])):
            return length, groups, False
    for ending, restored in ENDINGS:
        stem = words[0].removesuffix(ending)
        if stem != words[0] and len(stem) > 2 and (groups := phrases().get((stem + restored,))):
            return 1, groups, True
    return 1, [], False


def cues(clause: Clause) -> Iterator[Cue]:
    at, may_open = 0, True
    while at < len(clause.words):
        length, groups, is_inflected = phrase_at(clause.words[at:])
        cue = Cue(groups, is_inflected, opens=False)
        is_lead = clause.words[at] == "#number" or cue.group in TABLES["leads"]
        cue.opens = may_open and not is_lead
        joins = clause.words[at] == "and" and not clause.is_question
        may_open = (may_open and is_lead) or cue.group == "request" or joins
        at += length
        yield cue


def work(verb: Cue, rest: list[Cue]) -> str | None:
    if not verb.opens or verb.is_inflected:
        return None
    if verb.group not in TABLES["open_verbs"]:
        named: str | None = TABLES["verbs"].get(verb.group)
        return named
    thing = takewhile(lambda cue: "link" not in cue.groups and not cue.opens, rest[:OBJECT_CUES])
    objects = [TABLES["objects"][group] for cue in thing for group in cue.groups if group in TABLES["objects"]]
    return str(objects[-1] if objects else TABLES["open_verbs"][verb.group])


def of_words(clause: Clause) -> Iterator[Feature]:
    before = "^"
    for word in clause.words:
        yield "word", word
        yield "pair", before, word
        if word.isascii() and len(word) > STEM_LETTERS:
            yield "stem", word[:STEM_LETTERS]
        before = word
    yield "pair", before, "?" if clause.is_question else "$"


def of_cues(found: list[Cue], mood: str, is_early: bool) -> Iterator[Feature]:
    before, verb = "^", None
    for cue in found:
        groups = [group for group in cue.groups if group != "link"]
        for group in groups:
            yield "cue", group
            yield mood, group
            yield "cues", before, group
            yield ("object", verb, group) if verb and not cue.opens else ("opens", group)
            if is_early:
                yield "early", group
            if cue.is_inflected:
                yield "inflected", group
        before = groups[0] if groups else before
        verb = cue.group if cue.opens else verb


def features(prompt: str) -> Features:
    form, text = framed(prompt)
    start = head(text, HEAD_BYTES)
    _, has_break, last_line = text[len(start) :].rpartition("\n")
    last_line = last_line if has_break and len(last_line.encode()) <= LAST_LINE_BYTES else ""
    read = [*clauses(start), *clauses(last_line)]

    shape: list[Feature] = [("form", form), ("length", str(sum(len(clause.words) for clause in read).bit_length()))]
    works: list[str] = []
    has_opened = has_asked = asks = False
    for index, clause in enumerate(read):
        found = list(cues(clause))
        opener = next((cue.group for cue in found if cue.opens), None)
        is_request = any(cue.group == "request" for cue in found)
        asks = (clause.is_question and not is_request) or opener in ("wh", "why", "whether")
        has_asked |= asks
        shape += of_cues(found, "asks" if asks else "tells", index < 2)
        if not asks:
            works += filter(None, (work(cue, found[at + 1 :]) for at, cue in enumerate(found)))
        for cue in found:
            if not has_opened:
                shape += [("lead", group) for group in cue.groups]
                shape += [("first", cue.group)] if cue.opens else []
                has_opened = cue.opens
    signs = {
        "no-verb": not has_opened,
        "error": any(mark in start or mark in last_line for mark in TABLES["error_marks"]),
        "fence": "```" in start,
        "lines": start.count("\n") > 3,
        "question": any(clause.is_question for clause in read),
        "ends-asking": asks,
        "trails-off": "..." in start,
        "exclaims": any(mark in start for mark in ("!!", "??", "?!", "!?")),
    }
    shape += [("sign", name) for name, holds in signs.items() if holds]
    shape += [("work", name) for name in works]
    gist = [*(name for name in works if name not in ("explore", "look")), *works, "question" if has_asked else "none"]
    words = keys(feature for clause in read for feature in of_words(clause))
    return Features(form in ("plan", "issue"), words, keys(shape), key("gist", gist[0]))
