"""Where kpad is, and the environment that it needs."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path


def kpad() -> str:
    own = Path(__file__).parent / "portable/bin/kpad"
    return os.environ.get("KERNELPAD_KPAD") or (str(own) if own.exists() else shutil.which("kpad") or "kpad")


def environment() -> dict[str, str]:
    variables = {"KERNELPAD_PYTHON": sys.executable, **os.environ}
    nvidia = importlib.util.find_spec("nvidia")
    for folder in (nvidia.submodule_search_locations or []) if nvidia else []:
        if (toolkit := Path(folder) / "cu13").is_dir():
            variables["KERNELPAD_WHEEL_CUDA"] = str(toolkit)
            variables["PATH"] = os.pathsep.join([variables.get("PATH", os.defpath), str(toolkit / "bin")])
            break
    return variables


def main() -> None:
    os.execvpe(kpad(), ["kpad", *sys.argv[1:]], environment())
