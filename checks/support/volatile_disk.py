"""A model of a store's folder that replays traced calls, and tells what a loss of power would leave of it.

A file's contents are safe once the file is synced, and a change of a name once its folder is. A sync covers what was
done before it began, and counts from when it ends.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from support.product import ProductError
from support.strace import Call

# Each path below the store's parent, with its contents. A folder has none.
Image = frozenset[tuple[Path, bytes | None]]
Contents = TypeVar("Contents")

SYNCS = ("fsync", "fdatasync")
ON_DESCRIPTORS = ("write", "writev", "sendto", "sendmsg", "pwrite64", "pwritev", "pwritev2", "ftruncate", "fallocate")
COPIES = ("copy_file_range", "sendfile")


@dataclass(eq=False)
class Node(Generic[Contents]):
    """`now` is replaced and never changed in place, so a sync can hold on to it."""

    now: Contents
    safe: Contents
    # The number of the sync that made it safe. Syncs can end in another order than they began.
    sync_number: int = 0

    def sync(self, number: int) -> Callable[[], None]:
        """Begins a sync, and returns what ends it."""
        covered = self.now

        def end() -> None:
            if number > self.sync_number:
                self.safe, self.sync_number = covered, number

        return end


@dataclass(eq=False)
class File(Node[bytes]):
    now: bytes = b""
    safe: bytes = b""


@dataclass(eq=False)
class Folder(Node[dict[str, "File | Folder"]]):
    now: dict[str, "File | Folder"] = field(default_factory=dict)
    safe: dict[str, "File | Folder"] = field(default_factory=dict)


class VolatileDisk:
    """It begins without the store. `ignored` are `files` or `folders`, whose syncs then do nothing."""

    def __init__(self, store: Path, ignored: Collection[str] = ()) -> None:
        self._store, self._ignored, self._parent = store, ignored, Folder()
        self._syncs = 0
        self._syncing: dict[int, Callable[[], None]] = {}

    def replay(self, call: Call) -> bool:
        """Whether it was a storage call, and has ended."""
        if call.name in SYNCS:
            return self._sync(call)
        if call.result is None or call.result < 0:
            return False
        paths = call.open_files() if call.name in ON_DESCRIPTORS + COPIES else call.paths()
        if not any(path.is_relative_to(self._store) for path in paths):
            return False
        match call.name, paths:
            case "open" | "openat", [path] if "O_CREAT" not in call.arguments and "O_TRUNC" not in call.arguments:
                return False
            case "open" | "openat" | "creat", [path] if self._find(path) is None:
                self._name(path, File())
            case "write" | "writev", [path] if isinstance(file := self._find(path), File):
                file.now += call.data()[: call.result]
            case "mkdir" | "mkdirat", [path]:
                self._name(path, Folder())
            case "link" | "linkat", [source, target]:
                self._name(target, self._find(source))
            case "rename" | "renameat" | "renameat2", [source, target]:
                self._name(target, self._find(source))
                self._name(source, None)
            case "unlink" | "unlinkat" | "rmdir", [path]:
                self._name(path, None)
            case _:
                raise ProductError(f"the model has no rule for this `{call.name}` of {paths}")
        return True

    def survivors(self) -> Iterator[tuple[str, Image]]:
        """What can be left, by which unsynced names reached the disk all the same. No unsynced contents did."""
        yield "no unsynced name survives", self._image(lambda _: False)
        yield "every unsynced name survives", self._image(lambda _: True)
        for path, node in self._walk(self._parent, Path(), lambda _: True):
            if isinstance(node, Folder) and node.now != node.safe:
                yield f"the unsynced names in {path} survive", self._image({node}.__contains__)

    def require_true(self) -> None:
        """Holds the model to the real folder, since a call that it missed would make every image wrong."""
        nodes = self._walk(self._parent, Path(), lambda _: True)
        modelled = {(path, node.now if isinstance(node, File) else None) for path, node in nodes}
        real = {
            (path.relative_to(self._store.parent), path.read_bytes() if path.is_file() else None)
            for path in (self._store, *self._store.rglob("*"))
        }
        if differing := sorted({str(path) for path, _ in modelled ^ real}):
            raise ProductError(f"the replay differs from the store in {differing}")

    def _sync(self, call: Call) -> bool:
        if call.result is None:
            node = self._find(call.open_files()[0])
            if node is not None and ("files" if isinstance(node, File) else "folders") not in self._ignored:
                self._syncs += 1
                self._syncing[call.thread] = node.sync(self._syncs)
            return False
        if (end := self._syncing.pop(call.thread, None)) is None or call.result < 0:
            return False
        end()
        return True

    def _find(self, path: Path) -> File | Folder | None:
        if not path.is_relative_to(self._store.parent):
            return None
        node: File | Folder | None = self._parent
        for name in path.relative_to(self._store.parent).parts:
            node = node.now.get(name) if isinstance(node, Folder) else None
        return node

    def _name(self, path: Path, node: File | Folder | None) -> None:
        if not isinstance(folder := self._find(path.parent), Folder):
            raise ProductError(f"the model has no folder for {path}")
        others = {name: other for name, other in folder.now.items() if name != path.name}
        folder.now = others if node is None else others | {path.name: node}

    def _image(self, keeps_names: Callable[[Folder], bool]) -> Image:
        nodes = self._walk(self._parent, Path(), keeps_names)
        return frozenset((path, node.safe if isinstance(node, File) else None) for path, node in nodes)

    def _walk(
        self, folder: Folder, at: Path, keeps_names: Callable[[Folder], bool]
    ) -> Iterator[tuple[Path, File | Folder]]:
        for name, node in (folder.now if keeps_names(folder) else folder.safe).items():
            yield at / name, node
            if isinstance(node, Folder):
                yield from self._walk(node, at / name, keeps_names)


def restore(image: Image, parent: Path) -> None:
    for path, contents in sorted(image, key=lambda entry: entry[0]):
        if contents is None:
            (parent / path).mkdir(mode=0o700)
        else:
            (parent / path).write_bytes(contents)
