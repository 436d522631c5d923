#!/usr/bin/env python3
"""Fails if the modules of a crate import each other in a circle, and prints the imports that close it.

A module depends on the one that defines a name that it imports or spells out as a path. Passing a name on with
`pub use` is no dependence, and tests are left out.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

Module = tuple[str, ...]

TEXT_OR_COMMENT = re.compile(r'''//.*|r(#+)"[\s\S]*?"\1|'"'|"(?:\\[\s\S]|[^"\\])*"''')
TEST_MODULE = re.compile(r"#\[cfg\(test\)\]\s*mod \w+ \{[\s\S]*")
TEST_FILE = re.compile(r"#\[cfg\(test\)\]\s*(?:pub\S* )?mod (\w+);")
USE = re.compile(r"(pub(?:\(\w+\))? )?\buse ([^;]+);")
PATH = re.compile(r"(?<![\w:])\w+(?:::\w+)+")


def _constants_in(text: re.Match[str]) -> str:
    """A string can use a constant by naming it in braces."""
    return "" if text[0].startswith("//") else " ".join(re.findall(r"\{([A-Z_]+)[:}]", text[0]))


def _paths(tree: str) -> Iterator[tuple[str, Module]]:
    """Each name that a `use` brings in, with its path."""
    prefixes: list[Module] = [()]
    for words, end in re.findall(r"([^{},]*)([{},]|$)", tree):
        spelled, _, alias = words.strip().partition(" as ")
        path = (*prefixes[-1], *filter(None, spelled.split("::")))
        if end == "{":
            prefixes.append(path)
        elif spelled:
            path = path[:-1] if path[-1] == "self" else path
            yield alias or path[-1], path
        if end == "}":
            prefixes.pop()


class Crate:
    def __init__(self, source: Path) -> None:
        self.code: dict[Module, str] = {}
        for file in sorted(source.rglob("*.rs")):
            parts = file.relative_to(source).with_suffix("").parts
            module = parts[:-1] if parts[-1] in ("mod", "lib", "main") else parts
            self.code[module] = TEST_MODULE.sub("", TEXT_OR_COMMENT.sub(_constants_in, file.read_text()))
        tests = [(*module, name) for module, code in self.code.items() for name in TEST_FILE.findall(code)]
        self.code = {key: code for key, code in self.code.items() if all(key[: len(test)] != test for test in tests)}
        self.names = {
            module: {name: path for _, tree in USE.findall(code) for name, path in _paths(tree)}
            for module, code in self.code.items()
        }

    def home(self, module: Module, path: Module) -> Module | None:
        """The module that defines what a path names. None for a module itself, or for another crate's item."""
        for index, name in enumerate(path):
            if name in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[name]
            elif (*module, name) in self.code and (index + 1 < len(path) or name not in self.names[module]):
                module = (*module, name)
            elif (imported := self.names[module].get(name)) and imported[0] != name:
                return self.home(module, (*imported, *path[index + 1 :]))
            else:
                return module if index > 0 and not imported else None
        return None

    def imports(self, module: Module) -> dict[Module, str]:
        """The modules that it depends on, each with one name that it takes from there."""
        body = re.sub(r"\bmod \w+;", "", USE.sub("", self.code[module]))
        words = set(re.findall(r"\w+", body))
        paths = [path for name, path in self.names[module].items() if name in words]
        paths += [tuple(path.split("::")) for path in PATH.findall(body)]
        homes = {self.home(module, path): path[-1] for path in paths}
        return {home: name for home, name in homes.items() if home is not None and home != module}


def circles(source: Path) -> Iterator[str]:
    crate = Crate(source)
    graph = {module: crate.imports(module) for module in crate.code}
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            circle: list[Module] = error.args[1][::-1]
        steps = list(pairwise(circle))
        yield " ".join(f"{'/'.join(user) or '(root)'} -[{graph[user][used]}]->" for user, used in steps)
        del graph[steps[-1][0]][steps[-1][1]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspace", type=Path, nargs="?", default=Path(__file__).resolve().parent.parent)
    sources = sorted(manifest.parent / "src" for manifest in parser.parse_args().workspace.glob("*/Cargo.toml"))
    found = [f"{source.parent.name}: {circle}" for source in sources for circle in circles(source)]
    if found or not sources:
        sys.exit("\n".join(found) or "there is no crate")
    print(f"No circle in {len(sources)} crates.")


if __name__ == "__main__":
    main()
