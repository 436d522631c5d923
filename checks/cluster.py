"""Holds a scheduler and two executors, over a store on a real S3 server, to the embedded engine's answers.

It needs a binary built with `--features cluster`, and SeaweedFS's `weed` on PATH.
"""

import argparse
import json
import math
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from support import workload
from support.processes import LOG, Process, readiness, started, wait_until
from support.product import Placed, Product, ProductError, Row, executable
from support.s3 import free_ports, s3_server
from support.server import Server, serving

TOLERANCE = 1e-9
ANSWER_SECONDS = 120
AT_ONCE = 2
COSTS = "select model, count(*) as responses, sum(cost_usd) as cost from response_costs group by model order by model"
# These need a git repository, which the workload lacks, so they show only that their queries run.
WITHOUT_FIGURES = ("metrics/code_survival_rate?", "metrics/code_retention_rate?")
QUESTIONS = [
    "ratios",
    f"regressions?week={workload.LAST_WEEK}",
    "anomalies",
    f"report?week={workload.LAST_WEEK}",
    "sessions/team-0-0001",
    "metrics/cost_per_turn_usd?by=team,tag&where=model%3Datlas&since=2026-W11",
    COSTS,
    # A table function, and a join whose unmatched rows must come once however many tasks run it.
    "select value, count(seq) as calls from generate_series(0, 90, 30) left join tool_calls on seq > value"
    " group by value order by value",
    # Only one of the tasks runs the constant branch, and the rows of all must still come.
    "select agent, count(*) as rows from (select 'none' as agent union all select agent from sessions"
    " union all select agent from turn_facts) group by agent order by agent",
    # A scan of no column.
    "select count(*) as calls from tool_calls",
    "select count(*) as sessions, max(session_id) as last from sessions where 1 = 0",
]
MORE_QUESTIONS = [
    "network",
    "advice",
    "context",
    "spend?by=month,pull_request",
    "sessions?q=cart",
    "runs",
    "store",
    "compare?from=model%3Datlas&to=model%3Dborealis",
]


def ask(server: Server, question: str) -> Row:
    """A question is SQL or a route."""
    route, body = ("sql", json.dumps({"query": question}).encode()) if " " in question else (question, None)
    request = urllib.request.Request(f"{server.url}/api/v1/{route}", body, server.headers)
    try:
        with urllib.request.urlopen(request, timeout=ANSWER_SECONDS) as response:
            return dict(json.load(response))
    except urllib.error.HTTPError as error:
        raise ProductError(f"{error.code} {error.read().decode()[:1500]}") from error


