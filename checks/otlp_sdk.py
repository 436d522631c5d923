#!/usr/bin/env python3
"""Sends spans to `serve` with the OpenTelemetry SDK. What it accepts must show quickly and survive `kill -9`."""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter as GrpcExporter
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter as HttpExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from opentelemetry.trace import StatusCode, Tracer

from expectations.totals import totals
from support.findings import Findings
from support.processes import wait_until
from support.product import Product, ProductError, executable
from support.server import Server, serving

VISIBLE_WITHIN_SECONDS = 5
CONVERSATIONS = 50
INPUT_TOKENS, OUTPUT_TOKENS = 1_200, 34
MODEL = "gpt-4.1"

TRANSPORTS: dict[str, Callable[[str], SpanExporter]] = {
    "http": lambda url: HttpExporter(f"{url}/v1/traces", compression=Compression.NoCompression),
    "http-gzip": lambda url: HttpExporter(f"{url}/v1/traces", compression=Compression.Gzip),
    "grpc": lambda url: GrpcExporter(url, insecure=True),
}


def _converse(tracer: Tracer, number: int) -> None:
    """One response that asks for one read, which fails in every second conversation."""
    conversation = {"gen_ai.conversation.id": f"conversation-{number}"}
    call_id, arguments = f"call_{number}", {"path": f"src/module_{number}.py"}
    request = {"type": "tool_call", "id": call_id, "name": "read_file", "arguments": arguments}
    chat: dict[str, str | int] = {
        **conversation,
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": MODEL,
        "gen_ai.response.id": f"response-{number}",
        "gen_ai.usage.input_tokens": INPUT_TOKENS,
        "gen_ai.usage.output_tokens": OUTPUT_TOKENS,
        "gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": [request], "finish_reason": "tool_call"}]),
    }
    tool = {
        **conversation,
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "read_file",
        "gen_ai.tool.call.id": call_id,
        "gen_ai.tool.call.arguments": json.dumps(arguments),
    }
    agent = {**conversation, "gen_ai.operation.name": "invoke_agent"}
    with tracer.start_as_current_span("invoke_agent", attributes=agent):
        tracer.start_span(f"chat {MODEL}", attributes=chat).end()
        with tracer.start_as_current_span("execute_tool read_file", attributes=tool) as span:
            if number % 2:
                span.set_status(StatusCode.ERROR, "No such file or directory")
            else:
                span.set_attribute("gen_ai.tool.call.result", "import sys")


def spans_of(conversations: range) -> Sequence[ReadableSpan]:
    """Collects the spans, since a span processor would hide the exporter's result and when it came."""
    collected = InMemorySpanExporter()
    provider = TracerProvider(resource=Resource({"service.name": "sdk-check"}), shutdown_on_exit=False)
    provider.add_span_processor(SimpleSpanProcessor(collected))
    for number in conversations:
        _converse(provider.get_tracer("sdk-check"), number)
    return collected.get_finished_spans()


def _export(exporter: SpanExporter, conversations: range) -> None:
    if exporter.export(spans_of(conversations)) is not SpanExportResult.SUCCESS:
        raise ProductError("the exporter reported a failure")


def _seconds_until_visible(server: Server) -> float:
    start = time.monotonic()
    wait_until("an accepted span to show", lambda: server.sql("select model_call_id from model_calls"))
    return time.monotonic() - start


def check(transport: str, product: Product, findings: Findings) -> None:
    with serving(product) as server:
        exporter = TRANSPORTS[transport](server.url)
        try:
            _export(exporter, range(1))
            delay = _seconds_until_visible(server)
            _export(exporter, range(1, CONVERSATIONS))
            server.process.kill()
        finally:
            exporter.shutdown()
    findings.note(f"the first span showed in the API after {delay:.2f} s")
    findings.require(delay <= VISIBLE_WITHIN_SECONDS, f"a span took over {VISIBLE_WITHIN_SECONDS} s to show")
    sent = {
        "model_calls": CONVERSATIONS,
        "input": CONVERSATIONS * INPUT_TOKENS,
        "output": CONVERSATIONS * OUTPUT_TOKENS,
        "tool_calls": CONVERSATIONS,
        "ok": CONVERSATIONS // 2,
        "failed": CONVERSATIONS // 2,
    }
    findings.fields(totals(product), sent, prefix="after kill -9, ")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    binary = parser.parse_args().binary
    # The caller's exporter settings or proxy would change what is sent, or send it elsewhere.
    for name in [name for name in os.environ if name.startswith("OTEL_") or name.lower().endswith("_proxy")]:
        del os.environ[name]
    findings = Findings()
    for transport in TRANSPORTS:
        with tempfile.TemporaryDirectory(prefix="tracewheel-otlp-") as scratch, findings.about(transport):
            check(transport, Product(binary, Path(scratch)), findings)
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
