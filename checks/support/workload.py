"""A small store in which every built-in metric has something to count."""

import json
import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from support.judge import judge
from support.product import SAMPLES, Product, Row

FIRST_MONDAY = datetime(2026, 3, 2, tzinfo=UTC)
WEEKS = 6
LAST_WEEK = "2026-W15"
MODELS = ("atlas", "borealis")
SETTINGS = """\
baseline = "atlas"
teams = { web = ["dev0", "dev1"], core = ["dev2"] }
prices = { atlas = { input = 4, cache_read = 0.4, output = 20 }, borealis = { input = 2, cache_read = 1, output = 9 } }
guardrails = { allowed_folders = ["src"], denied_commands = ["rm -rf"], max_steps = 12 }
"""


def fill(product: Product, settings: Path, sessions_per_week: int) -> None:
    """`settings` is the file that the product is given. Each ingest adds a file to each table."""
    settings.write_text(SETTINGS)
    product.answer("ingest", SAMPLES)
    dice = random.Random(1)
    names = {f"team-{week}-{number:04}": (week, number) for week in range(WEEKS) for number in range(sessions_per_week)}
    log = product.scratch / "team.jsonl"
    log.write_text("".join(f"{json.dumps(event)}\n" for name in names for event in _session(dice, name, *names[name])))
    product.answer("ingest", "--strict", log)

    verdicts = (",".join([name, *dice.choices(["yes", "no"], k=3), str(dice.randrange(40))]) for name in names)
    sheet = product.scratch / "reviews.csv"
    sheet.write_text("\n".join(["session,passed,reworked,reverted,intervention_minutes", *verdicts]))
    product.answer("outcomes", "import", "--strict", sheet)
    with judge({"passed": True, "outcome": 4, "execution": 3, "cause": "wrong_tool", "wasted_calls": [1]}) as url:
        settings.write_text(f'{SETTINGS}judge = {{ url = "{url}", model = "stand-in" }}\n')
        product.answer("outcomes", "judge", "--where", "agent=bot", "--limit", "2")


def _session(dice: random.Random, name: str, week: int, number: int) -> Iterator[Row]:
    """In the last week, the edits of the second model fail far more often."""
    model = MODELS[number % 2]
    failing = 0.8 if (week, model) == (WEEKS - 1, MODELS[1]) else 0.1
    head = {"agent": "bot", "model": model, "project": "shop", "user_id": f"dev{number % 3}", "cwd": "/shop"}
    events: list[Row] = [{"kind": "session", **head}]
    for _ in range(2):
        events.append({"kind": "prompt", "text": "Fix the rounding of cart totals"})
        plan = {"tool": "ExitPlanMode", "arguments": {}, "status": dice.choice(["ok", "denied"])}
        events += [{"kind": "model_call", "input_tokens": 900, "output_tokens": 50}, {"kind": "tool_call", **plan}]
        for step in range(dice.randrange(3, 7)):
            tokens = {"input_tokens": dice.randrange(2000, 9000), "output_tokens": dice.randrange(20, 400)}
            events.append({"kind": "model_call", "cache_read_tokens": dice.randrange(2000), **tokens})
            path = dice.choice(["src/cart.py", "src/tax.py", "tests/test_cart.py"])
            edit = {"path": path, "old_string": f"a{step}", "new_string": f"a{step + 1}"}
            command = dice.choice(["pytest", "pytest", "rm -rf build"])
            for tool, arguments, odds in [
                ("read_file", {"path": path}, 0.05),
                ("edit_file", edit, failing),
                ("bash", {"command": command}, 0.2),
            ]:
                failed = dice.random() < odds
                result = {"status": "failed", "error": "It failed"} if failed else {"status": "ok", "output": "Done"}
                call = {"tool": tool, "arguments": arguments, "duration_ms": dice.randrange(10, 3000)}
                events.append({"kind": "tool_call", **call, **result})
    start = FIRST_MONDAY + timedelta(weeks=week, days=number % 5, minutes=number)
    for second, event in enumerate(events):
        yield {"session_id": name, "timestamp": start.timestamp() + second, **event}
