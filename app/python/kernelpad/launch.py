"""Turns Python's values into the words of a kpad command, and brings the results back."""

import contextlib
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy
from numpy.typing import NDArray

from . import arrays
from .results import Error, Run, failure
from .server import server

_KERNEL_AT_FAULT = 1


def _text_of(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, (bool, numpy.bool_)):
        return str(int(value))
    if isinstance(value, (float, numpy.floating)):
        number = float(value)
        return repr(number) if math.isfinite(number) else {"inf": "1.0 / 0", "-inf": "-1.0 / 0"}.get(repr(number), "0.0 / 0")
    if isinstance(value, (tuple, list)):
        return "{" + ", ".join(map(_text_of, value)) + "}"
    if isinstance(value, (str, int, numpy.integer)):
        return str(value)
    raise Error(f"A {type(value).__name__} is no argument for a kernel.")


class Launch(contextlib.ExitStack):
    """One command. Its arrays can be read by kpad until it is closed."""

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__()
        self.words = list(words)
        self._given: dict[str, tuple[Any, NDArray[Any]]] = {}

    def assign(self, option: str, name: str, value: object) -> None:
        """Adds an option such as --arg. A mapping gives the fields of a struct."""
        if isinstance(value, Mapping):
            for member, part in value.items():
                self.assign(option, f"{name}.{member}", part)
        elif not arrays.is_array(value):
            self.words.append(f"{option}={name}={_text_of(value)}")
        else:
            host = arrays.on_host(value)
            same = None if option == "--expect" else self._keep(name, value, host)
            self.words.append(f"{option}={name}={same or self._share(host)}")

    def ask(self) -> dict[str, Any]:
        with server() as kpad:
            report, status = kpad.ask(self.words)
        if status != 0:
            raise failure(report)
        return report

    def run(self) -> Run:
        with server() as kpad:
            report, status = kpad.ask(self.words)
            has_run = report.get("verdict") is not None and status <= _KERNEL_AT_FAULT
            names = [each["name"] for each in report["launch"]["buffers"]] if has_run else []
            written = {name: kpad.read(number) for number, name in enumerate(names) if name in report["written"]}
        if not has_run:
            raise failure(report)
        kernels = (kernel for build in report["builds"] for kernel in build["kernels"])
        parameters = next(each["params"] for each in kernels if each["name"] == report["launch"]["kernel"])
        for path, (target, _) in self._given.items():
            name = re.sub(r"^#(\d+)", lambda place: str(parameters[int(place[1]) - 1]["name"]), path)
            if name in written:
                arrays.write_back(name, target, written[name])
        return Run.of(report, written)

    def _keep(self, name: str, value: object, host: NDArray[Any]) -> str | None:
        """Gives the name of an earlier argument that is the same array."""
        for other, (earlier, view) in self._given.items():
            if earlier is value or view.__array_interface__ == host.__array_interface__:
                return other
            if numpy.shares_memory(view, host):
                raise Error(f"{name} overlaps {other}. Pass a pointer into it as text, such as '(float*){other} + 16'.")
        self._given[name] = value, host
        return None

    def _share(self, host: NDArray[Any]) -> str:
        file, name = arrays.share(host)
        self.enter_context(file)
        return f"@{name}"
