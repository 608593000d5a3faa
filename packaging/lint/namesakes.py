"""Finds types of one name in one namespace. No compiler reports them, and the linker mixes their members up."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

OPENING = re.compile(r"namespace ?([\w:]*) \{$")
DEFINITION = re.compile(r"(?:class|struct|enum class) (\w+)(?: final)?(?: :[^;]*)? \{")


def types_in(file: Path) -> Iterator[str]:
    """Those at the top of a named namespace, in text that clang-format has laid out."""
    namespaces: list[str] = []
    for line in file.read_text().splitlines():
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif line.startswith("} // namespace") and namespaces:
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and namespaces and all(namespaces):
            yield "::".join([*namespaces, definition[1]])


def passes(files: list[Path]) -> bool:
    places: defaultdict[str, set[str]] = defaultdict(set)
    for file in files:
        for name in types_in(file):
            places[name].add(str(file))
    clashes = {name: found for name, found in places.items() if len(found) > 1}
    for name, found in clashes.items():
        print(f"{name} is defined in both {' and '.join(sorted(found))}.")
    return not clashes
