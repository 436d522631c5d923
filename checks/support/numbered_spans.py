"""One-span OTLP requests that can be told apart in a store: each is a response whose input tokens are its number."""

import json
import urllib.error
import urllib.request
from collections import Counter
from http.client import HTTPException

import duckdb

from support.durability import START_SECONDS, export
from support.product import Product, ProductError

PATIENCE_SECONDS = 120
# Spans go to a few sessions, so that each commit also rewrites stored ones.
CONVERSATIONS = 5


def try_to_send(url: str, number: int) -> bool:
    """False if the server died before it answered."""
    texts = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "sent",
        "gen_ai.conversation.id": f"c{number % CONVERSATIONS}",
    }
    attributes = [{"key": key, "value": {"stringValue": text}} for key, text in texts.items()]
    attributes.append({"key": "gen_ai.usage.input_tokens", "value": {"intValue": str(number)}})
    at = str((START_SECONDS + number) * 10**9)
    span = {"traceId": f"{number:032x}", "spanId": f"{number:016x}", "name": "chat", "attributes": attributes}
    spans = [span | {"startTimeUnixNano": at, "endTimeUnixNano": at}]
    body = json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}).encode()
    request = urllib.request.Request(f"{url}/v1/traces", body, {"Content-Type": "application/json"})
    try:
        with urllib.request.urlopen(request, timeout=PATIENCE_SECONDS):
            return True
    except urllib.error.HTTPError as error:
        raise ProductError(f"the server answered {error.code}: {error.read()!r}") from error
    except (OSError, HTTPException):
        return False


def send(url: str, number: int) -> None:
    if not try_to_send(url, number):
        raise ProductError("the server did not answer")


def stored_spans(product: Product) -> Counter[int]:
    """Also verifies the store."""
    product.answer("store", "verify")
    query = "select input_tokens from read_parquet($files) where model = 'sent'"
    rows = duckdb.execute(query, {"files": f"{export(product)}/model_calls/*.parquet"}).fetchall()
    return Counter(number for (number,) in rows)


def require_once_each(product: Product, numbers: range) -> None:
    stored, sent = stored_spans(product), Counter(numbers)
    if stored != sent:
        raise ProductError(f"of {len(sent)} spans, lost {sorted(sent - stored)} and doubled {sorted(stored - sent)}")
