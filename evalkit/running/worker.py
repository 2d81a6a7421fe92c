"""A worker process as the run sees it. A crash or a hang costs the one read that it was on."""

import pickle
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

from evalkit.engines.programs import describe_exit, tells_of_a_kill
from evalkit.engines.scrubbing import scrub
from evalkit.errors import EvalkitError
from evalkit.records import Outcome, Status
from evalkit.running.batching import failed_batch
from evalkit.running.messages import Job, Remark, Reply, Setup, Stage, Stop
from evalkit.running.spares import worker_process
from evalkit.support.launcher import EndedError

PREPARING_LIMIT = 900.0
"""Seconds to start, to load an engine or to render a sample, unless the time-out is longer."""

_SIGKILL = 9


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
        elif tells_of_a_kill(str(loss)) and self._spared != (sample.id, labels[0]):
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
            process.child.close()

    def interrupt(self) -> None:
        """From any thread: end the process, and make `read` return."""
        with self._starting:
            self._closed = True
            if self._process:
                self._process.child.kill()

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
        self.child = worker_process(setup.memory)

    def send(self, jobs: list[Job]) -> None:
        self.child.send((self._setup, jobs) if self.stage == "starting" else jobs)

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
                self.stage, self.used = "rendering", True
                self.child.printed.forget()
            return message

    def _next_message(self, limit: float, pause: float) -> Reply | Stage | Stop:
        try:
            message: Reply | Stage | Stop = self.child.receive(limit + pause)
        except TimeoutError:
            raise _LostError("timeout", f"no answer within {limit:g} s") from None
        except MemoryError as error:
            raise _LostError("crash", str(error)) from None
        except EndedError as end:
            raise _LostError("crash", self._cause(end)) from None
        return message

    def _cause(self, end: EndedError) -> str:
        printed = ""
        with suppress(Exception):  # The user's code may not import here. Then nothing is shown.
            specs = pickle.loads(self._setup.engines).values()
            printed = scrub(end.printed.decode(errors="replace"), specs)
        hint = " (perhaps for lack of memory)" if end.status == -_SIGKILL else ""
        return describe_exit(end.status, printed.encode()) + hint
