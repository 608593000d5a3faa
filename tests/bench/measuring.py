"""What the benchmarks share."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


def parser_for(description: str | None) -> argparse.ArgumentParser:
    built = Path(__file__).resolve().parents[2] / "build/bin/kpad"
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kpad", default=str(built) if built.exists() else shutil.which("kpad"))
    return parser


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder, which also takes the caches and logs of the programs that are measured."""
    with tempfile.TemporaryDirectory() as folder:
        for variable in ("KERNELPAD_CACHE_DIR", "XDG_STATE_HOME", "XDG_DATA_HOME", "CUPY_CACHE_DIR"):
            os.environ[variable] = str(Path(folder) / variable)
        yield Path(folder)


def write(folder: Path, name: str, source: str) -> str:
    path = folder / f"{name}.cu"
    path.write_text(source)
    return str(path)


def report_of(command: list[str]) -> Any:
    return json.loads(subprocess.run([*command, "--json"], check=True, stdout=subprocess.PIPE).stdout)


def process_ms(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return 1000 * (time.perf_counter() - start)
