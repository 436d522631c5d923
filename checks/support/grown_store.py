"""Grows a store by copying its segments, since ingesting ten million calls would take many gigabytes of logs.

What is synthetic: a copy has the first sessions' rows, facts included, under new ids and users and some weeks earlier.
The copies fill about a year, and after that they work side by side. Each is a segment of the size and encoding that
`ingest` wrote. Only the first sessions have imported outcomes. Only they keep their text, evidence and fingerprints,
which no metric reads, so a binary with other rules cannot derive the copies again.
"""

import json
import math
import random
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import xxhash

from support.layout import latest_manifest, segments_of

Entry = dict[str, Any]

WEEK_MS = 7 * 24 * 3_600_000
WEEKS_FILLED = 52
HEX_DIGITS = b"0123456789abcdef"
NOT_COPIED = ("evidence", "fingerprints", "line_hashes")
NAMES = ("user_id", "run_id", "case_id")
DELTA = "DELTA_BINARY_PACKED"
# As in store/src/checksums.rs.
LEAST_BLOCK_BYTES = 64 << 10
MOST_BLOCKS = 32


@dataclass(frozen=True)
class Copy:
    number: int
    team: int
    earlier_ms: int

    def of(self, table: pa.Table) -> pa.Table:
        # Each copy swaps the digits of every id in its own way, so ids stay as scattered as real ones.
        digits = bytes.maketrans(HEX_DIGITS, bytes(random.Random(self.number).sample(HEX_DIGITS, len(HEX_DIGITS))))
        columns = [self._column(field, table[field.name].combine_chunks(), digits) for field in table.schema]
        return pa.Table.from_arrays(columns, schema=table.schema)

    def _column(self, field: pa.Field, column: pa.Array, digits: bytes) -> pa.Array:
        if pa.types.is_timestamp(field.type):
            return pc.subtract(column, pa.scalar(self.earlier_ms, pa.duration("ms")))
        if field.name == "user_id" and self.team:
            return pc.binary_join_element_wise(column, str(self.team), "-")
        if field.name.endswith("_id") and field.name not in NAMES:
            validity, offsets, text = column.buffers()
            buffers = [validity, offsets, pa.py_buffer(text.to_pybytes().translate(digits))]
            return pa.Array.from_buffers(field.type, len(column), buffers, offset=column.offset)
        return column


class Original:
    """A data file, and how it was encoded."""

    def __init__(self, store: Path, name: str, entry: Entry) -> None:
        file = pq.ParquetFile(store / entry["path"])
        group = file.metadata.row_group(0)
        chunks = [group.column(index) for index in range(group.num_columns)]
        self.store, self.name, self.table = store, name, file.read().combine_chunks()
        self.options = {
            "row_group_size": group.num_rows,
            "store_schema": b"ARROW:schema" in (file.metadata.metadata or {}),
            "compression": {
                chunk.path_in_schema: "zstd" if chunk.compression == "ZSTD" else "none" for chunk in chunks
            },
            "compression_level": {chunk.path_in_schema: 1 for chunk in chunks if chunk.compression == "ZSTD"},
            "use_dictionary": [chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page],
            "write_statistics": [chunk.path_in_schema for chunk in chunks if chunk.is_stats_set],
            "column_encoding": {chunk.path_in_schema: DELTA for chunk in chunks if DELTA in chunk.encodings},
        }

    def write(self, copy: Copy) -> Entry:
        sink = pa.BufferOutputStream()
        table = copy.of(self.table)
        pq.write_table(table, sink, use_compliant_nested_type=False, **self.options)
        data = sink.getvalue().to_pybytes()
        path = f"data/{self.name}-{uuid.uuid4().hex}.parquet"
        (self.store / path).write_bytes(data)
        block = max(LEAST_BLOCK_BYTES, math.ceil(len(data) / MOST_BLOCKS))
        blocks = (xxhash.xxh3_64_hexdigest(data[start : start + block])[:8] for start in range(0, len(data), block))
        return {
            "path": path,
            "rows": table.num_rows,
            "bytes": len(data),
            "checksum": xxhash.xxh3_64_hexdigest(data),
            "blocks": "".join(blocks) if len(data) > block else "",
        }


def files_of(store: Path, table: str) -> list[str]:
    segments = segments_of(store)
    return [str(store / segment["files"][table]["path"]) for segment in segments if table in segment["files"]]


def _copies(segments: list[Entry], calls: int) -> Iterator[Copy]:
    stored = sum(segment["files"].get("tool_calls", {"rows": 0})["rows"] for segment in segments)
    times = [time for segment in segments for time in segment["span"] or ()]
    weeks = math.ceil((max(times) - min(times) + 1) / WEEK_MS)
    for number in range(1, math.ceil(calls / stored)):
        team, period = divmod(number, max(1, WEEKS_FILLED // weeks))
        yield Copy(number, team, period * weeks * WEEK_MS)


def grow(store: Path, calls: int) -> None:
    """Commits copies until the store has at least so many tool calls."""
    latest = latest_manifest(store)
    envelope = json.loads(latest.read_text())
    manifest = envelope["manifest"]
    # The demo's store takes no other logs, and the benchmark adds some.
    manifest["settings"].pop("demo", None)
    copies = list(_copies(manifest["segments"], calls))
    with ThreadPoolExecutor() as pool:
        for segment in list(manifest["segments"]):
            written = {
                name: pool.map(Original(store, name, entry).write, copies)
                for name, entry in segment["files"].items()
                # A table's further files are named `evidence/000001` and so on.
                if name.partition("/")[0] not in NOT_COPIED
            }
            for copy in copies:
                span = segment["span"] and [time - copy.earlier_ms for time in segment["span"]]
                files = {name: next(entries) for name, entries in written.items()}
                manifest["segments"].append({**segment, "span": span, "files": files})
    checksum = xxhash.xxh3_64_hexdigest(json.dumps(manifest).encode())
    following = latest.with_stem(f"{int(latest.stem) + 1:020}")
    following.write_text(json.dumps({**envelope, "checksum": checksum}))
