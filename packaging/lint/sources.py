"""What the lint knows about C++ files: how the build groups them, their flags, and the project's files that they reach."""

import functools
import json
import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]

QUOTED_INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)


class Unit(NamedTuple):
    """Files that are checked as one translation unit."""

    files: tuple[Path, ...]
    options: tuple[str, ...]
    precompiled_includes: tuple[str, ...]  # Clang cannot read GCC's precompiled header, so it makes its own.


def cache_folder() -> Path:
    base = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "kernelpad-lint"


@functools.cache
def text_of(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def quoted_includes(file: Path) -> list[str]:
    return QUOTED_INCLUDE.findall(text_of(file))


def unit_of(source: Path, command: str) -> Unit:
    options: list[str] = []
    includes: list[str] = []
    words = iter(shlex.split(command)[1:])
    for word in words:
        if word == "-include":
            includes += re.findall(r"#include .*", text_of(Path(next(words))))
        elif word == "-isystem":
            options.append(word + next(words))
        elif word.startswith(("-D", "-U", "-I", "-std=", "-fPIC")) and not word.startswith(f"-I{ROOT}/build/"):
            options.append(word)
    files = [Path(name).resolve() for name in quoted_includes(source)] if source.parent.name == "Unity" else [source]
    return Unit(tuple(files), tuple(options), tuple(includes))


def units_of(files: list[Path]) -> list[Unit]:
    """A file that the build does not compile stands alone, with the flags of its nearest neighbour."""
    entries = json.loads(text_of(ROOT / "build/compile_commands.json"))
    built = [unit_of(Path(entry["file"]).resolve(), entry["command"]) for entry in entries]
    holders = {file: unit for unit in built for file in unit.files if not file.is_relative_to(ROOT / "build")}
    units = [unit._replace(files=tuple(file for file in unit.files if file in files)) for unit in built]
    for file in files:
        if file not in holders:
            nearest = max(holders, key=lambda known: len(Path(os.path.commonpath([known, file])).parts))
            units.append(holders[nearest]._replace(files=(file,)))
    return list({unit.files: unit for unit in units if unit.files}.values())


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
