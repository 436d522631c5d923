"""A running `tracewheel serve` on a free loopback port."""

import json
import re
import subprocess
import time
import urllib.error
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.layout import journal_entries
from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError, Row

PATIENCE_SECONDS = 60
POLL_SECONDS = 0.05
LISTENING = re.compile(r"Listening on (http://127\.0\.0\.1:\d+)\D")


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen[bytes]
    url: str
    key: str
    store: Path

    @property
    def headers(self) -> dict[str, str]:
        """Those of the owner's requests to the API."""
        return {"Content-Type": "application/json", "Authorization": f"Bearer {self.key}"}

    def stop(self) -> None:
        """A clean stop, which must commit the journal."""
        self.process.terminate()
        if (status := self.process.wait(COMMAND_TIMEOUT_SECONDS)) != 0:
            raise ProductError(f"`serve` exited {status} when it was asked to stop")
        if left := journal_entries(self.store):
            raise ProductError(f"a clean stop left {len(left)} entries in the journal")

    def sql(self, query: str) -> list[Row]:
        body = json.dumps({"query": query}).encode()
        return self.rows("sql", body)

    def rows(self, route: str, body: bytes | None = None, timeout: float = PATIENCE_SECONDS) -> list[Row]:
        request = urllib.request.Request(f"{self.url}/api/v1/{route}", body, self.headers)
        try:
            with urllib.request.urlopen(request, timeout=timeout) as response:
                return list(json.load(response)["rows"])
        except urllib.error.HTTPError as error:
            raise ProductError(f"the API answered {error.code}: {error.read().decode()}") from error
        except OSError as error:
            raise ProductError(f"the API did not answer: {error}") from error


@contextmanager
def serving(product: Product, *flags: str, under: Sequence[str] = ()) -> Iterator[Server]:
    """Ends the server with SIGKILL, which gives it no chance to flush. `under` is a command that becomes the server."""
    environment = product.environment()
    # A file, since a pipe that nobody drains would stall the server.
    log = product.scratch / "serve.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*under, *product.command("serve", "--listen", "127.0.0.1:0", *flags)],
            env=environment,
            cwd=product.scratch,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        url = _announced_url(process, log)
        yield Server(process, url, product.rows("tokens", "owner")[0]["token"], product.store)
    finally:
        process.kill()
        process.wait()


def _announced_url(process: subprocess.Popen[bytes], log: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if announced := LISTENING.search(log.read_text(errors="replace")):
            return announced[1]
        time.sleep(POLL_SECONDS)
    raise ProductError(f"`serve` announced no address: {log.read_text(errors='replace').strip()}")
