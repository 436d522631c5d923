"""Holds one server to many senders and dashboard readers at once: nothing is lost or doubled, and memory stays flat.

Half of the senders post OTLP. The others are `ingest --to --watch` processes, whose logs grow. Every response that is
made has an input count of its own, so the store can be compared with what was acknowledged, row by row.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.error
import urllib.request
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from support.product import Product, ProductError, executable
from support.server import serving

PATIENCE_SECONDS = 300
SEND_EVERY_SECONDS = 2.0
READ_EVERY_SECONDS = 3.0
TURNS_A_SESSION = 20
# A response is known by its input: this many tokens for each sender before its own, and one for each earlier response.
SENDER_TOKENS = 1_000_000
PAGES = ("store", "sessions", "metrics/tool_failure_rate?by=week,model", "anomalies", "report?week=all", "context")
# Answers that ask a client to come back.
BUSY = (429, 503)
# How far memory in the last three tenths may stand above that in the fourth to sixth.
MEMORY_GROWTH = 1.25
# A shorter run is all warming up.
MEMORY_JUDGED_FROM_SECONDS = 300


@dataclass
class Run:
    url: str
    headers: dict[str, str]
    stop: threading.Event = field(default_factory=threading.Event)
    # By kind of request: its status and its seconds.
    requests: defaultdict[str, list[tuple[int, float]]] = field(default_factory=lambda: defaultdict(list))

    def ask(self, kind: str, path: str, body: bytes | None = None) -> bool:
        """False if the server is busy. Any other failure ends the check."""
        request = urllib.request.Request(self.url + path, body, self.headers)
        began = time.monotonic()
        try:
            with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS) as response:
                response.read()
                status = int(response.status)
        except urllib.error.HTTPError as error:
            status = error.code
            if status not in BUSY:
                raise ProductError(f"{path} answered {status}: {error.read().decode(errors='replace')}") from error
        except OSError as error:
            raise ProductError(f"{path} did not answer: {error}") from error
        self.requests[kind].append((status, time.monotonic() - began))
        return status not in BUSY

    def beats(self, seconds: float, dice: random.Random) -> Iterator[int]:
        """Counts until the run stops, at uneven intervals so that clients do not march in step."""
        beat = 0
        while not self.stop.wait(dice.uniform(0.5, 1.5) * seconds):
            yield beat
            beat += 1


def span(session: str, response: int) -> bytes:
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "atlas",
        "gen_ai.conversation.id": session,
        "gen_ai.response.id": f"response-{response}",
    }
    now = time.time_ns()
    fields = {
        "traceId": uuid.uuid4().hex,
        "spanId": uuid.uuid4().hex[:16],
        "name": "chat",
        "startTimeUnixNano": str(now - 10**9),
        "endTimeUnixNano": str(now),
        "attributes": [
            *({"key": key, "value": {"stringValue": value}} for key, value in attributes.items()),
            {"key": "gen_ai.usage.input_tokens", "value": {"intValue": str(response)}},
        ],
    }
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [fields]}]}]}).encode()


def export(run: Run, sender: int) -> list[int]:
    """Returns the responses that were acknowledged. A tenth are sent twice, as after a lost answer."""
    dice, acknowledged = random.Random(sender), []
    for beat in run.beats(SEND_EVERY_SECONDS, dice):
        response = sender * SENDER_TOKENS + beat + 1
        body = span(f"otlp-{sender}-{beat // TURNS_A_SESSION}", response)
        deadline = time.monotonic() + PATIENCE_SECONDS
        for _ in range(1 + (dice.random() < 0.1)):
            while not run.ask("otlp", "/v1/traces", body):
                if time.monotonic() > deadline:
                    raise ProductError(f"the server was busy for {PATIENCE_SECONDS} seconds")
                time.sleep(1)
        acknowledged.append(response)
    return acknowledged


def turn(session: str, response: int, dice: random.Random) -> str:
    status = "failed" if dice.random() < 0.1 else "ok"
    events: list[dict[str, object]] = [
        {"kind": "prompt", "text": "Fix the cart total.", "agent": "bot", "model": "boreal", "project": "shop"},
        {"kind": "model_call", "input_tokens": response, "output_tokens": 50},
        {"kind": "tool_call", "tool": "read_file", "status": status, "output": dice.randbytes(1000).hex()},
    ]
    return "".join(json.dumps({"session_id": session, "timestamp": time.time(), **event}) + "\n" for event in events)


def push(run: Run, sender: int, laptop: Product) -> list[int]:
    """Returns the responses in the logs, which a last `ingest --to` has acknowledged."""
    dice, written = random.Random(sender), []
    logs, notes = laptop.scratch / "logs", laptop.scratch / "notes"
    logs.mkdir(parents=True)
    command = laptop.command("ingest", logs, "--to", run.url, "--watch")
    with notes.open("wb") as output:
        watcher = subprocess.Popen(command, env=laptop.environment(), stdout=output, stderr=output)
    try:
        for beat in run.beats(SEND_EVERY_SECONDS, dice):
            session = f"push-{sender}-{beat // TURNS_A_SESSION}"
            written.append(sender * SENDER_TOKENS + beat + 1)
            with (logs / f"{session}.jsonl").open("a") as log:
                log.write(turn(session, written[-1], dice))
        if watcher.poll() is not None:
            raise ProductError(f"a watcher ended by itself: {notes.read_text()}")
    finally:
        watcher.kill()
        watcher.wait()
    # The watcher keeps its own times, so its pushes are only counted.
    run.requests["watch"].extend((200, 0.0) for line in notes.read_text().splitlines() if line.startswith("Sent "))
    # This sends only the files whose stamps the server lacks, so it cannot hide rows that were lost under a stamp.
    began = time.monotonic()
    laptop.answer("ingest", logs, "--to", run.url, "--strict")
    run.requests["last push"].append((200, time.monotonic() - began))
    return written


def read(run: Run, reader: int) -> list[int]:
    for beat in run.beats(READ_EVERY_SECONDS, random.Random(-1 - reader)):
        run.ask("page", f"/api/v1/{PAGES[(reader + beat) % len(PAGES)]}")
    return []


def resident_mib(pid: int) -> float:
    listed = subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True, text=True).stdout
    if not listed.strip() or int(listed) == 0:
        raise ProductError("the server has died")
    return int(listed) / 1024


def memory_by_tenth(pid: int, seconds: float, has_failed: Callable[[], bool]) -> list[float]:
    began, tenths = time.monotonic(), []
    for tenth in range(1, 11):
        samples = [resident_mib(pid)]
        while time.monotonic() < began + seconds * tenth / 10 and not has_failed():
            time.sleep(0.5)
            samples.append(resident_mib(pid))
        tenths.append(statistics.median(samples))
    return tenths


def print_requests(run: Run) -> None:
    for kind, requests in sorted(run.requests.items()):
        times = sorted(seconds for status, seconds in requests if status not in BUSY)
        line = f"{kind:>9}: {len(times)} answered, {len(requests) - len(times)} told to wait"
        if any(times):
            median, high = (times[int(share * (len(times) - 1))] for share in (0.5, 0.99))
            line += f"; median {median:.2f} s, 99th percentile {high:.2f} s, longest {times[-1]:.2f} s"
        print(line)


def soak(binary: Path, scratch: Path, senders: int, readers: int, seconds: float) -> list[str]:
    """Returns what is wrong."""
    product = Product(binary, scratch / "server")
    with serving(product) as server, ThreadPoolExecutor(senders + readers) as pool:
        run = Run(server.url, server.headers)
        clients = [pool.submit(export, run, sender) for sender in range(0, senders, 2)]
        for sender in range(1, senders, 2):
            clients.append(pool.submit(push, run, sender, Product(binary, scratch / f"laptop-{sender}")))
        clients += [pool.submit(read, run, reader) for reader in range(readers)]
        try:
            memory = memory_by_tenth(server.process.pid, seconds, lambda: any(client.done() for client in clients))
        finally:
            run.stop.set()
        acknowledged = Counter(response for client in clients for response in client.result())

    # The server has been killed, so only what was durable is left.
    stored = Counter(row["id"] for row in product.sql("select input_tokens as id from model_calls"))
    counts = product.row("select count(*) as calls, count(distinct turn_id) as turns from tool_calls")
    pushed = sum(response // SENDER_TOKENS % 2 for response in acknowledged)
    lost, extra = acknowledged - stored, stored - acknowledged
    print_requests(run)
    print(f"Responses: {acknowledged.total()} acknowledged, {lost.total()} lost, {extra.total()} doubled or unasked")
    print("The server's memory by tenth of the run, in MiB:", *(f"{mib:.0f}" for mib in memory))

    middle, end = statistics.median(memory[3:6]), statistics.median(memory[7:])
    faults = {
        f"lost: {sorted(lost)[:5]}": bool(lost),
        f"doubled or unasked: {list(extra)[:5]}": bool(extra),
        f"{pushed} pushed turns of one call each gave {counts}": counts != {"calls": pushed, "turns": pushed},
        "one kind of sender sent nothing": not 0 < pushed < acknowledged.total(),
        "no watcher sent anything": not run.requests["watch"],
        "no page was answered": readers > 0 and all(status in BUSY for status, _ in run.requests["page"]),
        f"memory rose from {middle:.0f} to {end:.0f} MiB": (
            seconds >= MEMORY_JUDGED_FROM_SECONDS and end > middle * MEMORY_GROWTH
        ),
    }
    return [fault for fault, holds in faults.items() if holds]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("--senders", type=int, default=50)
    parser.add_argument("--readers", type=int, default=10)
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    if options.senders < 2 or options.readers < 0 or options.seconds < 10:
        parser.error("a run needs at least 2 senders and 10 seconds")
    with tempfile.TemporaryDirectory() as scratch:
        try:
            faults = soak(options.binary, Path(scratch), options.senders, options.readers, options.seconds)
        except ProductError as error:
            faults = [str(error)]
    for fault in faults:
        print(f"FAILED: {fault}", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
