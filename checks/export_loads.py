#!/usr/bin/env python3
"""Exports cases, and loads them with Inspect AI, promptfoo, Harbor and the Langfuse SDK. Exits 1 on any mismatch.

The set also goes through two evals of Inspect's mock model, whose logs must come back to `runs diff` case by case.

It installs those packages, for which it needs micromamba. With no binary it only installs them.
"""

import argparse
import json
import re
import sys
import tempfile
from pathlib import Path

from support.export_tools import Tools
from support.findings import Findings
from support.product import SAMPLES, Product, ProductError, Row, executable, existing_folder

CASES_TAKEN = 12
UNREAD = "This file must not be loaded."
# It gives RANTEMPLATE wherever it is rendered.
TEMPLATE = "{{ 'RAN' + 'TEMPLATE' }}"
PATCH = "--- a/total\n+++ b/total\n@@ -1 +1 @@\n-{}\n+{}\n"
# It has every field that changes what an export holds.
WHOLE = {
    "id": "whole",
    "prompt": "Make the total right.",
    "repository": "git@example.com:shop.git",
    "commit": "abc1234",
    "setup": "npm ci",
    "check": "npm test",
    "tests": ["total.test.js"],
    "start_patch": PATCH.format("none", "wrong"),
    "reference_patch": PATCH.format("wrong", "right"),
    "assertions": [{"expect": "must_not", "subject": "add", "pattern": "{{ total }}"}],
    "rubric": f'The person said: "{TEMPLATE}"',
    "interface": ["function total(cart)"],
}
EXPORTS = {"inspect": "samples.jsonl", "promptfoo": "tests.jsonl", "harbor": "tasks", "langfuse": "items.jsonl"}

# Each prints the task of every case, by its id.
INSPECT = """
import json, sys
from inspect_ai.dataset import json_dataset
print(json.dumps({sample.id: sample.input for sample in json_dataset(sys.argv[1])}))
"""
HARBOR = """
import json, pathlib, sys
from harbor.models.task.task import Task
tasks = [Task(folder) for folder in pathlib.Path(sys.argv[1]).iterdir() if Task.is_valid_dir(folder)]
print(json.dumps({task.name: task.instruction for task in tasks}))
"""
# The request's type lets any further field through, so those are refused here.
LANGFUSE = """
import json, sys
from langfuse.api.core.pydantic_utilities import parse_obj_as
from langfuse.api.dataset_items.types import CreateDatasetItemRequest
items = [parse_obj_as(CreateDatasetItemRequest, json.loads(line)) for line in open(sys.argv[1], "rb")]
assert all(item.dataset_name == "evalset" and len(item.id) <= 255 and not item.model_extra for item in items)
print(json.dumps({item.metadata["case_id"]: item.input["task"] for item in items}))
"""
# It takes the samples, a folder for the log, and the one case to fail, if any. With a usage, no tokenizer is fetched.
INSPECT_EVAL = """
import sys
from inspect_ai import Task, eval
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, scorer
@scorer(metrics=[accuracy()])
def by_id():
    async def score(state, target):
        return Score(value="I" if state.sample_id in sys.argv[3:] else "C")
    return score
samples = json_dataset(sys.argv[1])
answers = [ModelOutput.from_content("mockllm/model", "Done.") for _ in samples]
for answer in answers:
    answer.usage = ModelUsage(input_tokens=90, output_tokens=10, total_tokens=100)
model = get_model("mockllm/model", custom_outputs=answers)
[log] = eval(Task(dataset=samples, scorer=by_id()), model=model, log_dir=sys.argv[2], display="none", ctl_server=False)
assert log.status == "success", log.error
"""
LOADERS = {"inspect": INSPECT, "harbor": HARBOR, "langfuse": LANGFUSE}


