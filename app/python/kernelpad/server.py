"""The `kpad serve` process, whose workers stay warm between launches."""

import atexit
import contextlib
import json
import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy
from numpy.typing import NDArray

from . import command
from .results import Error


class _Answer:
    """A pipe as NumPy's reader wants it: without the file descriptor, on which it would try to seek."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.read = pipe.read


class Server:
    def __init__(self) -> None:
        try:
            # A session of its own keeps Ctrl-C for Python, which then ends it.
            self._process = subprocess.Popen(
                [command.kpad(), "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                env=command.environment(), start_new_session=True)
        except OSError as error:
            raise Error(f"Cannot start kpad: {error}") from error
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._owner = os.getpid()

    def is_usable(self) -> bool:
        return self._owner == os.getpid() and self._process.poll() is None

    def end(self) -> None:
        if self._owner == os.getpid():
            self._process.kill()
            self._process.communicate()

    def ask(self, words: Sequence[str]) -> tuple[dict[str, Any], int]:
        """Gives a command's report and its exit status."""
        self._send({"folder": os.getcwd(), "words": list(words)})
        lines = []
        while not (line := self._answers.readline()).startswith(b"\0"):
            if not line:
                raise Error("kpad has ended unexpectedly.")
            lines.append(line)
        return json.loads(b"".join(lines)), int(line[1:])

    def read(self, buffer: int) -> NDArray[Any]:
        """A buffer of the last run."""
        self._send({"read": buffer})
        array: NDArray[Any] = numpy.lib.format.read_array(_Answer(self._answers))  # type: ignore[no-untyped-call]
        return array

    def _send(self, request: dict[str, object]) -> None:
        self._requests.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
        self._requests.flush()


_turn = threading.Lock()
_server: Server | None = None


@contextlib.contextmanager
def server() -> Iterator[Server]:
    """The process's server, for one thread at a time. An exception ends it, since an answer may be half read."""
    global _server
    with _turn:
        if _server is None or not _server.is_usable():
            _server = Server()
            atexit.register(_server.end)
        try:
            yield _server
        except BaseException:
            atexit.unregister(_server.end)
            _server.end()
            raise
