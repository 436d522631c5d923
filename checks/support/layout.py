"""What the folder of a store on disk shows without the binary."""

import json
from pathlib import Path

from support.product import Row


def names_in(store: Path, *folders: str) -> set[str]:
    """Staged files are among them."""
    return {path.name for folder in folders if (store / folder).is_dir() for path in (store / folder).iterdir()}


def journal_entries(store: Path) -> set[str]:
    return {name for name in names_in(store, "journal") if name.endswith(".zst")}


def latest_manifest(store: Path) -> Path:
    return max((store / "manifests").glob("*.json"))


def segments_of(store: Path) -> list[Row]:
    return list(json.loads(latest_manifest(store).read_text())["manifest"]["segments"])
