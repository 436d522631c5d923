"""What a page of the manual shows: its commands with their output, the files that it has you save, and its links."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)(?: save=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"`([^`]+)`")
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
COMMENT = re.compile(r"\s+# .*")
LANGUAGES_OF_DATA = {"", "csv", "ini", "json", "markdown", "nginx", "python", "sql", "text", "toml", "yaml"}


@dataclass(frozen=True)
class Command:
    """A line of an `sh` block, or one after `$ ` in a `console` block, where the lines below it are `shown`."""

    line: str
    shown: str = ""


@dataclass(frozen=True)
class SavedFile:
    """A block that opens with its language and `save=PATH`."""

    path: str
    text: str


@dataclass(frozen=True)
class Page:
    path: Path

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def prose(self) -> str:
        return BLOCK.sub("", self.text)

    def steps(self) -> Iterator[Command | SavedFile]:
        for language, path, body in BLOCK.findall(self.text):
            if path:
                yield SavedFile(path, body)
            elif language == "sh":
                lines = (COMMENT.sub("", line).strip() for line in body.replace("\\\n", "").splitlines())
                yield from (Command(line) for line in lines if line and not line.startswith("#"))
            elif language == "console":
                for part in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                    line, _, shown = part.partition("\n")
                    yield Command(COMMENT.sub("", line), shown.strip())

    def unknown_languages(self) -> list[str]:
        """A block in `bash`, say, would hold commands that nothing runs."""
        return sorted({block[0] for block in BLOCK.findall(self.text)} - LANGUAGES_OF_DATA - {"sh", "console"})

    def quoted_commands(self) -> list[str]:
        """Those within a sentence or a table. They often have placeholders, and so cannot be run."""
        spans = (" ".join(span.split()) for span in CODE_SPAN.findall(self.prose))
        return [span for span in spans if span.startswith("tracewheel ")]

    def anchors(self) -> set[str]:
        """As GitHub makes them: a heading that comes again gets a number."""
        slugs = Counter(
            re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in HEADING.findall(self.prose)
        )
        return {f"{slug}-{index}" if index else slug for slug, count in slugs.items() for index in range(count)}

    def broken_links(self) -> Iterator[str]:
        for link in LINK.findall(CODE_SPAN.sub("", self.prose)):
            name, _, anchor = link.partition("#")
            target = self.path.parent / name if name else self.path
            if not target.exists() or (anchor and anchor not in Page(target).anchors()):
                yield link
