"""The agents in editors, the other command-line agents and the benchmark harnesses."""

from collections import Counter

from expectations.more_agents_values import AGENTS, COUNTED, DIFFERENCES
from expectations.stores import Stores
from expectations.unclassified import LIMIT
from support.findings import Findings

ROOT = "more-agents"
TOKENS = ("input", "output")
TABLES = ("sessions", "turns", "model_calls", "tool_calls", "file_edits", "events", "outcomes")
# The agents that miss the limit, with their unclassified failures. Extensions word all of pi's as they like.
OVER_LIMIT = {"pi": 5}

# A prompt that is typed while a turn runs joins it. A failed check ran, and so is no failed call.
COUNTS = """
    select *, turns + steers as prompts
    from (select count(*) as sessions from sessions) as session_totals
    cross join (select count(*) as turns from turns) as turn_totals
    cross join (select count(*) as steers from events where kind = 'steer') as event_totals
    cross join (
        select count(case when not is_total then 1 end) as model_calls,
            sum(input_tokens) as input, sum(output_tokens) as output
        from model_calls
    ) as usage_totals
    cross join (
        select count(*) as tool_calls,
            count(case when status = 'failed' or (status = 'ok' and exit_code <> 0) then 1 end) as failed
        from tool_calls
    ) as call_totals
    cross join (select count(case when passed then 1 end) as passed from outcomes) as outcome_totals
"""


def _agent(folder: str) -> str:
    top = folder.split("/")[0]
    return AGENTS.get(top, top)


def check_counts(folder: str, stores: Stores, findings: Findings) -> None:
    """Failed calls are counted as the corpus does, with the red checks and empty searches that are `ok` here."""
    product = stores.of(f"{ROOT}/{folder}")
    expected = {name: value for name, value in COUNTED[folder]._asdict().items() if value is not None or name in TOKENS}
    for name, difference, reason in (entry[1:] for entry in DIFFERENCES if entry[0] == folder):
        expected[name] = (expected.get(name) or 0) + difference
        findings.note(f"{name} differs by {difference:+}: {reason}")
    findings.fields(product.row(COUNTS), expected)

    agents = product.sql("select agent from sessions union select agent from sources where format is not null")
    findings.equal(
        "the agents that the files are taken for", {row["agent"] for row in agents} - {None}, {_agent(folder)}
    )
    findings.equal("what was skipped", product.sql("select path, reason, detail from skips"), [])


def check_classes(stores: Stores, findings: Findings) -> None:
    rows = stores.of(ROOT).sql("""
        select agent, count(*) as failures, count(case when error_class = 'other' then 1 end) as unclassified
        from tool_calls join sessions using (session_id) where status = 'failed' group by agent order by agent
    """)
    findings.require(bool(rows), "there are no failures at all")
    for row in rows:
        share = f"{row['unclassified']} of the {row['failures']} failures of {row['agent']} are class `other`"
        if row["agent"] in OVER_LIMIT:
            findings.note(f"{share}, which misses the target of under {LIMIT:.0%}")
            findings.equal("its unclassified failures", row["unclassified"], OVER_LIMIT[row["agent"]])
            continue
        findings.note(share)
        findings.require(row["unclassified"] < LIMIT * row["failures"], f"{share}, which is not under {LIMIT:.0%}")


def check_all_at_once(stores: Stores, findings: Findings) -> None:
    """One command gives the rows that the folders give one by one."""
    folders = {str(path.relative_to(stores.corpus / ROOT)) for path in (stores.corpus / ROOT).glob("*/*")}
    findings.equal("the folders without known values", folders - COUNTED.keys(), set())
    for table in TABLES:
        query = f"select * from {table}"
        apart = Counter(str(row) for folder in COUNTED for row in stores.of(f"{ROOT}/{folder}").sql(query))
        together = Counter(str(row) for row in stores.of(ROOT).sql(query))
        findings.equal(f"the first row of {table} that one command lacks", next(iter(apart - together), None), None)
        findings.equal(f"the first row of {table} that only one command has", next(iter(together - apart), None), None)
