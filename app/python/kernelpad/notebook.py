"""The %%kernelpad cell of Jupyter and Colab."""

import html
import json
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import no_var_expand
from IPython.display import display

from . import command
from .kernel import file_with
from .launch import Launch
from .results import Error, Prediction, Timing, failure, record

_COLOURS = {"good": "#2e9e5b", "bad": "#d9453d", "plain": "#8a8f98"}


@cache
def _has_gpu() -> bool:
    return any(each["kind"] == "gpu" for each in Launch(["device", "list"]).ask()["devices"])


def _note(text: str, tone: str) -> tuple[str, str]:
    """As HTML that suits a light and a dark page, and as plain text."""
    style = f"border-left:3px solid {_COLOURS[tone]};margin:4px 0;padding:2px 10px;white-space:pre-wrap"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{html.escape(text)}</div>', text


def _notes(report: dict[str, Any]) -> list[tuple[str, str]]:
    def on_its_line(finding: dict[str, Any]) -> str:
        return f"Line {finding['line']}: {finding['message']}" if finding["line"] else str(finding["message"])

    notes = [_note(on_its_line(each), "plain") for each in report["diagnostics"] if each["severity"] == "warning"]
    if report.get("guessed"):
        notes.append(_note(f"This may rest on a guess: {', '.join(report['guessed'])}.", "plain"))
    notes += [_note(on_its_line(each), "bad") for each in report["findings"]]
    notes += [_note(each["message"], "good" if each["ok"] else "bad") for each in report.get("checks", [])]
    notes += [_note(on_its_line(each), "plain") for each in report["hints"]]
    if not report["findings"] and (report.get("simulation") or {}).get("checked"):
        notes.append(_note("The check found nothing.", "good"))
    if report.get("timing"):
        notes.append(_note(f"{record(Timing, report['timing']).median_us:,.1f} µs on the {report['device']}.", "plain"))
    if report.get("prediction"):
        guess = record(Prediction, report["prediction"])
        doubts = "".join(f" Do not rely on it. {each}" for each in guess.doubts)
        time = f"{float(f'{guess.time_us:.2g}'):,g}"
        notes.append(_note(f"Predicted for the {guess.gpu}: about {time} µs. {guess.explanation}{doubts}", "plain"))
    if report.get("exit_code"):
        notes.append(_note(f"The program exited with {report['exit_code']}.", "bad"))
    return notes


def _show(report: dict[str, Any], page: str = "") -> None:
    print(report["output"] + report.get("errors", ""), end="")
    notes = _notes(report)
    markup = "".join(each for each, _ in notes)
    if page:
        markup += ('<details open><summary>Pictures and details</summary><iframe sandbox '
                   f'style="width:100%;height:640px;border:0;resize:vertical" srcdoc="{html.escape(page)}"></iframe></details>')
    display({"text/html": markup, "text/plain": "\n".join(text for _, text in notes)}, raw=True)


def _run_program(file: Path, words: list[str]) -> None:
    ended = subprocess.run([command.kpad(), "exec", str(file), "--json", *words], stdin=subprocess.DEVNULL,
                           capture_output=True, env=command.environment())
    report = json.loads(ended.stdout)
    if report.get("exit_code") is None and not report.get("findings"):
        raise failure(report)
    _show(report)


def _run_kernel(file: Path, words: list[str], variables: dict[str, Any]) -> None:
    page = file.with_suffix(".html")
    with Launch(["run", str(file), "--no-history", f"--html={page}", "--html-all"]) as launch:
        for word in words:
            if not (given := re.fullmatch(r"([^=]+)=\$(\w+)", word)):
                launch.words.append(word)
            elif given[2] in variables:
                launch.assign(launch.words.pop(), given[1], variables[given[2]])
            else:
                raise Error(f"The notebook has no variable {given[2]}.")
        report = launch.run().report
    _show(report, page.read_text(encoding="utf-8"))


def register(shell: Any) -> None:
    @no_var_expand
    def kernelpad(line: str, cell: str) -> None:
        """Runs the cell's kernel, or its main(), with the options of `kpad run` or `kpad exec`.

        `--arg x=$x` passes a variable of the notebook. With no GPU, it is checked and profiled on the simulator.
        """
        words = shlex.split(line)
        file = file_with("\n" + cell, "cell.cu")  # The first line of the cell is the magic's.
        is_program = re.search(r"^\s*(int|auto)\s+main\s*\(", cell, re.MULTILINE) is not None
        try:
            if not any(word.startswith("--device") for word in words) and not _has_gpu():
                has_model = is_program or any(word.startswith(("--gpu", "--no-timing")) for word in words)
                words = ["--check", *([] if is_program else ["--profile"]), *([] if has_model else ["--gpu=h100"]), *words]
            if is_program:
                _run_program(file, words)
            else:
                _run_kernel(file, words, shell.user_ns)
        except Error as error:
            raise UsageError(str(error).replace(f"{file}:", "Line ")) from None

    shell.register_magic_function(kernelpad, "cell")
