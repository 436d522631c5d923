"""What goes into the packages, and the two containers that they are made of."""

import gzip
import io
import re
import stat
import tarfile
import time
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from checkout import output, read
from platforms import PackagingError, Platform

VERSION = re.compile(r"\d+\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?")


class Executable(bytes):
    """The content of a file that may be run. The mark is not taken from the disk, since Windows has none."""


# By path, with `/` on every system.
Files = Mapping[str, bytes]


def below(folder: str, files: Files) -> dict[str, bytes]:
    return {f"{folder}/{name}": content for name, content in files.items()}


def _mode(content: bytes) -> int:
    return 0o755 if isinstance(content, Executable) else 0o644


@dataclass(frozen=True)
class Release:
    binary: Path
    target: str
    platform: Platform
    version: str
    description: str
    licence: str
    third_party: Files
    compression: int

    def __post_init__(self) -> None:
        if not VERSION.fullmatch(self.version):
            raise PackagingError(f"{self.version} is neither like 1.2.3 nor like 1.2.3-rc.1, as every package needs")

    @property
    def time(self) -> int:
        """That of every packed file, so that packing a binary again gives the same bytes."""
        return int(self.binary.stat().st_mtime)

    def program(self) -> Files:
        return {self.platform.program: Executable(self.binary.read_bytes())}

    def licences(self) -> Files:
        return read("LICENSE") | below("licenses", self.third_party)

    def manual(self) -> Files:
        return read("*.md", "docs/**/*", "tracewheel.example.toml")

    def completions(self, by_shell: Mapping[str, str]) -> Files:
        return {path: output(self.binary, "completions", shell).encode() for shell, path in by_shell.items()}

    def tarred(self, files: Files, prefix: str = "") -> bytes:
        """Folders have entries too, since dpkg creates none by itself."""
        folders = {str(folder) for name in files for folder in PurePosixPath(name).parents} - {"."}
        plain = io.BytesIO()
        # dpkg cannot read the long names of the default format.
        with tarfile.open(fileobj=plain, mode="w", format=tarfile.GNU_FORMAT) as packed:
            for name in sorted({*folders, *files}):
                entry, content = tarfile.TarInfo(prefix + name), files.get(name, b"")
                entry.type = tarfile.REGTYPE if name in files else tarfile.DIRTYPE
                entry.mode = _mode(content) if name in files else 0o755
                entry.size, entry.mtime, entry.uname, entry.gname = len(content), self.time, "root", "root"
                packed.addfile(entry, io.BytesIO(content))
        return gzip.compress(plain.getbuffer(), self.compression, mtime=0)

    def zipped(self, files: Files) -> bytes:
        zipped = io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as packed:
            for name, content in files.items():
                entry = zipfile.ZipInfo(name, time.gmtime(self.time)[:6])
                entry.external_attr = (stat.S_IFREG | _mode(content)) << 16
                packed.writestr(entry, content, zipfile.ZIP_DEFLATED, self.compression)
        return zipped.getvalue()
