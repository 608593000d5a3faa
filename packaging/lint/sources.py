"""What the lint knows about a C++ file: its flags, the project's files that it reaches, and the names it defines."""

import functools
import json
import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

QUOTED_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
# Namespaces are not indented, so a definition at namespace level starts in the first column.
# A function's first parameter counts as part of its name, which tells most overloads apart.
DEFINITION = re.compile(
    r"^(?:(?:class|struct|union|enum class|enum|using|#define) (?!namespace)(\w+)\b(?!::)"
    r"|[A-Za-z](?:[\w:,&* ]|<.*?>)*?[ &*](\w+(?:\([^,)]*(?=[ )])|(?=[({\[;]| =))))",
    re.MULTILINE,
)
NOT_DEFINITIONS = ("namespace ", "using namespace ")


class Flags(NamedTuple):
    options: tuple[str, ...]
    precompiled_includes: tuple[str, ...]  # Clang cannot read GCC's precompiled header, so it gets these lines.


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "kernelpad-lint"


@functools.cache
def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def parse_command(command: str) -> Flags:
    options: list[str] = []
    includes: list[str] = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word == "-include":
            includes += re.findall(r"#include <.*>", text_of(Path(next(words))))
        elif word == "-isystem":
            options.append(word + next(words))
        elif word.startswith(("-D", "-U", "-I", "-std=", "-fPIC")):
            options.append(word)
    # What AUTOMOC generates is not ours to check, and need not exist yet.
    return Flags(tuple(option for option in options if "_autogen/" not in option), tuple(includes))


@functools.cache
def compile_commands() -> dict[Path, str]:
    entries = json.loads(text_of(ROOT / "build/compile_commands.json"))
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def flags_of(file: Path) -> Flags:
    """A header, or a source that CMake has not seen yet, takes the flags of its nearest neighbour."""
    commands = compile_commands()
    nearest = max(commands, key=lambda known: len(Path(os.path.commonpath([known, file])).parts))
    return parse_command(commands[nearest])


def quoted_includes(file: Path) -> list[str]:
    return QUOTED_INCLUDE.findall(text_of(file))


@functools.cache
def files_reached(file: Path) -> frozenset[Path]:
    """The file itself and the project's headers that it includes, directly or not."""
    reached = {file}
    pending = [file]
    while pending:
        current = pending.pop()
        for name in quoted_includes(current):
            header = next((path.resolve() for path in (current.parent / name, ROOT / name) if path.is_file()), None)
            if header and header not in reached:
                reached.add(header)
                pending.append(header)
    return frozenset(reached)


@functools.cache
def names_defined(file: Path) -> frozenset[str]:
    """A guess, good enough to keep apart most sources that could not share a translation unit."""
    matches = DEFINITION.finditer(text_of(file))
    return frozenset(match[1] or match[2] for match in matches if not match[0].startswith(NOT_DEFINITIONS))
