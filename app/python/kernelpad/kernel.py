"""A kernel, and the four things to do with it."""

import hashlib
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from .launch import Launch
from .results import Error, KernelError, Prediction, Run, record

Size = int | Sequence[int] | str


@cache
def _source_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="kernelpad-")


def file_with(source: str, name: str) -> Path:
    """One text always gets one path, so that it is compiled once."""
    file = Path(_source_folder().name, hashlib.sha256(source.encode()).hexdigest()[:16], name)
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_text(source, encoding="utf-8")
    return file


@dataclass(frozen=True)
class Kernel:
    """A kernel of a .cu file or of a project. `kernel[grid, block, shared_bytes]` gives it the shape of a launch.

    Its arguments are passed in their order or by name. Arrays are copied to the device, and those that the kernel
    writes are updated in place. Text is an expression, as for `kpad run --arg`. What is left out comes from the
    project, or is guessed.
    """

    file: str | os.PathLike[str]
    name: str | None = None
    defines: Mapping[str, object] = field(default_factory=dict)
    device: str = "auto"
    options: Sequence[str] = ()
    """More of kpad's options, such as "--fast-math"."""
    shape: tuple[Size, ...] = ()

    @classmethod
    def from_source(cls, source: str, name: str | None = None, defines: Mapping[str, object] | None = None,
                    device: str = "auto", options: Sequence[str] = ()) -> "Kernel":
        return cls(file_with(source, "kernel.cu"), name, defines or {}, device, options)

    def __getitem__(self, shape: tuple[Size, Size] | tuple[Size, Size, int]) -> "Kernel":
        if not isinstance(shape, tuple) or len(shape) not in (2, 3):
            raise Error("A launch's shape is [grid, block] or [grid, block, shared_bytes].")
        return replace(self, shape=shape)

    def run(self, *values: object, expect: Mapping[str, object] | None = None, strict: bool = True,
            **named: object) -> Run:
        """Launches once. `expect` has arrays or formulas by the names of buffers.

        A finding or a wrong result raises KernelError, unless `strict` is false.
        """
        return self._run(["--no-timing", f"--device={self.device}"], values, named, expect, strict)

    def check(self, *values: object, expect: Mapping[str, object] | None = None, strict: bool = True,
              **named: object) -> Run:
        """The same on the simulator, which also looks for races, undefined values and missing waits."""
        return self._run(["--no-timing", "--check"], values, named, expect, strict)

    def time(self, *values: object, expect: Mapping[str, object] | None = None, strict: bool = True,
             **named: object) -> Run:
        """The same on a GPU, with a `timing`. The arrays are changed as by one launch."""
        return self._run([f"--device={'gpu' if self.device == 'auto' else self.device}"], values, named, expect, strict)

    def predict(self, *values: object, gpu: str = "h100", **named: object) -> Prediction:
        """Works out the time on that GPU, with none at hand. It changes no array."""
        with self._launch(["predict", f"--gpu={gpu}"], values, named) as launch:
            report = launch.ask()
        return record(Prediction, report["prediction"])

    def _run(self, words: list[str], values: Sequence[object], named: Mapping[str, object],
             expect: Mapping[str, object] | None, strict: bool) -> Run:
        with self._launch(["run", "--no-history", *words], values, named) as launch:
            for name, value in (expect or {}).items():
                launch.assign("--expect", name, value)
            run = launch.run()
        if strict and not run.ok:
            raise KernelError(run)
        return run

    def _launch(self, words: list[str], values: Sequence[object], named: Mapping[str, object]) -> Launch:
        launch = Launch([*words, os.path.abspath(self.file), *self.options])
        launch.words += [f"--define={name}={int(value) if isinstance(value, bool) else value}"
                         for name, value in self.defines.items()]
        launch.words += [f"--kernel={self.name}"] if self.name else []
        for option, size in zip(("--grid", "--block", "--shared"), self.shape):
            launch.words.append(f"{option}={','.join(map(str, size)) if isinstance(size, (tuple, list)) else size}")
        # kpad knows a parameter by its place too.
        for name, value in [*((f"#{place}", value) for place, value in enumerate(values, 1)), *named.items()]:
            launch.assign("--arg", name, value)
        return launch