def differences(embedded: object, clustered: object, place: str = "") -> Iterator[str]:
    if isinstance(embedded, dict) and isinstance(clustered, dict) and list(embedded) == list(clustered):
        for key in embedded:
            yield from differences(embedded[key], clustered[key], f"{place}.{key}")
    elif isinstance(embedded, list) and isinstance(clustered, list) and len(embedded) == len(clustered):
        for index, pair in enumerate(zip(embedded, clustered, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif isinstance(embedded, float) and isinstance(clustered, float):
        if not math.isclose(embedded, clustered, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"{place} is {clustered}, not {embedded}"
    elif embedded != clustered:
        yield f"{place} is {str(clustered)[:300]}, not {str(embedded)[:300]}"


def compare(embedded: Server, clustered: Server, question: str) -> str | None:
    try:
        expected = ask(embedded, question)
        has_figure = any(row.get("value", True) is not None for row in expected["rows"])
        if not has_figure and not question.startswith(WITHOUT_FIGURES):
            return f"{question}: the embedded engine has no figure to compare with"
        found = list(differences(expected, ask(clustered, question)))
    except (ProductError, OSError) as error:
        return f"{question}: {error}"
    return f"{question}: {len(found)} differences, such as {'; '.join(found[:3])}" if found else None


def check_answers(embedded: Server, clustered: Server, executors: list[Process], short: bool) -> Iterator[str]:
    metrics = [row["name"] for row in embedded.rows("metrics")]
    questions = [f"metrics/{name}?by=week,model" for name in metrics] + QUESTIONS + ([] if short else MORE_QUESTIONS)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield from filter(None, pool.map(lambda question: compare(embedded, clustered, question), questions))
    jobs = [executor.jobs() for executor in executors]
    print(f"{len(metrics)} metrics and {len(questions) - len(metrics)} more; jobs by executor: {list(map(len, jobs))}")
    if not all(jobs) or len(set.union(*jobs)) < len(questions):
        yield "the executors did not run a job for each question"


def check_tasks_kept(scheduler: Process) -> Iterator[str]:
    """Whether a task that the scheduler dropped changes an answer depends on the order in which the tasks end."""
    said = (scheduler.folder / LOG).read_text(errors="replace").splitlines()
    yield from (f"the scheduler said: {line}" for line in said if "metrics array size" in line)


def check_killing(embedded: Server, clustered: Server, victim: Process) -> Iterator[str]:
    questions = [COSTS, "metrics/cost_per_turn_usd?by=week,model", "metrics/first_pass_rate?by=week,model"]
    expected = [ask(embedded, question) for question in questions]
    before, failed = victim.jobs(), 0
    with ThreadPoolExecutor(len(questions)) as pool:
        running = [pool.submit(ask, clustered, question) for question in questions]
        wait_until("the executor to take a job", lambda: victim.jobs() - before or all(job.done() for job in running))
        victim.running.kill()
        if all(job.done() for job in running):
            yield "no query was running when the executor was killed"
        for question, answer, job in zip(questions, expected, running, strict=True):
            try:
                yield from (f"with an executor killed, {question}: {how}" for how in differences(answer, job.result()))
            except ProductError as error:
                failed += 1
                print(f"with an executor killed: {error}")
    print(f"with an executor killed: {len(questions) - failed} answers and {failed} errors")
    if wrong := compare(embedded, clustered, COSTS):
        yield f"on the executor that is left, {wrong}"


def check_refusal(product: Product, cause: str, secret: str) -> Iterator[str]:
    try:
        product.sql(COSTS)
        yield f"a query was answered where `{cause}` was due"
    except ProductError as error:
        if cause not in str(error) or secret in str(error):
            yield f"`{cause}` was due, and no secret: {error}"


def check(binary: Path, scratch: Path, short: bool) -> Iterator[str]:
    with ExitStack() as stack:
        s3 = stack.enter_context(s3_server(scratch / "s3"))
        settings, (port,) = scratch / "settings.toml", free_ports(1)
        plain = Placed(binary, scratch / "embedded", s3.url("team/store"), s3.environment(), ("--config", settings))
        client = replace(plain, scratch=scratch / "client", flags=(*plain.flags, "--cluster", f"df://127.0.0.1:{port}"))
        secret = plain.variables["AWS_SECRET_ACCESS_KEY"]
        wrong_key = plain.variables | {"AWS_SECRET_ACCESS_KEY": f"{secret}-wrong"}

        def start(name: str, *arguments: str, variables: dict[str, str] = plain.variables) -> Process:
            product = replace(client, scratch=scratch / name, variables=variables)
            return stack.enter_context(started(product, "cluster", *arguments))

        workload.fill(plain, settings, sessions_per_week=24 if short else 200)
        yield from check_refusal(replace(plain, variables=wrong_key), "refused the credentials", secret)
        yield from check_refusal(replace(plain, place="s3://absent/store"), "the bucket does not exist", secret)

        scheduler = start("scheduler", "scheduler", "--listen", f"127.0.0.1:{port}")
        wait_until("the scheduler", lambda: readiness(port), scheduler)
        # The client's keys are right, so this fails only if executors read with their own.
        stranger = start("stranger", "executor", variables=wrong_key)
        wait_until("an executor", lambda: readiness(port).startswith("ready: 1 "), stranger)
        yield from check_refusal(client, "refused the credentials", secret)
        stranger.running.terminate()
        wait_until("the executor to leave", lambda: readiness(port).startswith("not ready"))
        yield from check_refusal(client, "has no executor", secret)

        executors = [start(name, "executor", "--cores", "2") for name in ("first", "second")]
        wait_until("two executors", lambda: readiness(port).startswith("ready: 2 "), *executors)
        embedded, clustered = stack.enter_context(serving(plain)), stack.enter_context(serving(client))
        yield from check_answers(embedded, clustered, executors, short)
        yield from check_tasks_kept(scheduler)
        yield from check_killing(embedded, clustered, executors[0])

        scheduler.running.kill()
        scheduler.running.wait()
        yield from check_refusal(client, "cannot be reached", secret)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    parser.add_argument("--short", action="store_true", help="a smaller store, and fewer questions beside the metrics")
    arguments = parser.parse_args()
    began, failures = time.monotonic(), 0
    with tempfile.TemporaryDirectory() as scratch:
        for failure in check(arguments.binary, Path(scratch), arguments.short):
            failures += 1
            print(f"FAILED {failure}", flush=True)
    print(f"{failures} failures in {time.monotonic() - began:.0f} s")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
