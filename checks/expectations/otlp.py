"""One conversation exported in each OTLP dialect, against what the scripted model really did."""

from typing import NamedTuple

from expectations import truth
from expectations.stores import Stores
from expectations.totals import totals
from support.findings import Findings
from support.product import Row


class Dialect(NamedTuple):
    """What a capture's spans carry, of all that the script did."""

    has_cache: bool = True
    has_reasoning: bool = True
    has_conversation: bool = True


PARTIAL_DIALECTS = {
    "langgraph-openllmetry": Dialect(has_reasoning=False),
    "openai-openllmetry-2025": Dialect(has_conversation=False),
    "openai-v2-default": Dialect(has_cache=False, has_reasoning=False, has_conversation=False),
    "openai-v2-latest": Dialect(has_cache=False, has_reasoning=False, has_conversation=False),
}


def check_capture(name: str, stores: Stores, findings: Findings) -> None:
    dialect = PARTIAL_DIALECTS.get(name, Dialect())
    known, product = truth.load(stores.corpus / "otlp" / name), stores.of(f"otlp/{name}")
    expected: Row = {"model_calls": 13, "input": 22_100, "output": 1_211, "tool_calls": 12, "malformed": 3}
    expected |= {"input_uncached": 11_220, "cache_read": 10_880} if dialect.has_cache else {"cache_read": None}
    expected["reasoning"] = known["totals"]["tokens"]["reasoning"] if dialect.has_reasoning else None
    if dialect.has_conversation:
        expected["turns"] = known["user_turns"]
    findings.fields(totals(product), expected)
    truth.check_calls(list(truth.otlp_calls(known)), product, findings)
