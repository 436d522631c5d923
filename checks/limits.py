#!/usr/bin/env python3
"""Gives input past each limit to a process under a memory cap. It must be refused quickly, and the rest still read.

Needs Linux, and its `prlimit`. Prints a Markdown table.
"""

import argparse
import gzip
import http.client
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import grpc  # type: ignore[import-untyped]
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support.measure import MEGABYTE, measure, peak_bytes_so_far
from support.product import Product, executable
from support.server import PATIENCE_SECONDS, Server, serving

MIB = 1 << 20
CAP_MIB = 1536
FILE_MIB, BODY_MIB, BOMB_MIB = 256, 64, 4096
SQL_SECONDS, SQL_SLOTS = 30, 4
SPACES = b" " * MIB
# The members of a gzip file can be joined, which makes a bomb cheaply.
PACKED_SPACES = gzip.compress(SPACES)
JSON, PROTOBUF = "application/json", "application/x-protobuf"
ENDLESS_QUERY = "select sum(value % 7) from generate_series(1, 1000000000000000)"


class Result(NamedTuple):
    case: str
    answer: str
    is_right: bool
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Capped(Product):
    """The kernel refuses this process more memory than the cap, which ends it."""

    def command(self, *arguments: str | Path) -> list[str]:
        return ["prlimit", f"--data={CAP_MIB * MIB}", *super().command(*arguments)]

    def environment(self) -> dict[str, str]:
        # What is only reserved counts too: what the allocator retains, and each thread's stack and heap.
        reserves = {"MALLOC_CONF": "retain:false", "RAYON_NUM_THREADS": "2", "TOKIO_WORKER_THREADS": "2"}
        return super().environment() | reserves


def _event(kind: str, **fields: object) -> bytes:
    return json.dumps({"session_id": "a", "timestamp": 1772443800, "kind": kind, **fields}).encode() + b"\n"


