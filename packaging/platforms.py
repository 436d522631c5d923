"""The platforms that have packages, and what a binary says that it needs of one."""

import os
import re
import struct
import subprocess
from dataclasses import dataclass, field
from pathlib import Path


class PackagingError(Exception):
    """A package would not be true to its name."""


@dataclass(frozen=True)
class Platform:
    # These two are spelt as in Node.js.
    system: str
    processor: str
    wheel_processor: str
    debian_processor: str | None = None
    build_variables: dict[str, str] = field(default_factory=dict)

    @property
    def program(self) -> str:
        return "tracewheel.exe" if self.system == "win32" else "tracewheel"


# jemalloc aborts on a kernel with larger pages than it was built for, and those of ARM reach 64 KiB.
LARGE_PAGES = {"JEMALLOC_SYS_WITH_LG_PAGE": "16"}
# The C libraries would otherwise be built for the version of the machine that builds them.
OLD_MACOS = {"MACOSX_DEPLOYMENT_TARGET": "11.0"}
# Windows comes without the Visual C++ runtime, and gives the main thread an eighth of the stack that the tests have.
SELF_CONTAINED = {"RUSTFLAGS": "-C target-feature=+crt-static -C link-arg=/STACK:8388608"}
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "x86_64", "amd64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "aarch64", "arm64", LARGE_PAGES),
    "x86_64-apple-darwin": Platform("darwin", "x64", "x86_64", None, OLD_MACOS),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "arm64", None, OLD_MACOS),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "amd64", None, SELF_CONTAINED),
}

OF_GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt|util)|ld-linux-[\w-]+)\.so\.\d")
LIBGCC = "libgcc_s.so.1"
# Rust supports no older one, and installers know no older tag for ARM.
OLDEST_GLIBC = (2, 17)
UNNUMBERED_GLIBC = {"ABI_DT_RELR": "2.36"}
MACH_O_MAGIC, MACH_O_HEADER_BYTES = 0xFEEDFACF, 32
# The load commands LC_BUILD_VERSION and LC_VERSION_MIN_MACOSX, and where the oldest version is in each.
MACOS_VERSION_AT = {0x32: 12, 0x24: 8}


@dataclass(frozen=True)
class LinuxNeeds:
    glibc: tuple[int, ...]
    has_libgcc: bool


def linux_needs(binary: Path) -> LinuxNeeds:
    """Refuses a binary that needs any other library, which no package would bring along."""
    command: list[str | Path] = ["readelf", "--wide", "--dynamic", "--version-info", binary]
    listing = subprocess.check_output(command, encoding="utf-8", env={**os.environ, "LC_ALL": "C"})
    libraries = re.findall(r"\(NEEDED\).*\[(.+)\]", listing)
    if others := [name for name in libraries if name != LIBGCC and not OF_GLIBC.fullmatch(name)]:
        raise PackagingError(f"{binary} needs {', '.join(others)}, which not every Linux has")
    versions = [OLDEST_GLIBC]
    for name in re.findall(r"Name: GLIBC_(\S+)", listing):
        if not (numbers := re.match(r"(\d+)\.(\d+)", UNNUMBERED_GLIBC.get(name, name))):
            raise PackagingError(f"{binary} needs GLIBC_{name}; add its version to UNNUMBERED_GLIBC")
        versions.append((int(numbers[1]), int(numbers[2])))
    return LinuxNeeds(max(versions), LIBGCC in libraries)


def oldest_macos(binary: Path) -> tuple[int, int]:
    content = binary.read_bytes()
    magic, commands = struct.unpack_from("<I12xI", content)
    place = MACH_O_HEADER_BYTES
    for _ in range(commands if magic == MACH_O_MAGIC else 0):
        kind, size = struct.unpack_from("<II", content, place)
        if kind in MACOS_VERSION_AT:
            minor, major = struct.unpack_from("<xBH", content, place + MACOS_VERSION_AT[kind])
            return major, minor
        place += size
    raise PackagingError(f"{binary} does not say which macOS it needs")
