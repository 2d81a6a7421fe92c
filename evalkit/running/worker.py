"""A worker process as the run sees it. A crash or a hang costs the one read that it was on."""

import json
import os
import pickle
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Pipe

from evalkit.engines.programs import describe_exit
from evalkit.engines.scrubbing import scrub
from evalkit.errors import EvalkitError
from evalkit.records import Outcome, Status
from evalkit.running import keeper
from evalkit.running.batching import failed_batch
from evalkit.running.messages import Job, Remark, Reply, Setup, Stage, Stop

PREPARING_LIMIT = 900.0
"""Seconds to start, to load an engine or to render a sample, unless the time-out is longer."""

_MEMORY_SHARE = 0.8
_PULSE = 0.25
_PRINTED_BYTES = 2**16
"""Far more than is shown, so that what is shown holds no secret that was cut in two."""
_FROM_OUTSIDE = tuple(describe_exit(-number, b"") for number in (9, 15))
"""How a message begins that tells of SIGKILL or SIGTERM."""
_ONE_THREAD = (
    "OMP_THREAD_LIMIT",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


class _LostError(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status


class Worker:
    """Starts its process when first needed, and again after each loss. One reader at a time."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._process: _Process | None = None
        self._closed = False
        self._spared: tuple[str, str] | None = None
        self._starting = threading.Lock()

    def read(self, jobs: Sequence[Job]) -> Iterator[Reply]:
        left = list(reversed(jobs))
        while left:
            with self._starting:
                if self._closed:
                    return
                process = self._process = self._process or _Process(self._setup)
            try:
                process.send(left[::-1])
                while left:
                    reply = process.receive()
                    if not isinstance(reply, Remark):
                        _tick_off(left)
                    yield reply
            except _LostError as loss:
                self._discard(process)
                if not self._closed:
                    yield from self._blame(process, loss, left)
            except BaseException:
                self._discard(process)
                raise

    def _blame(self, process: "_Process", loss: _LostError, left: list[Job]) -> Iterator[Reply]:
        sample, labels, _, batch = left[-1]
        if process.stage == "starting":
            raise EvalkitError(f"a worker cannot start: {loss}")
        if process.stage == "loading":
            raise EvalkitError(f"engine '{labels[0]}' cannot load: {loss}")
        if process.stage in ("gathering", "reading a batch"):
            # Any of them may be at fault, so each is read alone.
            left[-batch:] = [job._replace(batch=1) for job in left[-batch:]]
            if process.stage == "reading a batch":
                yield failed_batch(labels[0], loss.status)
        elif str(loss).startswith(_FROM_OUTSIDE) and self._spared != (sample.id, labels[0]):
            # The machine may be shutting down, or short of memory through another worker's fault.
            self._spared = (sample.id, labels[0])
        elif process.stage == "reading":
            _tick_off(left)
            yield Outcome(sample.id, labels[0], loss.status, message=str(loss))
        elif not process.used:
            # In a used process an engine may have done the damage, so a fresh one tries first.
            left.pop()
            for label in labels:
                yield Outcome(sample.id, label, "bad_image", message=f"rendering: {loss}")

    def _discard(self, process: "_Process") -> None:
        with self._starting:
            self._process = None
            process.close()

    def interrupt(self) -> None:
        """From any thread: end the process, and make `read` return."""
        with self._starting:
            self._closed = True
            if self._process:
                self._process.let_go()

    def close(self) -> None:
        """Once nobody is reading."""
        if self._process:
            self._discard(self._process)


def _tick_off(left: list[Job]) -> None:
    job = left.pop()
    if job.labels[1:]:
        left.append(job._replace(labels=job.labels[1:]))


class _Process:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.stage, self.used = "starting", False
        self._printed = b""
        requests, self._requests = Pipe(duplex=False)
        self._replies, replies = Pipe(duplex=False)
        with requests, replies:
            ends = [requests.fileno(), replies.fileno()]
            arguments = json.dumps([*ends, list(map(str, sys.path))])
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", keeper.__file__, arguments],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=ends,
                env=dict.fromkeys(_ONE_THREAD, "1") | dict(os.environ),
                # Ctrl-C must reach the run alone, or it would be recorded as a crash.
                start_new_session=True,
            )
        assert self._keeper.stdin
        assert self._keeper.stdout
        self._lifeline, self._log = self._keeper.stdin, self._keeper.stdout
        os.set_blocking(self._log.fileno(), False)
        self._pipes = selectors.PollSelector()
        self._pipes.register(self._log, selectors.EVENT_READ)
        self._pipes.register(self._replies, selectors.EVENT_READ)

    def send(self, jobs: list[Job]) -> None:
        with suppress(BrokenPipeError):  # `receive` finds out why.
            self._requests.send((self._setup, jobs) if self.stage == "starting" else jobs)

    def receive(self) -> Reply:
        pause = 0.0
        while True:
            timeout = self._setup.timeout
            reading = self.stage in ("reading", "reading a batch")
            limit = timeout if reading else max(timeout, PREPARING_LIMIT)
            message = self._next_message(limit, pause)
            if isinstance(message, Stop):
                raise EvalkitError(message.message)
            if isinstance(message, Stage):
                self.stage, pause = message
                continue
            if isinstance(message, Outcome) and message.status == "crash":
                # The process may be short of memory, or damaged.
                raise _LostError("crash", message.message)
            if not isinstance(message, Remark):
                self.stage, self.used, self._printed = "rendering", True, b""
            return message

    def _next_message(self, limit: float, pause: float) -> Reply | Stage | Stop:
        started = checked = time.monotonic()
        while True:
            ready = [pipe.fileobj for pipe, _ in self._pipes.select(min(_PULSE, limit))]
            if self._log in ready:
                self._keep_printed()
            if self._replies in ready:
                try:
                    message: Reply | Stage | Stop = self._replies.recv()
                except (EOFError, OSError):
                    raise self._death() from None
                return message
            if (now := time.monotonic()) - started > limit + pause:
                raise _LostError("timeout", f"no answer within {limit:g} s")
            if now - checked >= _PULSE:
                checked = now
                self._check_memory()

    def _keep_printed(self) -> None:
        self._printed = (self._printed + (self._log.read(_PRINTED_BYTES) or b""))[-_PRINTED_BYTES:]

    def _death(self) -> _LostError:
        status = self._keeper.wait()
        self._keep_printed()
        status = keeper.KILLED - status if status > keeper.KILLED else status
        printed = ""
        with suppress(Exception):  # The user's code may not import here. Then nothing is shown.
            specs = pickle.loads(self._setup.engines).values()
            printed = scrub(self._printed.decode(errors="replace"), specs)
        cause = describe_exit(status, printed.encode())
        hint = " (perhaps for lack of memory)" if status == -signal.SIGKILL else ""
        return _LostError("crash", cause + hint)

    def _check_memory(self) -> None:
        import psutil

        memory = self._setup.memory
        limit = memory * 2**30 if memory else psutil.virtual_memory().total * _MEMORY_SHARE
        with suppress(psutil.Error):
            family = psutil.Process(self._keeper.pid).children(recursive=True)
            if sum(process.memory_info().rss for process in family) > limit:
                raise _LostError("crash", f"it took more than {limit / 2**30:.3g} GB of memory")

    def let_go(self) -> None:
        with suppress(OSError):
            self._lifeline.write(b".")

    def close(self) -> None:
        self.let_go()
        self._keeper.wait()
        for pipe in (self._pipes, self._lifeline, self._log, self._requests, self._replies):
            pipe.close()
