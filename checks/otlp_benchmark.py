#!/usr/bin/env python3
"""Times OTLP over HTTP, in spans a second: until all are acknowledged, and until all are committed to tables.

A round sends everything to two servers in turn. One is killed after its last answer. The other is then asked to stop,
which commits its journal, and is timed until it has. Both must have kept every span.
"""

import argparse
import http.client
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support import agent_spans
from support.measure import MEGABYTE, peak_bytes_so_far
from support.product import COMMAND_TIMEOUT_SECONDS, Product, ProductError, executable
from support.server import serving

STORED = """
    select
        (select count(*) from sessions) as sessions,
        (select count(*) from turns) as turns,
        (select count(*) from model_calls) as responses,
        (select sum(input_tokens) from model_calls) as input_tokens,
        (select count(*) from tool_calls where status in ('ok', 'failed')) as calls
"""


class Run(NamedTuple):
    seconds: float
    median_wait_seconds: float
    peak_bytes: float


def _bodies(conversations: int, batch: int) -> Iterator[bytes]:
    """As with a real exporter, a request can end in the middle of a conversation."""
    dice = random.Random(1)
    spans = (span for _ in range(conversations) for span in agent_spans.Conversation(dice).spans())
    while some := list(islice(spans, batch)):
        request = ExportTraceServiceRequest()
        resource = request.resource_spans.add()
        resource.resource.attributes.extend(agent_spans.key_values({"service.name": "fixer"}))
        scope = resource.scope_spans.add(spans=some)
        scope.scope.name = "pydantic-ai"
        yield request.SerializeToString()


def _post(url: str, body: bytes) -> float:
    start = time.perf_counter()
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=COMMAND_TIMEOUT_SECONDS)
    connection.request("POST", "/v1/traces", body, {"Content-Type": "application/x-protobuf"})
    response = connection.getresponse()
    if response.status != 200:
        raise ProductError(f"the server answered {response.status}: {response.read()!r}")
    connection.close()
    return time.perf_counter() - start


def _run(binary: Path, bodies: list[bytes], senders: int, conversations: int, *, until_committed: bool) -> Run:
    with tempfile.TemporaryDirectory(prefix="tracewheel-otlp-benchmark-") as scratch:
        product = Product(binary, Path(scratch))
        patience = f"--drain-seconds={COMMAND_TIMEOUT_SECONDS}"
        with serving(product, patience) as server, ThreadPoolExecutor(senders) as pool:
            start = time.perf_counter()
            waits = list(pool.map(lambda body: _post(server.url, body), bodies))
            peak_bytes = peak_bytes_so_far(server.process.pid)
            if until_committed:
                server.stop()
            seconds = time.perf_counter() - start
        each = {
            "sessions": 1,
            "turns": agent_spans.TURNS,
            "responses": agent_spans.RESPONSES,
            "input_tokens": agent_spans.RESPONSES * agent_spans.INPUT_TOKENS,
            "calls": agent_spans.CALLS,
        }
        sent, stored = {name: count * conversations for name, count in each.items()}, product.row(STORED)
        if stored != sent:
            raise ProductError(f"sent {sent}, but the store has {stored}")
    return Run(seconds, median(waits), peak_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable, help="a release build")
    parser.add_argument("--spans", type=int, default=100_000, help="in one round; their bodies are held in memory")
    parser.add_argument("--batch", type=int, default=512, help="spans a request; the default is the SDKs' own")
    parser.add_argument("--senders", type=int, default=16, help="requests in flight")
    parser.add_argument("--rounds", type=int, default=3, help="each on new stores")
    arguments = parser.parse_args()
    if min(arguments.spans, arguments.batch, arguments.senders, arguments.rounds) < 1:
        parser.error("every number must be 1 or more")
    conversations = -(-arguments.spans // agent_spans.SPANS)
    spans = conversations * agent_spans.SPANS
    bodies = list(_bodies(conversations, arguments.batch))
    sent_bytes = sum(map(len, bodies))
    run = partial(_run, arguments.binary, bodies, arguments.senders, conversations)
    try:
        rounds = [(*run(until_committed=False), run(until_committed=True).seconds) for _ in range(arguments.rounds)]
    except ProductError as error:
        sys.exit(str(error))
    seconds, wait, peak_bytes, committed_seconds = map(median, zip(*rounds, strict=True))
    print(
        f"{spans:,} spans of {sent_bytes / spans:,.0f} bytes, {arguments.batch} a request, "
        f"{arguments.senders} senders, {os.cpu_count()} cores. Medians of {arguments.rounds} rounds. All were stored.\n"
    )
    print(
        "| Spans a second, acknowledged | MB a second | Spans a second, committed to tables "
        "| Wait for an answer | Peak memory until the last answer |\n|---:|---:|---:|---:|---:|"
    )
    megabytes, peak = sent_bytes / MEGABYTE, peak_bytes / MEGABYTE
    print(
        f"| {spans / seconds:,.0f} | {megabytes / seconds:.0f} | {spans / committed_seconds:,.0f} "
        f"| {wait:.2f} s | {peak:.0f} MB |"
    )


if __name__ == "__main__":
    main()
