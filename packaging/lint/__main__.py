"""Checks the files and folders named, or the whole tree. Run it as `packaging/dev.sh lint [FILE...]`."""

import os
import subprocess
import sys
from pathlib import Path

import namesakes
import tidy
from sources import ROOT, cache_folder


def project_files() -> list[Path]:
    # The tree may belong to another user than the one who checks it.
    command = ["git", "-c", f"safe.directory={ROOT}", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.split(b"\0")
    paths = {ROOT / os.fsdecode(name) for name in names}
    return sorted(path for path in paths if path.is_file())


def select(arguments: list[str]) -> list[Path]:
    files = project_files()
    chosen: set[Path] = set()
    for argument in arguments or [str(ROOT)]:
        place = Path(argument).resolve()
        found = [file for file in files if file.is_relative_to(place)]
        if not found:
            sys.exit(f"lint: the project has no file at {argument}")
        chosen.update(found)
    return sorted(chosen)


def is_shell_script(file: Path) -> bool:
    return file.suffix in (".sh", ".bash") or (not file.suffix and file.read_bytes().startswith(b"#!/usr/bin/env bash"))


def passes(command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    print(f"{command[0]}: {len(files)} to check", flush=True)
    return subprocess.run(command + [str(file.relative_to(ROOT)) for file in files], cwd=ROOT).returncode == 0


def main() -> int:
    files = select(sys.argv[1:])
    cpp = [file for file in files if file.suffix in (".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py" and not file.is_relative_to(ROOT / "tests/python")]
    # The benchmarks' peers, such as Triton, are not installed where the lint runs.
    mypy = ["mypy", "--strict", "--ignore-missing-imports", "--allow-untyped-decorators", "--no-error-summary"]
    mypy += ["--cache-dir", str(cache_folder() / "mypy")]
    results = [
        passes(["clang-format-14", "--dry-run", "--Werror"], cpp),
        passes(["shellcheck", "--external-sources"], [file for file in files if is_shell_script(file)]),
        passes(mypy, python),
        namesakes.passes(cpp),
        tidy.passes(cpp),
    ]
    print("Lint passed." if all(results) else "Lint failed.")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
