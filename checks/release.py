#!/usr/bin/env python3
"""Builds the release archive for this machine, with its checksum, and prints the archive's path."""

import argparse
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from support.product import executable

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ("README.md", "ARCHITECTURE.md", "CHANGELOG.md", "LICENSE", "tracewheel.example.toml")
COMPLETIONS = {
    "bash": "tracewheel.bash",
    "zsh": "_tracewheel",
    "fish": "tracewheel.fish",
    "powershell": "tracewheel.ps1",
}
VENDORED = (ROOT / "analytics/prices", *(ROOT / "dashboards/web/vendor").iterdir())
LICENCE_FILE = re.compile(r"(?i)(licen[cs]e|copying|notice|copyright)(?!.*\.(rs|c|h|py)$)")


def _output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def _licence_files(folder: Path) -> list[Path]:
    """At any depth, since a crate can hold a C library under another licence."""
    return sorted(path for path in folder.rglob("*") if LICENCE_FILE.match(path.name) and path.is_file())


def _notice(metadata: dict[str, Any], host: str) -> str:
    """The crates that the binary is built from, and each distinct licence text once."""
    tree = _output(*f"cargo tree --locked -p tracewheel -e normal --prefix none --target {host}".split())
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    listed, users = [], defaultdict(list)
    for crate in metadata["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in used:
            name = f"{crate['name']} {crate['version']}"
            listed.append(f"{name}: {crate['license'] or 'see its text below'} ({crate['repository'] or 'crates.io'})")
            for path in _licence_files(Path(crate["manifest_path"]).parent):
                users[path.read_text(encoding="utf-8", errors="replace").strip()].append(name)
    texts = [f"From {', '.join(dict.fromkeys(names))}:\n\n{text}" for text, names in users.items()]
    return f"\n\n{'=' * 80}\n".join(["Tracewheel is built from these crates.\n\n" + "\n".join(listed), *texts]) + "\n"


def _fill(folder: Path, binary: Path, notice: str) -> None:
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copy(binary, folder / "tracewheel")
    for path in (ROOT / name for name in SHIPPED):
        shutil.copy(path, folder)
    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        (folder / "completions" / name).write_text(_output(binary, "completions", shell), encoding="utf-8")
    for source in VENDORED:
        (folder / "licenses" / source.name).mkdir(parents=True)
        for path in _licence_files(source):
            shutil.copy(path, folder / "licenses" / source.name)
    (folder / "licenses" / "crates.txt").write_text(notice, encoding="utf-8")


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=executable, help="pack this default build of the checkout, and build nothing")
    parser.add_argument("--out", type=Path, help="a folder (default: `dist` in Cargo's target folder)")
    arguments = parser.parse_args()
    host = _output("rustc", "--print", "host-tuple").strip()
    metadata = json.loads(_output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={host}"))
    target = Path(metadata["target_directory"])
    if not arguments.binary:
        _output("cargo", "build", "--locked", "--release", "--workspace")
    binary = arguments.binary or executable(str(target / "release" / "tracewheel"))

    name = f"tracewheel-{_output(binary, '--version').split()[-1]}-{host}"
    archive = (arguments.out or target / "dist") / f"{name}.tar.gz"
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="tracewheel-release-") as scratch:
        _fill(Path(scratch, name), binary, _notice(metadata, host))
        with tarfile.open(archive, "w:gz", compresslevel=6) as packed:
            packed.add(Path(scratch, name), name, filter=_without_owner)
    with archive.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    Path(f"{archive}.sha256").write_text(f"{checksum}  {archive.name}\n")
    print(archive)


if __name__ == "__main__":
    main()
