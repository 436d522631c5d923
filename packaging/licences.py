"""The licences of all that the binary holds of other projects."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from checkout import ROOT, output

VENDORED = (ROOT / "analytics/prices", *sorted((ROOT / "dashboards/web/vendor").iterdir()))
LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice|copyright)(?!.*\.(rs|c|h|py)$)")
RULE = f"\n\n{'=' * 80}\n"
OPENING = "Tracewheel is built from Rust's standard library (MIT OR Apache-2.0) and these crates.\n\n"


def third_party(metadata: dict[str, Any], target: str) -> dict[str, bytes]:
    """By path below a package's folder of licences."""
    texts = {f"{source.name}/{path.name}": path.read_bytes() for source in VENDORED for path in _files(source)}
    return texts | {"crates.txt": _of_crates(metadata, target).encode()}


def _files(folder: Path) -> list[Path]:
    """At any depth, since a crate can hold a C library under another licence."""
    return sorted(path for path in folder.rglob("*") if LICENCE_FILE.match(path.name) and path.is_file())


def _of_crates(metadata: dict[str, Any], target: str) -> str:
    """The crates that the binary is built from, and each distinct licence text once."""
    tree = output(*f"cargo tree --locked -p tracewheel -e normal --prefix none --target {target}".split())
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    listed, users = [], defaultdict(list)
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            name = f"{crate['name']} {crate['version']}"
            listed.append(f"{name}: {crate['license'] or 'see its text below'} ({crate['repository'] or 'crates.io'})")
            paths = _files(Path(crate["manifest_path"]).parent)
            if not paths:
                authors = ", ".join(crate["authors"]) or "its authors"
                listed.append(f"    By {authors}. Its package has no text, so that of the named licence holds.")
            for path in paths:
                users[path.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    texts = [f"From {', '.join(dict.fromkeys(names))}:\n\n{text}" for text, names in users.items()]
    return RULE.join([OPENING + "\n".join(listed), *texts]) + "\n"
