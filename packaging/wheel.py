"""A wheel with no Python in it. Installers put what is in its `scripts` on the path, so no interpreter starts."""

import base64
import hashlib

from checkout import ROOT
from contents import Files, Release, below
from platforms import linux_needs, oldest_macos

PRERELEASES = {"alpha": "a", "beta": "b", "rc": "rc"}


def build(release: Release) -> Files:
    version, tag = _version(release.version), f"py3-none-{_platform_tag(release)}"
    name = f"tracewheel-{version}"
    about = {
        **below("licenses", release.licences()),
        "METADATA": _metadata(release, version).encode(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: tracewheel\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
    }
    files = below(f"{name}.data/scripts", release.program()) | below(f"{name}.dist-info", about)
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={_digest(content)},{len(content)}\n" for path, content in files.items()]
    return {f"{name}-{tag}.whl": release.zipped(files | {record: "".join([*rows, f"{record},,\n"]).encode()})}


def _version(version: str) -> str:
    number, _, prerelease = version.partition("-")
    kind, _, count = prerelease.partition(".")
    return number + PRERELEASES.get(kind, "") + count


def _platform_tag(release: Release) -> str:
    processor = release.platform.wheel_processor
    match release.platform.system:
        case "linux":
            major, minor = linux_needs(release.binary).glibc
            return f"manylinux_{major}_{minor}_{processor}"
        case "darwin":
            major, minor = oldest_macos(release.binary)
            # From macOS 11 on, installers take only whole versions.
            major, minor = (major + 1, 0) if major >= 11 and minor else (major, minor)
            return f"macosx_{major}_{minor}_{processor}"
        case _:
            return f"win_{processor}"


def _metadata(release: Release, version: str) -> str:
    fields = [
        "Metadata-Version: 2.4",
        "Name: tracewheel",
        f"Version: {version}",
        f"Summary: {release.description}",
        f"License-Expression: {release.licence}",
        *(f"License-File: {path}" for path in release.licences()),
        "Description-Content-Type: text/markdown",
    ]
    return "\n".join([*fields, "", (ROOT / "README.md").read_text(encoding="utf-8")])


def _digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
