"""A pool of processes for our own Python code, with the guarantees of `launcher`."""

import math
import os
import pickle
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import cloudpickle

from evalkit.errors import EvalkitError
from evalkit.support.launched import Parent
from evalkit.support.launcher import Child, EndedError

Result = TypeVar("Result")


class ProcessPool:
    """Each of its threads tends one process, which starts when there is work for it."""

    def __init__(self, workers: int) -> None:
        self._threads = ThreadPoolExecutor(workers)
        self._children: dict[int, Child] = {}
        self._starting = threading.Lock()
        self._closed = False

    def submit(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        return self._threads.submit(self._call, function, arguments)

    def _call(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        with self._starting:
            if self._closed:
                return None
            if (thread := threading.get_ident()) not in self._children:
                self._children[thread] = Child(__name__, os.environ, math.inf)
        child = self._children[thread]
        child.send(cloudpickle.dumps((function, arguments)))
        try:
            result, error = child.receive(math.inf)
        except EndedError:
            with self._starting:
                del self._children[thread]
            raise EvalkitError(
                "a process was killed, perhaps for lack of memory: run the same command again"
            ) from None
        if error:
            raise error
        return result

    def close(self) -> None:
        """Work that is unfinished is dropped."""
        with self._starting:
            self._closed = True
            for child in self._children.values():
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            child.close()


def serve(parent: Parent) -> None:
    while True:
        function, arguments = pickle.loads(parent.receive())
        try:
            parent.send((function(*arguments), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            parent.send((None, error))
