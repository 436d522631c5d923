"""The checkout that is being packed."""

import subprocess
from pathlib import Path

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def read(*patterns: str) -> dict[str, bytes]:
    """The files that match, by their paths in the checkout."""
    paths = (path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file())
    return {path.relative_to(ROOT).as_posix(): path.read_bytes() for path in paths}
