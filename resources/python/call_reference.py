"""Calls a reference function on a launch's arguments, and saves the buffers that it changes.

Usage: call_reference.py FILE FUNCTION FOLDER. The folder has N.npy for each buffer, and arguments.txt with a list of
Python expressions. It gets N.out.npy for each buffer that has changed.
"""

import runpy
import sys
import traceback
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy


def main(file: Path, name: str, folder: Path) -> None:
    buffers = {int(each.stem): numpy.load(each) for each in folder.glob("*.npy")}

    def buffer(number: int, first: int = 0) -> Any:
        return buffers[number].reshape(-1)[first:] if first else buffers[number]

    known = {"buffer": buffer, "struct": SimpleNamespace, "inf": numpy.inf, "nan": numpy.nan}
    arguments = eval((folder / "arguments.txt").read_text(), known)

    sys.path[0] = str(file.parent)
    try:
        function = runpy.run_path(str(file), run_name=file.stem).get(name)
        if not callable(function):
            sys.exit(f"{file.name} has no function {name}.")
        returned = function(*arguments)
    except Exception as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        sys.exit(f"{file.name}{f':{own[-1].lineno}' if own else ''}: {type(error).__name__}: {error}")

    changed = [number for number, array in buffers.items()
               if array.tobytes() != numpy.load(folder / f"{number}.npy").tobytes()]
    if returned is not None and not changed:
        sys.exit(f"{name} returned a value and changed no buffer. It must fill its outputs in place, as in y[:] = ...")
    for number in changed:
        numpy.save(folder / f"{number}.out.npy", buffers[number])


main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
