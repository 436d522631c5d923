"""Installs and runs the tools that exports are for, with a Python and a Node.js that are new enough for them."""

import json
import os
import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from support.product import Product, ProductError, attempt

PINS = Path(__file__).parent.parent / "exports"
RUNTIME = ("python=3.12", "nodejs=22", "uv")
# The only optional dependency that promptfoo cannot start without, by system and processor.
DATABASES = {
    ("Linux", "x86_64"): "@libsql/linux-x64-gnu",
    ("Linux", "aarch64"): "@libsql/linux-arm64-gnu",
    ("Darwin", "x86_64"): "@libsql/darwin-x64",
    ("Darwin", "arm64"): "@libsql/darwin-arm64",
}
OFFLINE = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    **{f"PROMPTFOO_DISABLE_{name}": "1" for name in ("TELEMETRY", "UPDATE", "REMOTE_GENERATION", "SHARING")},
}
# promptfoo reports to its makers that telemetry is off, so Node.js is left with no way to connect.
NO_NETWORK = 'require("net").Socket.prototype.connect = () => { throw new Error("the check is offline"); };'


@dataclass(frozen=True)
class Tools:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / "python" / "bin" / "python"

    @property
    def promptfoo(self) -> Path:
        return self.folder / "node" / "node_modules" / ".bin" / "promptfoo"

    def path(self) -> str:
        return os.pathsep.join([str(self.folder / "runtime" / "bin"), os.environ.get("PATH", os.defpath)])

    def install(self) -> None:
        """Does nothing where the same versions are installed already."""
        wanted = b"".join((PINS / name).read_bytes() for name in ("requirements.txt", "package-lock.json"))
        receipt, runtime, node = (self.folder / name for name in ("installed", "runtime", "node"))
        if receipt.exists() and receipt.read_bytes() == wanted:
            return

        def call(*command: str | Path) -> None:
            subprocess.run(command, env={**os.environ, "PATH": self.path()}, cwd=node, check=True)

        node.mkdir(parents=True, exist_ok=True)
        if not (runtime / "bin" / "uv").exists():
            call("micromamba", "create", "--yes", "--quiet", "--prefix", runtime, "--channel", "conda-forge", *RUNTIME)
        call("uv", "venv", "--quiet", "--clear", "--python", runtime / "bin" / "python", self.folder / "python")
        call("uv", "pip", "sync", "--quiet", "--python", self.python, PINS / "requirements.txt")

        for name in ("package.json", "package-lock.json"):
            shutil.copy(PINS / name, node)
        database = DATABASES[platform.system(), platform.machine()]
        version = json.loads((PINS / "package-lock.json").read_bytes())["packages"]["node_modules/libsql"]["version"]
        flags = ["--omit=optional", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        call("npm", "install", *flags, "--save-prod", f"{database}@{version}")
        receipt.write_bytes(wanted)

    def run(self, product: Product, *command: str | Path) -> str:
        guard = product.scratch / "offline.cjs"
        guard.write_text(NO_NETWORK)
        environment = {**product.environment(), **OFFLINE, "PATH": self.path(), "NODE_OPTIONS": f'--require "{guard}"'}
        # The echo provider cannot grade, and a failed assertion is no failure to load.
        done = attempt(command, {**environment, "PROMPTFOO_FAILED_TEST_EXIT_CODE": "0"}, product.scratch)
        if done.returncode != 0:
            raise ProductError(f"{command[0]} exited {done.returncode}: {(done.stdout + done.stderr)[-2000:]}")
        return done.stdout
