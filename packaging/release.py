#!/usr/bin/env python3
"""Builds this machine's packages from one release binary, each with its checksum, and prints their paths."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import archive
import debian
import licences
import npm
import wheel
from checkout import ROOT, output
from contents import Release
from platforms import PLATFORMS, PackagingError

KINDS = {"archive": archive.build, "wheel": wheel.build, "npm": npm.build, "debian": debian.build}


def _release(binary: Path | None, compression: int) -> Release:
    target = output("rustc", "--print", "host-tuple").strip()
    if not (platform := PLATFORMS.get(target)):
        raise PackagingError(f"there are no packages for {target}, only for {', '.join(PLATFORMS)}")
    metadata = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", f"--filter-platform={target}"))
    crate = next(crate for crate in metadata["packages"] if crate["name"] == "tracewheel")
    if binary is None:
        build = ["cargo", "build", "--locked", "--release", "--workspace"]
        subprocess.run(build, cwd=ROOT, env={**os.environ, **platform.build_variables}, check=True)
        binary = Path(metadata["target_directory"], "release", platform.program)
    binary = binary.resolve()
    if (found := output(binary, "--version").strip()) != f"tracewheel {crate['version']}":
        raise PackagingError(f"{binary} is `{found}`, but this checkout is tracewheel {crate['version']}")
    return Release(
        binary=binary,
        target=target,
        platform=platform,
        version=crate["version"],
        description=crate["description"],
        licence=crate["license"],
        third_party=licences.third_party(metadata, target),
        compression=compression,
    )


def _write(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    # As bytes, since `sha256sum` would take the line end of Windows for a part of the name.
    Path(f"{path}.sha256").write_bytes(f"{hashlib.sha256(content).hexdigest()}  {path.name}\n".encode())
    print(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, help="pack this default build of the checkout, and build nothing")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "dist", help="a folder (default: target/dist)")
    parser.add_argument("--only", choices=KINDS, action="append", help="one kind of package; can be repeated")
    parser.add_argument("--compression", type=int, choices=range(10), default=6, help="0 is none (default: 6)")
    arguments = parser.parse_args()
    try:
        release = _release(arguments.binary, arguments.compression)
        # Threads suffice, since zlib lets the others run.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            built = list(pool.map(lambda kind: KINDS[kind](release), arguments.only or KINDS))
        arguments.out.mkdir(parents=True, exist_ok=True)
        for packages in built:
            for name, content in packages.items():
                _write(arguments.out / name, content)
    except (PackagingError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
