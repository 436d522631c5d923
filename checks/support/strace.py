"""Records the calls with which a process changes files or answers a client, and reads them back in order."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support.processes import wait_until
from support.product import ProductError

# A name with `?` is one that some architectures lack.
TRACED = (
    "?open,openat,?creat,?mkdir,mkdirat,?rename,?renameat,renameat2,?link,linkat,?unlink,unlinkat,?rmdir,"
    "write,writev,sendto,sendmsg,fsync,fdatasync,"
    "pwrite64,pwritev,pwritev2,truncate,ftruncate,fallocate,copy_file_range,sendfile,?symlink,symlinkat"
)
MOST_BYTES = 64 << 20
UNFINISHED = " <unfinished ...>"
LINE = re.compile(r"(\d+) +(?:<\.\.\. \w+ resumed>(.*)|(\w+\(.*))")
CALL = re.compile(r"(\w+)\((.*)\) += (-?\d+|\?)")
# Every byte of a string or of a descriptor's path is escaped, so neither holds a delimiter.
STRING = re.compile(r'"([\\x0-9a-f]*)"')
PLACE = re.compile(r'(?:<([\\x0-9a-f]+)>, )?"([\\x0-9a-f]*)"')
DESCRIPTOR = re.compile(r"\d+<([\\x0-9a-f]+)>")


def _unescaped(text: str) -> bytes:
    return bytes.fromhex(text.replace("\\x", ""))


class Call(NamedTuple):
    """Each call comes twice: as it begins, and with its result as it ends. Other threads' calls can come between."""

    thread: int
    name: str
    arguments: str
    result: int | None = None

    def data(self) -> bytes:
        return b"".join(map(_unescaped, STRING.findall(self.arguments)))

    def paths(self) -> list[Path]:
        """For a call that takes paths."""
        return [Path(*(_unescaped(part).decode() for part in place)) for place in PLACE.findall(self.arguments)]

    def open_files(self) -> list[Path]:
        """Where its descriptors' files were at the time. That of a socket or a pipe is a relative path."""
        return [Path(_unescaped(path).decode()) for path in DESCRIPTOR.findall(self.arguments)]


def tracer(trace: Path) -> list[str]:
    """The start of a command. The traced program keeps the process id, so signals and the exit status are its own."""
    if shutil.which("strace") is None:
        raise ProductError("`strace` is not on PATH")
    return ["strace", "-D", "-f", "-q", "-y", "-xx", f"-s{MOST_BYTES}", f"-etrace={TRACED}", f"-o{trace}"]


def calls(trace: Path, pid: int) -> Iterator[Call]:
    """Those of a process that has ended. One that never returned ends with a result of -1."""
    # The tracer outlives the process by a moment.
    end = re.compile(rf"^{pid} +\+\+\+ ", re.MULTILINE)
    wait_until("the end of the trace", lambda: end.search(trace.read_text()))
    begun: dict[int, str] = {}
    for line in filter(None, map(LINE.match, trace.read_text().splitlines())):
        thread, rest, text = int(line[1]), line[2], line[3]
        if text is None:
            text = begun.pop(thread) + rest
        else:
            name, _, arguments = text.partition("(")
            yield Call(thread, name, arguments)
            if text.endswith(UNFINISHED):
                begun[thread] = text.removesuffix(UNFINISHED)
                continue
        if (ended := CALL.match(text)) is None:
            raise ProductError(f"cannot read this line of the trace: {text[:300]}")
        yield Call(thread, ended[1], ended[2], -1 if ended[3] == "?" else int(ended[3]))
