#!/usr/bin/env python3
"""DuckDB and pandas read every table of `store export`, and find the rows that `tracewheel sql` does."""

import argparse
import sys
import tempfile
from pathlib import Path

import duckdb
import pandas

from support.durability import export, write_log
from support.product import SAMPLES, Product, ProductError, executable

SUMS = {"model_calls": "input_tokens", "tool_calls": "result_bytes", "call_facts": "seq", "messages": "seq"}


def check(product: Product) -> None:
    # A session that grows leaves replaced files, whose rows a glob over the store itself would count twice.
    log = product.scratch / "growing.jsonl"
    for turns in (1, 2):
        write_log(log, 1, turns)
        product.answer("ingest", SAMPLES, log)
    folders = sorted(export(product).iterdir())
    totals = {
        folder.name: f"count(*) as rows, coalesce(sum({SUMS.get(folder.name, 0)}), 0) as total" for folder in folders
    }
    queries = (f"select '{name}' as name, {columns} from {name}" for name, columns in totals.items())
    expected = {row["name"]: (row["rows"], row["total"]) for row in product.sql(" union all ".join(queries))}
    if empty := [name for name in SUMS if not expected[name][1]]:
        raise ProductError(f"the samples give no rows of {empty}")

    for folder in folders:
        [in_duckdb] = duckdb.execute(f"select {totals[folder.name]} from '{folder}/*.parquet'").fetchall()
        frame = pandas.read_parquet(folder)
        in_pandas = (len(frame), frame[SUMS[folder.name]].sum() if folder.name in SUMS else 0)
        columns = [row[0] for row in duckdb.execute(f"describe from '{folder}/*.parquet'").fetchall()]
        if not expected[folder.name] == in_duckdb == in_pandas or columns != list(frame.columns):
            raise ProductError(f"{folder.name}: SQL {expected[folder.name]}, DuckDB {in_duckdb}, pandas {in_pandas}")
    print(f"DuckDB and pandas read {len(folders)} tables with {sum(rows for rows, _ in expected.values())} rows.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=executable)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            check(Product(parser.parse_args().binary, Path(scratch)))
        except ProductError as error:
            sys.exit(f"FAILED: {error}")


if __name__ == "__main__":
    main()
