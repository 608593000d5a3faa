"""Runs clang-tidy on the files that have not passed in their present state, in the groups that the build compiles."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import ROOT, Unit, cache_folder, files_reached, quoted_includes, text_of, units_of

# Versions before 21 go through all of Qt's and the standard library's headers too, and take several times as long.
CLANG_TIDY = "clang-tidy-22"
CLANG = "clang++-22"
FINDING = re.compile(r"^(.+?):\d+:\d+: (?:error|warning): .*$", re.MULTILINE)


@functools.cache
def checker_identity() -> str:
    version = subprocess.run([CLANG_TIDY, "--version"], check=True, capture_output=True, text=True).stdout
    rules = [ROOT / ".clang-tidy", *sorted(Path(__file__).resolve().parent.glob("*.py"))]
    return repr([re.findall(r"version \S+", version), [text_of(file) for file in rules]])


def stamp_of(file: Path, unit: Unit) -> Path:
    """A file that exists once `file` has passed. Its name does not depend on where the tree is checked out."""
    contents = sorted((str(path), text_of(path)) for path in files_reached(file))
    key = repr([checker_identity(), str(file), unit.options, contents]).replace(str(ROOT), "")
    return cache_folder() / "passed" / hashlib.sha256(key.encode()).hexdigest()


def precompile(unit: Unit, header: Path) -> list[str]:
    """Returns the options that stand for the unit's precompiled includes, which are half of its time."""
    header.write_text("\n".join([*unit.precompiled_includes, ""]), encoding="utf-8")
    command = [CLANG, "-x", "c++-header", str(header), "-o", f"{header}.pch", *unit.options, "-w"]
    subprocess.run([*command, "-fpch-instantiate-templates"], check=True)
    return ["-include-pch", f"{header}.pch"]


def run_clang_tidy(unit: Unit, precompiled: list[str]) -> str:
    """Returns the findings, or nothing when there are none."""
    with tempfile.TemporaryDirectory() as folder:
        # What moc generates is not ours to check, and need not exist yet.
        for name in (name for file in unit.files for name in quoted_includes(file) if name.endswith(".moc")):
            Path(folder, name).touch()
        # The library's example includes the header by its installed name.
        Path(folder, "kernelpad").symlink_to(ROOT / "core/api")
        source = Path(folder, "group.cpp")
        includes = [f'#include "{file}" // NOLINT(bugprone-suspicious-include)' for file in unit.files]
        source.write_text("\n".join([*([] if precompiled else unit.precompiled_includes), *includes, ""]), encoding="utf-8")
        command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", str(source)]
        # Compiler warnings are the build's business.
        command += ["--", f"-I{folder}", *unit.options, *precompiled, "-w", "-ferror-limit=0"]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode == 0:
        return ""
    return result.stdout or f"{CLANG_TIDY} ended with status {result.returncode}:\n{result.stderr}"


def check(unit: Unit, precompiled: list[str]) -> bool:
    findings = run_clang_tidy(unit, precompiled)
    print(findings, end="", flush=True)
    faulty = {Path(match[1]).resolve() for match in FINDING.finditer(findings)}
    is_accounted_for = bool(faulty) and faulty <= {path for file in unit.files for path in files_reached(file)}
    for file in unit.files:
        if not findings or (is_accounted_for and faulty.isdisjoint(files_reached(file))):
            stamp_of(file, unit).parent.mkdir(parents=True, exist_ok=True)
            stamp_of(file, unit).touch()
    return not findings


def passes(files: list[Path]) -> bool:
    """Checks sources, and those of the headers among `files` that none of the sources reaches."""
    sources = [file for file in files if file.suffix == ".cpp"]
    reached = {path for source in sources for path in files_reached(source)}
    units = units_of(sources + [file for file in files if file not in reached])
    pending = [unit._replace(files=tuple(f for f in unit.files if not stamp_of(f, unit).exists())) for unit in units]
    due = sum(len(unit.files) for unit in pending)
    if units:
        print(f"{CLANG_TIDY}: {due} to check, {sum(len(unit.files) for unit in units) - due} unchanged", flush=True)
    pending = [unit for unit in pending if unit.files]
    heads = Counter(unit._replace(files=()) for unit in pending if unit.precompiled_includes)
    # The compiler comes with clang-tidy's package, but not with its wheel.
    shared = [head for head, count in heads.items() if count > 2 and shutil.which(CLANG)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool, tempfile.TemporaryDirectory() as folder:
        options = dict(zip(shared, pool.map(precompile, shared, (Path(folder, f"{n}.h") for n in range(len(shared))))))
        return all(list(pool.map(check, pending, (options.get(unit._replace(files=()), []) for unit in pending))))
