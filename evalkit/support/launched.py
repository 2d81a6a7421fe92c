"""The first steps of a process that `launcher` has started."""

import io
import os
import pickle
import sys
from importlib import import_module
from typing import Any

if sys.platform == "win32":
    from evalkit.support.family_windows import Family as Family
else:
    from evalkit.support.family_posix import Family as Family

GREETING = b"evalkit is listening\n"
"""Messages follow this. Before it comes whatever was printed while Python started."""


class Parent:
    """Takes over standard input and output, so that other code may read and print as it likes."""

    def __init__(self) -> None:
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        os.dup2(2, 1)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        self._replies.write(GREETING)
        self._replies.flush()

    def receive(self) -> Any:
        return pickle.load(self._requests)

    def send(self, message: object) -> None:
        pickle.dump(message, self._replies, pickle.HIGHEST_PROTOCOL)
        self._replies.flush()


def main(module: str, scratch: str) -> None:
    Family.join()
    parent = Parent()
    del sys.argv[1:]  # An engine may parse them.
    if scratch:
        os.mkdir(scratch, 0o700)  # noqa: PTH102
        os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch))
    import_module(module).serve(parent)
    os._exit(0)