def _files(binary: Path, scratch: Path) -> Iterator[Result]:
    """A good log lies beside each bad one, and a good line follows each bad line."""
    first, last = _event("prompt", text="Fix it."), _event("model_call", input_tokens=7)
    nested = _event("tool_call", tool="bash", arguments="?").replace(b'"?"', b"[" * 100_000 + b"]" * 100_000)
    spaces = [SPACES] * (FILE_MIB + 1)
    packed_line = [gzip.compress(first + b"{"), *[PACKED_SPACES] * (FILE_MIB + 1), gzip.compress(b"}\n" + last)]
    packed_rows = [gzip.compress(b"[\n"), *[gzip.compress(b"0,\n" * (MIB // 3 + 1))] * BOMB_MIB]
    cases = [
        ("A line of 257 MiB", [first, b"{", *spaces, b"}\n", last], "256 MiB", 2),
        ("The same, gzipped", packed_line, "256 MiB", 2),
        ("A document of 257 MiB", [b"[\n", *[b"0,\n" * (MIB // 3 + 1)] * (FILE_MIB + 1)], "256 MiB", 1),
        ("A gzipped document of 4 GiB", packed_rows, "256 MiB", 1),
        ("A line nested 100,000 deep", [first, nested, last], "recursion limit", 2),
    ]
    for number, (case, pieces, words, responses) in enumerate(cases):
        product = Capped(binary, scratch / f"file-{number}")
        logs = product.scratch / "logs"
        logs.mkdir(parents=True)
        (logs / "good").write_bytes((first + last).replace(b'"a"', b'"b"').replace(b"800", b"900"))
        with (logs / "bad").open("wb") as file:
            file.writelines(pieces)
        done = measure(product.command("ingest", logs), product.environment())
        (logs / "bad").unlink()
        report = json.loads(done.output) if done.status == 0 else None
        answer = "; ".join(skip["detail"] for skip in report["rows"]) if report else done.errors
        is_right = report is not None and words in answer and report["summary"]["model_calls"] == responses
        yield Result(case, answer, is_right, done.wall_seconds, done.peak_bytes)


def _long_text(binary: Path, scratch: Path) -> Result:
    product = Capped(binary, scratch / "text")
    environment, log = product.environment(), product.scratch / "log"
    log.write_bytes(_event("prompt", text=f"Head {'word ' * (4 * MIB)} tail") + _event("model_call"))
    done = measure(product.command("ingest", log), environment)
    text = product.row("select text from messages")["text"] if done.status == 0 else done.errors
    is_right = len(text.encode()) <= 64 << 10 and text.startswith("Head") and text.endswith("tail")
    return Result(
        "A message of 20 MiB", f"{len(text.encode())} bytes kept", is_right, done.wall_seconds, done.peak_bytes
    )


def _post(server: Server, path: str, body: bytes, media_type: str = JSON, encoding: str = "identity") -> str:
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_SECONDS)
    headers = server.headers | {"Content-Type": media_type, "Content-Encoding": encoding}
    try:
        # A server may answer, and stop reading, before all of the body is sent.
        with suppress(BrokenPipeError, ConnectionResetError):
            connection.request("POST", path, body, headers)
        response = connection.getresponse()
        answer = response.read().decode(errors="replace")
        if response.status == 200 and path.endswith("sql"):
            answer = " ".join(json.loads(answer)["warnings"])
        return f"{response.status} {answer}"
    except (OSError, http.client.HTTPException) as error:
        return f"no answer: {error}"
    finally:
        connection.close()


def _export(server: Server, body: bytes, compression: grpc.Compression) -> str:
    with grpc.insecure_channel(server.url.removeprefix("http://"), [("grpc.enable_http_proxy", 0)]) as channel:
        try:
            export = channel.unary_unary("/opentelemetry.proto.collector.trace.v1.TraceService/Export")
            export(body, timeout=PATIENCE_SECONDS, compression=compression)
        except grpc.RpcError as error:
            return f"{error.code().name} {error.details()}"
    return "OK"


def _sql(server: Server, query: str) -> str:
    return _post(server, "/api/v1/sql", json.dumps({"query": query}).encode())


def _nested_protobuf() -> bytes:
    request = ExportTraceServiceRequest()
    value = request.resource_spans.add().resource.attributes.add(key="deep").value
    for _ in range(200):
        value = value.array_value.values.add()
    return bytes(request.SerializeToString())


def _requests(server: Server, pool: ThreadPoolExecutor) -> Iterator[tuple[str, Callable[[], str], str, str]]:
    """Each case, how to send it, and the start and a part of its answer."""
    traces, sql = partial(_post, server, "/v1/traces"), partial(_sql, server)
    large, deep = SPACES * (BODY_MIB + 1), _nested_protobuf()
    value = b'{"arrayValue":{"values":[' * 10_000 + b"]}}" * 10_000
    nested = b'{"resourceSpans":[{"resource":{"attributes":[{"key":"deep","value":%s}]}}]}' % value
    plain, packed = grpc.Compression.NoCompression, grpc.Compression.Gzip
    yield "HTTP: a body of 65 MiB", partial(traces, large), "413", "64 MiB"
    yield "HTTP: a gzipped body of 4 GiB", partial(traces, PACKED_SPACES * BOMB_MIB, JSON, "gzip"), "413", "64 MiB"
    yield "HTTP: JSON nested 30,000 deep", partial(traces, nested), "400", "recursion limit"
    yield "HTTP: protobuf nested 400 deep", partial(traces, deep, PROTOBUF), "400", "recursion limit"
    yield "gRPC: 65 MiB, plain", partial(_export, server, large, plain), "RESOURCE_EXHAUSTED", str(BODY_MIB * MIB)
    yield "gRPC: the same, gzipped", partial(_export, server, large, packed), "RESOURCE_EXHAUSTED", str(BODY_MIB * MIB)
    yield "gRPC: nested 400 deep", partial(_export, server, deep, plain), "INTERNAL", "recursion limit"
    yield "SQL: a write", partial(sql, "drop table sessions"), "400", "read-only"
    yield "SQL: a file", partial(sql, "select * from 'serve.log'"), "400", "not found"
    yield "SQL: nested 10,000 deep", partial(sql, f"select {'(' * 10_000}1{')' * 10_000}"), "400", "Recursion"
    yield "SQL: a billion rows", partial(sql, "select * from generate_series(1, 1000000000)"), "200", "10000 rows"
    gigabytes = "select array_agg(repeat('x', 2000) || value) from generate_series(1, 5000000)"
    yield "SQL: 10 GB of memory", partial(sql, gigabytes), "400", "Resources exhausted"
    yield "After all these, a good request", partial(traces, b'{"resourceSpans":[]}'), "200", ""

    def crowd() -> str:
        queries = [pool.submit(sql, ENDLESS_QUERY) for _ in range(SQL_SLOTS + 1)]
        return wait(queries, return_when=FIRST_COMPLETED).done.pop().result()

    yield "SQL: a fifth query at once", crowd, "503", "too many"


def _served(binary: Path, scratch: Path) -> Iterator[Result]:
    # The server ends first, and with it the endless queries.
    with ThreadPoolExecutor(SQL_SLOTS + 1) as pool, serving(Capped(binary, scratch / "server")) as server:
        for case, send, start, part in _requests(server, pool):
            yield _timed(server, case, send, start, part)


def _timed(server: Server, case: str, send: Callable[[], str], start: str, part: str) -> Result:
    began = time.perf_counter()
    answer = send()
    seconds, is_alive = time.perf_counter() - began, server.process.poll() is None
    is_right = is_alive and answer.startswith(start) and part in answer
    return Result(case, answer, is_right, seconds, peak_bytes_so_far(server.process.pid) if is_alive else 0)


def _endless(binary: Path, scratch: Path) -> Result:
    with serving(Capped(binary, scratch / "endless")) as server:
        case = f"SQL: an endless query, after its {SQL_SECONDS} s"
        result = _timed(server, case, partial(_sql, server, ENDLESS_QUERY), "400", f"{SQL_SECONDS} seconds")
    return result._replace(seconds=result.seconds - SQL_SECONDS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument(
        "--seconds", type=float, default=1, help="the time allowed for each case; a debug build needs more"
    )
    parser.add_argument("--short", action="store_true", help=f"do not wait for SQL's limit of {SQL_SECONDS} seconds")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="tracewheel-limits-") as folder:
        where = arguments.binary, Path(folder)
        results = [
            *_files(*where),
            _long_text(*where),
            *_served(*where),
            *([] if arguments.short else [_endless(*where)]),
        ]

    print(
        f"Under a cap of {CAP_MIB} MiB. A file's time is that of its whole ingest; the server's peak is that so far.\n"
    )
    print("| Input | Answer | Time | Peak memory | |\n|---|---|---:|---:|---|")
    verdicts = []
    for case, answer, is_right, seconds, peak_bytes in results:
        verdicts.append("WRONG" if not is_right else "SLOW" if seconds > arguments.seconds else "ok")
        shown = " ".join("".join(sign if sign.isprintable() else " " for sign in answer).split())
        shown = shown[:110] if is_right else shown[:600]
        print(f"| {case} | {shown} | {seconds:.2f} s | {peak_bytes / MEGABYTE:.0f} MB | {verdicts[-1]} |")
    return int(any(verdict != "ok" for verdict in verdicts))


if __name__ == "__main__":
    sys.exit(main())
