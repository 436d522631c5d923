"""The npm package of this platform, and the launcher that depends on all of them. npm installs the one that fits."""

import json
from collections.abc import Mapping

from checkout import PACKAGING, read
from contents import Executable, Files, Release, below
from platforms import PLATFORMS, Platform

LAUNCHER = "tracewheel.mjs"


def build(release: Release) -> Files:
    platform = release.platform
    limits = {"os": [platform.system], "cpu": [platform.processor]}
    limits |= {"libc": ["glibc"]} if platform.system == "linux" else {}
    # Yarn would otherwise keep the package in a zip file, from which nothing can be run.
    binary = _package(release, _name(platform), {**limits, "preferUnplugged": True}, release.program())
    about = {
        "bin": {"tracewheel": LAUNCHER},
        "engines": {"node": ">=18"},
        "optionalDependencies": {_name(other): release.version for other in PLATFORMS.values()},
    }
    script = Executable((PACKAGING / "launcher" / LAUNCHER).read_bytes())
    return binary | _package(release, "tracewheel", about, {LAUNCHER: script, **read("README.md")})


def _name(platform: Platform) -> str:
    return f"tracewheel-{platform.system}-{platform.processor}"


def _package(release: Release, name: str, about: Mapping[str, object], files: Files) -> dict[str, bytes]:
    common = {"name": name, "version": release.version, "description": release.description, "license": release.licence}
    manifest = json.dumps({**common, **about}, indent=2) + "\n"
    parts = {"package.json": manifest.encode(), **release.licences(), **files}
    return {f"{name}-{release.version}.tgz": release.tarred(below("package", parts))}
