"""One script recorded through four CLIs, against what the scripted model really did."""

from collections import Counter, defaultdict

from expectations import truth
from expectations.stores import Stores
from expectations.totals import USAGE, totals
from support.findings import Findings
from support.product import Row

# For each CLI, the requests whose usage its session files leave out.
UNLOGGED_ROLES = {"claude-code": {"compaction"}, "codex": set(), "gemini-cli": {"compaction"}, "opencode": {"title"}}
CLIS = tuple(UNLOGGED_ROLES)
SHARED_RUNS = ("01-prompt1", "02-resume")


def _logged_responses(known: Row) -> list[Row]:
    return [response for response in known["responses"] if response["role"] not in UNLOGGED_ROLES[known["cli"]]]


def _usage(cli: str, responses: list[Row]) -> Row:
    tokens: Counter[str] = Counter()
    for response in responses:
        tokens.update(response["tokens"])
    # Gemini has no cache-write count, and unknown is null.
    unknown = {"cache_write": None} if cli == "gemini-cli" else {}
    return {"model_calls": len(responses), **tokens, **unknown}


def check_session_files(cli: str, stores: Stores, findings: Findings) -> None:
    known, product = truth.load(stores.corpus / "recorded" / cli), stores.of(f"recorded/{cli}/home")
    truth.check_calls(list(truth.recorded_calls(known)), product, findings)
    findings.equal("turns", totals(product)["turns"], len(known["human_prompts"]))

    responses = _logged_responses(known)
    found = {row.get("model"): row for row in product.sql(f"select model, {USAGE} from model_calls group by model")}
    models = {response["model"] for response in responses}
    findings.equal("models", set(found), models)
    for model in sorted(models & set(found)):
        expected = _usage(cli, [response for response in responses if response["model"] == model])
        findings.fields(found[model], expected, prefix=f"{model} ")


def check_all_channels(cli: str, stores: Stores, findings: Findings) -> None:
    """The session files cover every turn, so stdout, OTLP and exports beside them must add nothing."""
    known, product = truth.load(stores.corpus / "recorded" / cli), stores.of(f"recorded/{cli}")
    truth.check_calls(list(truth.recorded_calls(known)), product, findings)
    expected = {"turns": len(known["human_prompts"]), **_usage(cli, _logged_responses(known))}
    findings.fields(totals(product), expected)


def check_same_steps(stores: Stores, findings: Findings) -> None:
    """Each CLI names its tools differently, so a step is the nth call of its run, role and outcome."""
    steps: dict[str, dict[str, str]] = defaultdict(dict)
    for cli in CLIS:
        calls = truth.recorded_calls(truth.load(stores.corpus / "recorded" / cli))
        pairs, _ = truth.pair([call for call in calls if call.run in SHARED_RUNS], stores.of(f"recorded/{cli}/home"))
        seen: Counter[str] = Counter()
        for call, row in pairs:
            step = f"{call.run} {call.role} {call.outcome}"
            seen[step] += 1
            steps[f"{step} #{seen[step]}"][cli] = str(truth.verdict_of(row)) if row else "no row"
    for step, verdicts in steps.items():
        findings.require(len(set(verdicts.values())) == 1, f"{step} differs: {verdicts}")
