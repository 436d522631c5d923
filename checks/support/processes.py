"""Processes that keep running: a watcher, and those of a cluster."""

import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError

PATIENCE_SECONDS = 90
POLL_SECONDS = 0.02
LOG = "process.log"


@dataclass(frozen=True)
class Process:
    running: subprocess.Popen[bytes]
    folder: Path

    def jobs(self) -> set[str]:
        """An executor keeps a folder for each job of which it ran a part."""
        return {job.name for job in self.folder.glob("tracewheel-executor-*/jobs/*")}

    def require_running(self) -> None:
        if (status := self.running.poll()) is not None:
            said = (self.folder / LOG).read_text(errors="replace").strip()
            raise ProductError(f"{self.folder.name} exited {status}: {said}")


@contextmanager
def started(product: Product, *arguments: str, is_quiet: bool = False) -> Iterator[Process]:
    environment = product.environment()
    log = product.scratch / LOG
    with log.open("wb") as output:
        running = subprocess.Popen(
            product.command(*arguments), env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
    try:
        yield Process(running, product.scratch)
    finally:
        running.kill()
        running.wait()
        if not is_quiet and len(lines := log.read_text(errors="replace").splitlines()) > 1:
            print(f"{product.scratch.name} said:", *lines[-20:], sep="\n    ")


def wait_until(what: str, condition: Callable[[], object], *needed: Process, seconds: float = PATIENCE_SECONDS) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        for process in needed:
            process.require_running()
        if time.monotonic() > deadline:
            raise ProductError(f"after {seconds} seconds, still waiting for {what}")
        time.sleep(POLL_SECONDS)


@contextmanager
def watching(product: Product, logs: Path) -> Iterator[Process]:
    """An `ingest --watch` that has read the logs once."""
    with started(product, "ingest", "--watch", str(logs), is_quiet=True) as watcher:
        log = product.scratch / LOG
        wait_until(
            "the first ingest", lambda: b"Watching" in log.read_bytes(), watcher, seconds=COMMAND_TIMEOUT_SECONDS
        )
        yield watcher


def readiness(port: int) -> str:
    """What the scheduler says of its executors, or nothing while it does not listen."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}/readyz", timeout=PATIENCE_SECONDS) as answer:
            return str(answer.read().decode())
    except urllib.error.HTTPError as refusal:
        return refusal.read().decode()
    except OSError:
        return ""
