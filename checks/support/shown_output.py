"""Holds the output that a page shows to what the command printed.

White space and the length of a table's rule do not count, and `…` stands for any text.
"""

import re

ELISION = "…"
DEMO_NOTICE = "This is the demo: all of its data is synthetic."
# What differs from run to run, or moves with the demo's dates. Later commands on the page may use these.
NAMES = (r"twt_[\w…-]+", r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", r"(?<![\w-])[0-9a-f]{10,}\b")
TIMES = (
    r"\d{4}-\d\d-\d\d",
    r"\d{4}-W\d\d",
    r"\b\d\d?(?: [A-Z][a-z]+)? to \d\d? [A-Z][a-z]+",
    r"\b[A-Z][a-z]+day \d\d? [A-Z][a-z]+",
    r"127\.0\.0\.1:\d+",
)
UNSTABLE = re.compile("|".join(f"({pattern})" for pattern in (*NAMES, *TIMES, ELISION)))


def _plain(text: str) -> str:
    return " ".join(re.sub("─+", "─", text.replace(DEMO_NOTICE, "")).split())


def _literal(text: str) -> str:
    """A space at either end is optional, since an elision beside it may stand for nothing."""
    return f" ?{re.escape(text.strip())} ?"


def _pattern(shown: str) -> tuple[str, list[str]]:
    """The regular expression, and the page's own name for each of its groups."""
    shown = _plain(shown)
    pattern, names, end = "", [], 0
    for found in UNSTABLE.finditer(shown):
        pattern += _literal(shown[end : found.start()])
        end = found.end()
        kind = [*NAMES, *TIMES, ".*?"][(found.lastindex or 0) - 1]
        pattern += f"({kind})" if kind in NAMES else f"(?:{kind})"
        names += [found[0]] if kind in NAMES else []
    return pattern + _literal(shown[end:]), names


def real_names(shown: str, printed: str) -> dict[str, str] | None:
    """The printed id or token for each that the page shows, or None if the two texts differ."""
    pattern, names = _pattern(shown)
    found = re.fullmatch(pattern, _plain(printed))
    return dict(zip(names, found.groups(), strict=True)) if found else None


def first_difference(shown: str, printed: str) -> str:
    lines = shown.splitlines()
    for count, line in enumerate(lines, 1):
        if not re.match(_pattern("\n".join(lines[:count]))[0], _plain(printed)):
            return f"the page has {line.strip()!r}"
    return f"the page ends early, and without {ELISION}"
