"""Runs clang-tidy on the files that have not passed in their present state.

The checks spend nearly all their time in Qt's and the standard library's headers. So sources with the same flags are
included into one translation unit, a batch, which pays that cost once.
"""

import functools
import hashlib
import os
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sources import ROOT, Flags, cache_folder, files_reached, flags_of, names_defined, quoted_includes, text_of

CLANG_TIDY = "clang-tidy-14"
LARGEST_BATCH = 72
FINDING = re.compile(r"^(.+?):\d+:\d+: (?:error|warning): .*$", re.MULTILINE)
COMPILE_ERROR = "[clang-diagnostic-error]"
ONLY_PARSE = "--checks=-*,misc-misplaced-const"  # It refuses to run with no check at all.


@functools.cache
def checker_identity() -> str:
    version = subprocess.run([CLANG_TIDY, "--version"], check=True, capture_output=True, text=True).stdout
    rules = [ROOT / ".clang-tidy", *sorted(Path(__file__).resolve().parent.glob("*.py"))]
    return repr([re.findall(r"version \S+", version), [text_of(file) for file in rules]])


@functools.cache
def stamp_of(file: Path) -> Path:
    """A file that exists once `file` has passed. Its name does not depend on where the tree is checked out."""
    contents = sorted((str(path), text_of(path)) for path in files_reached(file))
    key = repr([checker_identity(), str(file), flags_of(file), contents]).replace(str(ROOT), "")
    return cache_folder() / "passed" / hashlib.sha256(key.encode()).hexdigest()


def batches_of(files: list[Path]) -> list[list[Path]]:
    batches: dict[Flags, list[list[Path]]] = {}
    for file in files:
        alike = batches.setdefault(flags_of(file), [])
        for batch in alike:
            if len(batch) < LARGEST_BATCH and all(names_defined(file).isdisjoint(names_defined(x)) for x in batch):
                batch.append(file)
                break
        else:
            alike.append([file])
    return sorted((batch for alike in batches.values() for batch in alike), key=len, reverse=True)


def run_clang_tidy(batch: list[Path], *options: str) -> str:
    """Returns the findings, or nothing when there are none."""
    flags = flags_of(batch[0])
    with tempfile.TemporaryDirectory() as folder:
        for name in (name for file in batch for name in quoted_includes(file) if name.endswith(".moc")):
            Path(folder, name).touch()
        # The library's example includes the header by its installed name.
        Path(folder, "kernelpad").symlink_to(ROOT / "core/api")
        unit = Path(folder, "batch.cpp")
        includes = [f'#include "{file}" // NOLINT(bugprone-suspicious-include)' for file in batch]
        unit.write_text("\n".join([*flags.precompiled_includes, *includes, ""]), encoding="utf-8")
        command = [CLANG_TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", *options, str(unit)]
        # Compiler warnings are the build's business.
        command += ["--", *flags.options, f"-I{folder}", "-w", "-ferror-limit=0"]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode == 0:
        return ""
    return result.stdout or f"{CLANG_TIDY} ended with status {result.returncode}:\n{result.stderr}"


def clashing_in(batch: list[Path]) -> list[Path]:
    """Sources that compile apart may clash together. Finds some to take out, in a fraction of the checks' time."""
    if len(batch) == 1:
        return []
    errors = FINDING.finditer(run_clang_tidy(batch, ONLY_PARSE))
    places = {Path(error[1]) for error in errors if COMPILE_ERROR in error[0]}
    if not places:
        return []
    blamed = [file for file in batch if file in places] or [file for file in batch if places & files_reached(file)]
    return blamed if 0 < len(blamed) < len(batch) else batch[len(batch) // 2 :]


def check(batch: list[Path]) -> bool:
    apart: list[Path] = []
    while clashing := clashing_in(batch):
        apart += clashing
        batch = [file for file in batch if file not in clashing]
    return all([check_together(batch), not apart or check(apart)])


def check_together(batch: list[Path]) -> bool:
    findings = run_clang_tidy(batch)
    print(findings, end="", flush=True)
    faulty = {Path(match[1]).resolve() for match in FINDING.finditer(findings)}
    is_accounted_for = bool(faulty) and faulty <= {path for file in batch for path in files_reached(file)}
    for file in batch:
        if not findings or (is_accounted_for and faulty.isdisjoint(files_reached(file))):
            stamp_of(file).parent.mkdir(parents=True, exist_ok=True)
            stamp_of(file).touch()
    return not findings


def passes(files: list[Path]) -> bool:
    """Checks sources, and those of the headers among `files` that none of the sources reaches."""
    sources = [file for file in files if file.suffix == ".cpp"]
    reached = {path for source in sources for path in files_reached(source)}
    units = sources + [file for file in files if file not in reached]
    pending = [file for file in units if not stamp_of(file).exists()]
    if units:
        print(f"{CLANG_TIDY}: {len(pending)} to check, {len(units) - len(pending)} unchanged", flush=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return all(list(pool.map(check, batches_of(pending))))
