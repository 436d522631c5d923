"""Lends the checks' S3 server to the browser tests. It prints a store's address, and serves until its input ends."""

import json
import sys
import tempfile
from pathlib import Path

from support.s3 import s3_server


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="tracewheel-s3-") as folder, s3_server(Path(folder)) as server:
        print(json.dumps({"url": server.url("store"), "env": server.environment()}), flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
