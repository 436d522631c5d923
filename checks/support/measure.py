"""The time and memory of a whole process."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MEGABYTE = 1e6
# The unit of `ru_maxrss`.
RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Measured(NamedTuple):
    status: int
    output: str
    errors: str
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: list[str], environment: dict[str, str]) -> Measured:
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, env=environment, cwd=environment["HOME"], stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        # `getrusage` would give the peak of all children so far, not of this one.
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        return Measured(
            process.returncode,
            output.read().decode(errors="replace"),
            errors.read().decode(errors="replace"),
            wall_seconds,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * RSS_BYTES,
        )


def peak_bytes_so_far(pid: int) -> int:
    """Of a running process, on Linux."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def cpu_seconds_so_far(pid: int) -> float:
    """Of a running process and all its threads, on Linux."""
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def written_bytes_so_far(pid: int) -> int:
    """What a running process has passed to `write` and its kin, on Linux."""
    return int(Path(f"/proc/{pid}/io").read_text().split("wchar:")[1].split()[0])


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
