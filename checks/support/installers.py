"""Installs each package into an empty home folder, as its user would. Each function gives the installed command."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.product import ProductError, attempt, scratch_environment

# The path has these and nothing else. Most are what dpkg insists on.
TOOLS = "node npm tar gzip git sh rm diff dpkg dpkg-deb dpkg-split ldconfig start-stop-daemon systemd-sysusers"
LAUNCHER, OF_PLATFORM, DEBIAN = "tracewheel-[0-9]*.tgz", "tracewheel-linux-*.tgz", "tracewheel_*.deb"


@dataclass(frozen=True)
class Stranger:
    """Someone with an empty home folder, and no Rust."""

    home: Path
    packages: Path
    environment: dict[str, str]

    @classmethod
    def new(cls, folder: Path, packages: Path) -> "Stranger":
        environment = scratch_environment(folder / "home") | {"PATH": str(folder / "tools")}
        (folder / "tools").mkdir()
        for name in TOOLS.split():
            if found := shutil.which(name) or shutil.which(name, path="/usr/sbin:/sbin"):
                (folder / "tools" / name).symlink_to(found)
        return cls(folder / "home", packages, environment)

    def package(self, pattern: str) -> Path:
        found = list(self.packages.glob(pattern))
        if len(found) != 1:
            raise ProductError(f"{self.packages} has {len(found)} files like {pattern}, in place of one")
        return found[0]

    def attempt(self, *command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        return attempt(command, self.environment | variables, self.home)

    def run(self, *command: str | Path, **variables: str) -> str:
        done = self.attempt(*command, **variables)
        if done.returncode != 0:
            said = (done.stdout + done.stderr).strip()[-2000:]
            raise ProductError(f"`{' '.join(map(str, command))}` exited {done.returncode}: {said}")
        return done.stdout


def archive(user: Stranger) -> Path:
    packed = user.package("tracewheel-*.tar.gz")
    user.run("tar", "-xzf", packed)
    return user.home / packed.name.removesuffix(".tar.gz") / "tracewheel"


def uv(user: Stranger) -> Path:
    wheel, folder = user.package("*.whl"), user.home / ".local" / "bin"
    install = ("tool", "install", "--offline", "--python", sys.executable)
    user.run(sys.executable, "-m", "uv", *install, wheel, UV_TOOL_BIN_DIR=str(folder))
    return folder / "tracewheel"


def pipx(user: Stranger) -> Path:
    """On its first use it downloads pip, and so gets the registry's settings."""
    of_registry = {name: value for name, value in os.environ.items() if name.startswith(("PIP_", "SSL_"))}
    user.run(sys.executable, "-m", "pipx", "install", "--backend", "pip", user.package("*.whl"), **of_registry)
    return user.home / ".local" / "bin" / "tracewheel"


def npm(user: Stranger, patterns: tuple[str, ...] = (LAUNCHER, OF_PLATFORM)) -> Path:
    """Offline, or npm would ask the registry for the other platforms' packages."""
    user.run("npm", "install", "--global", "--prefix", user.home / "npm", "--offline", *map(user.package, patterns))
    return user.home / "npm" / "bin" / "tracewheel"


def debian(user: Stranger) -> Path:
    """Into a throwaway root that lists this machine's packages, so that dpkg holds `Depends` to them."""
    for folder in ("etc", "var/lib/dpkg/info", "var/lib/dpkg/updates"):
        (user.home / "root" / folder).mkdir(parents=True)
    shutil.copy("/var/lib/dpkg/status", user.home / "root/var/lib/dpkg")
    dpkg(user, "--install", user.package(DEBIAN))
    return user.home / "root/usr/bin/tracewheel"


def dpkg(user: Stranger, *arguments: str | Path) -> str:
    root = user.home / "root"
    return user.run("dpkg", f"--root={root}", f"--log={root}.log", "--force-script-chrootless,not-root", *arguments)
