"""Whole-store counts, and the values that the corpus's README gives for them."""

from expectations.stores import Stores
from support.findings import Findings
from support.product import Product, Row

USAGE = """
    count(*) as model_calls,
    sum(input_tokens) as input,
    sum(input_tokens - coalesce(cache_read_tokens, 0) - coalesce(cache_write_tokens, 0)) as input_uncached,
    sum(cache_read_tokens) as cache_read,
    sum(cache_write_tokens) as cache_write,
    sum(output_tokens) as output,
    sum(reasoning_tokens) as reasoning
"""
# The corpus has one rollout in code mode, and it is the only one of this version.
OUTSIDE_CODE_MODE = "coalesce(agent_version, '') <> '0.144.1'"
CALLS = f"""
    count(*) as tool_calls,
    count(case when is_native_error then 1 end) as native_errors,
    count(case when status = 'ok' then 1 end) as ok,
    count(case when status = 'failed' then 1 end) as failed,
    count(case when status = 'denied' then 1 end) as denied,
    count(case when check_result = 'failed' then 1 end) as failed_checks,
    count(case when error_class in ('bad_arguments', 'unknown_tool') then 1 end) as malformed,
    count(case when {OUTSIDE_CODE_MODE} and tool = 'apply_patch' and status = 'failed' then 1 end) as failed_patches,
    count(case when {OUTSIDE_CODE_MODE} and exit_code <> 0 then 1 end) as nonzero_exits
"""

# The corpus counts the 91 exits that have a header. These have their code inside a `failed in sandbox` message.
CODEX_SANDBOX_EXITS = 14

PUBLISHED: dict[str, Row] = {
    "claude-code": {
        "model_calls": 3_216,
        "input_uncached": 151_255,
        "cache_read": 230_282_768,
        "cache_write": 10_682_195,
        "output": 420_245,
        "tool_calls": 3_734,
        "native_errors": 240,
    },
    "codex": {
        "model_calls": 1_373,
        "input_uncached": 9_395_845,
        "cache_read": 138_438_784,
        "output": 788_972,
        # Of 81 prompts one was never answered, and so is no turn.
        "answered_prompts": 80,
        "failed_patches": 8,
        "nonzero_exits": 91 + CODEX_SANDBOX_EXITS,
    },
    "recorded/claude-code/home": {
        "model_calls": 74,
        "input_uncached": 10_309,
        "cache_read": 472_596,
        "cache_write": 42_563,
        "output": 11_845,
        "turns": 7,
        "tool_calls": 66,
        "ok": 35,
        "failed_checks": 1,
        "failed": 26,
        "denied": 5,
    },
    "recorded/codex/home": {
        "model_calls": 73,
        "input_uncached": 10_119,
        "cache_read": 521_010,
        "cache_write": 41_633,
        "output": 11_821,
        "turns": 6,
    },
}
TEAMS_CLAUDE_CODE: Row = {
    "input_uncached": 838_109,
    "cache_read": 2_421_960_815,
    "cache_write": 105_657_331,
    "output": 3_080_599,
}


def totals(product: Product) -> Row:
    return product.row(f"""
        select *, turns + steers as answered_prompts
        from (select {USAGE} from model_calls) as usage_totals
        cross join (select {CALLS} from tool_calls) as call_totals
        cross join (select count(*) as turns from turns) as turn_totals
        cross join (select count(*) as steers from events where kind = 'steer') as event_totals
    """)


def check_teams(stores: Stores, findings: Findings) -> None:
    product = stores.of("teams")
    own = "select session_id from sessions where agent = 'claude-code'"
    findings.fields(product.row(f"select {USAGE} from model_calls where session_id in ({own})"), TEAMS_CLAUDE_CODE)


def check_published(folder: str, stores: Stores, findings: Findings) -> None:
    findings.fields(totals(stores.of(folder)), PUBLISHED[folder])
