"""Turns a `truth.json` into the rows that `tool_calls` should hold, and holds a store to them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from support.findings import Findings
from support.product import Product, Row


class Verdict(NamedTuple):
    status: str
    error_class: str | None = None
    check_result: str | None = None

    def __str__(self) -> str:
        return "/".join(
            filter(None, (self.status, self.error_class, self.check_result and f"check {self.check_result}"))
        )


OUTCOMES = {
    Verdict("ok"): ("ok", "ok_fuzzy_match", "search_no_match", "timeout_backgrounded"),
    Verdict("denied"): ("denied", "denied_needs_approval", "sandbox_denied"),
    Verdict("failed", "bad_arguments"): (
        "invalid_args",
        "invalid_arguments",
        "invalid_json",
        "malformed_json_arguments",
        "script_syntax_error",
    ),
    Verdict("failed", "unknown_tool"): ("unknown_tool", "unknown_skill"),
    # The only tool that raises in the OTLP script is an edit whose old text is absent.
    Verdict("failed", "edit_mismatch"): ("edit_no_match", "edit_ambiguous", "edit_no_change", "failed_raised"),
    Verdict("failed", "not_found"): ("file_not_found",),
    # The command that is still running exits 3 during a later poll.
    Verdict("failed", "nonzero_exit"): ("exit_nonzero", "still_running"),
    Verdict("failed", "service_error"): ("mcp_tool_error",),
    Verdict("ok", check_result="failed"): ("failed_in_result_text",),
}
VERDICTS = {outcome: verdict for verdict, outcomes in OUTCOMES.items() for outcome in outcomes}
TEST_COMMAND = "python3 test_cart.py"
POLL_TOOL = "write_stdin"


class BlindSpot(NamedTuple):
    """What a call may read as, because its log cannot show what happened."""

    verdict: Verdict
    reason: str


# The key is the CLI, and the call's `seq` in its `truth.json`.
BLIND_SPOTS = {
    ("codex", 38): BlindSpot(Verdict("unknown"), "a patch failure that the script catches leaves nothing in the log"),
    ("codex", 39): BlindSpot(
        Verdict("failed", "nonzero_exit"), "the sandbox's refusal shows only as exit 1 and `Read-only file system`"
    ),
    ("gemini-cli", 41): BlindSpot(Verdict("failed", "bad_arguments"), "an unknown skill reads as invalid arguments"),
}


@dataclass(frozen=True)
class Call:
    native_id: str
    label: str
    run: str
    role: str
    outcome: str
    verdict: Verdict
    exit_code: int | None = None
    blind_spot: BlindSpot | None = None


def load(folder: Path) -> Row:
    return dict(json.loads((folder / "truth.json").read_text(encoding="utf-8")))


def recorded_calls(truth: Row) -> Iterator[Call]:
    """A script's inner calls are the rows. A poll is none."""
    for asked in truth["tool_calls"]:
        is_check = TEST_COMMAND in str(asked["args"])
        for call in asked.get("nested") or [asked]:
            if call["tool"] == POLL_TOOL:
                continue
            outcome = call["outcome"]
            check_result = "passed" if outcome == "ok" else "failed"
            yield Call(
                native_id=asked["call_id"],
                label=f"call {asked['seq']} ({call['tool']}, {outcome}, {asked['call_id']})",
                run=asked["run"],
                role=asked["role"],
                outcome=outcome,
                verdict=Verdict("ok", check_result=check_result) if is_check else VERDICTS[outcome],
                exit_code=call.get("exit_code"),
                blind_spot=BLIND_SPOTS.get((truth["cli"], asked["seq"])),
            )


def otlp_calls(truth: Row) -> Iterator[Call]:
    for call in truth["tool_calls"]:
        outcome = call["outcome"]
        label = f"{call['id']} ({call['name']}, {outcome})"
        yield Call(call["id"], label, str(call["turn"]), "main", outcome, VERDICTS[outcome])


def verdict_of(row: Row) -> Verdict:
    return Verdict(row["status"], row.get("error_class"), row.get("check_result"))


def pair(calls: list[Call], product: Product) -> tuple[list[tuple[Call, Row | None]], list[Row]]:
    """Each true call with its row, and the rows that are left over."""
    rows: dict[str, list[Row]] = defaultdict(list)
    query = "select native_call_id, tool, status, error_class, check_result, exit_code from tool_calls order by seq"
    for row in product.sql(query):
        # Gemini CLI puts the tool's name before the model's id.
        rows[(row.get("native_call_id") or "").rpartition("__")[2]].append(row)
    pairs = [(call, rows[call.native_id].pop(0) if rows[call.native_id] else None) for call in calls]
    return pairs, [row for rest in rows.values() for row in rest]


def check_calls(calls: list[Call], product: Product, findings: Findings) -> None:
    pairs, extra = pair(calls, product)
    for stray in extra:
        findings.require(False, f"{stray.get('native_call_id')} ({stray['tool']}) is a copy, or never happened")
    for call, row in pairs:
        if row is None:
            findings.require(False, f"{call.label} has no row")
            continue
        found = verdict_of(row)
        if call.blind_spot and found == call.blind_spot.verdict:
            findings.note(f"{call.label} reads as {found}: {call.blind_spot.reason}")
        else:
            findings.equal(call.label, found, call.verdict)
        # Not every log gives the code, but one that is stored must be right.
        if call.exit_code is not None and row.get("exit_code") is not None:
            findings.equal(f"exit code of {call.label}", row["exit_code"], call.exit_code)
