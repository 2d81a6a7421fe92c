"""Running an engine that is a separate program."""

from __future__ import annotations

import os
import selectors
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from evalkit.engines.base import EngineCrashError, EngineError
from evalkit.errors import EvalkitError

MAX_OUTPUT = 64 * 2**20
"""Bytes for one image, which leaves room for a broadsheet's hOCR with a box for each character."""

TAIL = 600
"""Bytes kept from the end of what a failing engine printed."""


def find_program(name: str, advice: str) -> Path:
    if found := shutil.which(name):
        return Path(found).absolute()
    raise EvalkitError(f"the program '{name}' was not found, or is not executable: {advice}")


def run_program(arguments: Sequence[str | Path], image: bytes = b"") -> bytes:
    """What the program prints, given `image` on its standard input. The runner keeps the time."""
    with tempfile.TemporaryFile() as source:
        source.write(image)
        source.seek(0)
        try:
            process = subprocess.Popen(
                arguments, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except OSError as error:
            raise EvalkitError(f"'{arguments[0]}' cannot be run: {error.strerror}") from None
    with process:
        output, complaint = _printed(process)
    if status := process.returncode:
        failure = EngineCrashError if status < 0 else EngineError
        raise failure(describe_exit(status, complaint))
    return output


def describe_exit(status: int, printed: bytes) -> str:
    cause = (signal.strsignal(-status) or "") if status < 0 else f"exit status {status}"
    words = printed[-TAIL:].decode(errors="replace").split()
    # The end of a secret that was cut in two would not be recognised as one.
    last_words = " ".join(words[1:] if len(printed) >= TAIL and words[1:] else words)
    return f"{cause}: {last_words}" if last_words else cause


def _printed(process: subprocess.Popen[bytes]) -> tuple[bytes, bytes]:
    output, complaint = bytearray(), bytearray()
    with selectors.DefaultSelector() as pipes:
        for stream, kept in ((process.stdout, output), (process.stderr, complaint)):
            assert stream is not None
            pipes.register(stream, selectors.EVENT_READ, kept)
        while pipes.get_map():
            # A child that the program leaves behind may hold the pipes open after it has ended.
            ended = process.poll() is not None
            ready = pipes.select(0 if ended else 0.05)
            if ended and not ready:
                break
            for pipe, _ in ready:
                if chunk := os.read(pipe.fd, 2**16):
                    pipe.data.extend(chunk)
                else:
                    pipes.unregister(pipe.fd)
                if len(pipe.data) > MAX_OUTPUT:
                    process.kill()
                    raise EngineError(f"it printed more than {MAX_OUTPUT >> 20} MB")
    return bytes(output), bytes(complaint)