def build_set(product: Product, logs: list[Path]) -> dict[str, str]:
    """Returns each case's prompt. Beside the logs' cases are some whose text a tool could take for an order."""
    product.rows("ingest", *logs)
    product.rows("cases", "add", "--top", str(CASES_TAKEN))
    unread = product.scratch / "unread.txt"
    unread.write_text(UNREAD)
    odd = [f"file://{unread}", "package:a:b", "{{ 7*7 }} {{{ env.HOME }}} {% if %} {# a #} #}", "=SUM(1) $(exit 1)"]
    path = product.scratch / "evalset.jsonl"
    with path.open("a", encoding="utf-8") as file:
        for number, text in enumerate(odd):
            case = {"id": f"odd{number}", "prompt": text, "expected": text, "rubric": text, "pitfalls": [text]}
            print(json.dumps(case), file=file)
        print(json.dumps(WHOLE), file=file)
    cases: list[Row] = [json.loads(line) for line in path.read_bytes().splitlines()]
    if len(cases) == len(odd) + 1:
        raise ProductError("the logs gave no case")
    return {case["id"]: case["prompt"] for case in cases}


def load(tool: str, exported: Path, tools: Tools, product: Product) -> dict[str, str]:
    if tool in LOADERS:
        return dict(json.loads(tools.run(product, tools.python, "-c", LOADERS[tool], exported)))
    config, out = product.scratch / "promptfoo.json", product.scratch / "results.json"
    echo = {"prompts": ["{{task}}"], "providers": ["echo"], "defaultTest": {"options": {"provider": "echo"}}}
    config.write_text(json.dumps({**echo, "tests": f"file://{exported}"}))
    tools.run(product, tools.promptfoo, "eval", "--config", config, "--output", out, "--no-cache", "--no-table")
    if UNREAD.encode() in out.read_bytes():
        raise ProductError("promptfoo loaded a file that a case's text named")
    if b"RANTEMPLATE" in out.read_bytes():
        raise ProductError("promptfoo rendered a template in a rubric")
    results: list[Row] = json.loads(out.read_bytes())["results"]["results"]
    return {row["testCase"]["metadata"]["case_id"]: row.get("response", {}).get("output", "") for row in results}


def diff_through_inspect(tools: Tools, product: Product) -> list[Row]:
    """Only the case `whole` fails, and only in the first run."""
    for run, failing in [("mock-a", ["whole"]), ("mock-b", [])]:
        logs = product.scratch / run
        tools.run(product, tools.python, "-c", INSPECT_EVAL, product.scratch / EXPORTS["inspect"], logs, *failing)
        product.rows("ingest", logs, "--run", run)
    return product.rows("runs", "diff", "mock-a", "mock-b", "--blind")


def unspaced(text: str) -> str:
    return re.sub(r"\s", "", text)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable, nargs="?")
    parser.add_argument("logs", type=existing_folder, nargs="*", default=[SAMPLES], help="where the cases come from")
    parser.add_argument("--tools", type=Path, metavar="DIR", help="where the packages are kept between runs")
    arguments = parser.parse_args()

    findings = Findings()
    with tempfile.TemporaryDirectory(prefix="tracewheel-exports-") as scratch:
        tools = Tools((arguments.tools or Path(scratch, "tools")).resolve())
        tools.install()
        if arguments.binary is None:
            return 0
        product = Product(arguments.binary, Path(scratch))
        prompts: dict[str, str] = {}
        with findings.about("cases"):
            prompts = build_set(product, arguments.logs)
        for tool, name in EXPORTS.items():
            with findings.about(tool):
                exported = product.scratch / name
                product.rows("cases", "export", "--to", tool, "--out", exported, "--blind", "--incomplete")
                tasks = load(tool, exported, tools, product)
                findings.equal("ids", sorted(tasks), sorted(prompts))
                for case, prompt in prompts.items():
                    findings.require(unspaced(prompt) in unspaced(tasks.get(case, "")), f"{case} was changed")
        with findings.about("back from inspect"):
            found = {row["case_id"]: (row["change"], row["tokens_b"]) for row in diff_through_inspect(tools, product)}
            findings.equal(
                "diff", found, {case: ("fixed" if case == "whole" else "unchanged", 100) for case in prompts}
            )
    return findings.finish()


if __name__ == "__main__":
    sys.exit(main())
