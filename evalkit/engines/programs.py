"""Running an engine that is a separate program."""

from __future__ import annotations

import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from evalkit.engines.base import EngineCrashError, EngineError
from evalkit.errors import EvalkitError
from evalkit.support import shell
from evalkit.support.pipes import readable

MAX_OUTPUT = 64 * 2**20
"""Bytes for one image, which leaves room for a broadsheet's hOCR with a box for each character."""

TAIL = 600
"""Bytes kept from the end of what a failing engine printed."""

_WINDOWS_EXCEPTIONS = range(0x8000_0000, 0xF000_0000)
"""Exit statuses that tell of a crash. Those above are a program's own small negative numbers."""
_WINDOWS_CAUSES = {
    0x8000_0003: "Breakpoint",
    0xC000_0005: "Access violation",
    0xC000_0017: "Out of memory",
    0xC000_001D: "Illegal instruction",
    0xC000_007B: "A DLL is damaged, or for another processor",
    0xC000_0094: "Division by zero",
    0xC000_00FD: "Stack overflow",
    0xC000_0135: "A DLL is missing",
    0xC000_0139: "A DLL is of the wrong version",
    0xC000_013A: "Interrupted",
    0xC000_0142: "A DLL could not start",
    0xC000_0374: "Heap corruption",
    0xC000_0409: "Aborted",
    0xE043_4352: "Unhandled .NET exception",
    0xE06D_7363: "Unhandled C++ exception",
}
_KILLS = (1, 9, 15, 0x4001_0004, 0xC000_013A, 0xFFFF_FFFF) if sys.platform == "win32" else (-9, -15)
"""SIGKILL and SIGTERM. On Windows, what taskkill, Python, a shutdown and PowerShell leave."""


def find_program(name: str, advice: str) -> Path:
    # Before Python 3.12, `which` adds no .exe to a name that has a folder.
    has_folder = shell.WINDOWS and Path(name).name != name
    endings = os.environ.get("PATHEXT", "").lower().split(";") if has_folder else []
    for ending in (*endings, ""):
        if found := shutil.which(name + ending):
            return Path(found).absolute()
    raise EvalkitError(f"the program '{name}' was not found, or is not executable: {advice}")


def run_program(arguments: Sequence[str | Path], image: bytes = b"") -> bytes:
    """What the program prints, given `image` on its standard input. The runner keeps the time."""
    with tempfile.TemporaryFile() as source:
        source.write(image)
        source.seek(0)
        try:
            process = subprocess.Popen(
                shell.command_line(arguments),
                stdin=source,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                # A Python script would print in the code page, and fail on any other letter.
                env={"PYTHONIOENCODING": "utf-8", **os.environ} if shell.WINDOWS else None,
            )
        except OSError as error:
            raise EvalkitError(f"'{arguments[0]}' cannot be run: {error.strerror}") from None
    with process:
        output, complaint = _printed(process)
    if status := process.returncode:
        crashed = status < 0 or status in _WINDOWS_EXCEPTIONS
        raise (EngineCrashError if crashed else EngineError)(describe_exit(status, complaint))
    return output


def describe_exit(status: int, printed: bytes) -> str:
    cause = _cause(status)
    words = printed[-TAIL:].decode(errors="replace").split()
    # The end of a secret that was cut in two would not be recognised as one.
    last_words = " ".join(words[1:] if len(printed) >= TAIL and words[1:] else words)
    return f"{cause}: {last_words}" if last_words else cause


def tells_of_a_kill(message: str) -> bool:
    """Whether a crash, as `describe_exit` put it, came from outside the process."""
    return any(re.match(rf"{re.escape(_cause(status))}(?!\d)", message) for status in _KILLS)


def _cause(status: int) -> str:
    if status < 0:
        return signal.strsignal(-status) or ""
    if status in _WINDOWS_EXCEPTIONS:
        return f"{_WINDOWS_CAUSES.get(status, 'Crashed')} (0x{status:08X})"
    return f"exit status {ctypes.c_int32(status).value}"


def _printed(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    assert process.stdout
    assert process.stderr
    output, complaint = bytearray(), bytearray()
    pipes = {process.stdout.fileno(): output, process.stderr.fileno(): complaint}
    while pipes:
        # A child that the program leaves behind may hold the pipes open after it has ended.
        ended = process.poll() is not None
        ready = readable(pipes, 0 if ended else 0.05)
        if ended and not ready:
            break
        for pipe in ready:
            if not (chunk := os.read(pipe, 2**16)):
                del pipes[pipe]
                continue
            pipes[pipe] += chunk
            if len(pipes[pipe]) > MAX_OUTPUT:
                process.kill()
                raise EngineError(f"it printed more than {MAX_OUTPUT >> 20} MB")
    return bytes(output), bytes(complaint)
