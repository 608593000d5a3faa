"""What comes of a launch. The fields are those of kpad's JSON."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from numpy.typing import NDArray

Record = TypeVar("Record")


class Error(Exception):
    """The source does not compile, an argument is wrong, or something is missing."""


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    file: str
    line: int
    other_file: str
    other_line: int
    count: int
    guessed: list[str]

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.file else self.message


@dataclass(frozen=True)
class Comparison:
    """Of one buffer with what is expected of it."""

    buffer: str
    ok: bool
    elements: int
    differing: int
    largest_error: float | None
    message: str


@dataclass(frozen=True)
class Timing:
    """Measured on a GPU."""

    median_us: float
    min_us: float
    max_us: float
    samples: int


@dataclass(frozen=True)
class Prediction:
    """Worked out, and not measured."""

    gpu: str
    time_us: float
    low_us: float
    high_us: float
    bound: str
    explanation: str
    validated: bool
    doubts: list[str]


def record(kind: type[Record], report: dict[str, Any]) -> Record:
    known: Any = kind
    return kind(**{each.name: report[each.name] for each in fields(known)})


@dataclass(frozen=True)
class Run:
    verdict: Literal["right", "wrong", "unchecked", "failed"]
    device: str
    output: str
    findings: list[Finding]
    hints: list[Finding]
    comparisons: list[Comparison]
    warnings: list[str]
    guessed: list[str]
    timing: Timing | None
    buffers: dict[str, NDArray[Any]] = field(repr=False)
    """Those that the kernel wrote."""
    report: dict[str, Any] = field(repr=False)
    """All of kpad's JSON."""

    @property
    def ok(self) -> bool:
        return self.verdict in ("right", "unchecked")

    @classmethod
    def of(cls, report: dict[str, Any], buffers: dict[str, NDArray[Any]]) -> "Run":
        return cls(
            verdict=report["verdict"],
            device=report["device"],
            output=report["output"],
            findings=[record(Finding, each) for each in report["findings"]],
            hints=[record(Finding, each) for each in report["hints"]],
            comparisons=[record(Comparison, each) for each in report["checks"]],
            warnings=[each["message"] for each in report["diagnostics"] if each["severity"] == "warning"],
            guessed=report["guessed"],
            timing=record(Timing, report["timing"]) if report["timing"] else None,
            buffers=buffers,
            report=report,
        )

    def problems(self) -> list[str]:
        guesses = [f"This may rest on a guess: {', '.join(self.guessed)}."] if self.guessed else []
        return guesses + [str(each) for each in self.findings] + [each.message for each in self.comparisons if not each.ok]


class KernelError(Error):
    """The kernel has a finding or a wrong result."""

    def __init__(self, run: Run) -> None:
        super().__init__("\n".join(run.problems()))
        self.run = run


def failure(report: dict[str, Any]) -> Error:
    errors = [f"{each['file']}:{each['line']}: {each['message']}" if each["file"] else each["message"]
              for each in report.get("diagnostics", []) if each["severity"] == "error"]
    return Error("\n".join([report["error"], *errors]))
