"""What a benchmark reports, and how it times things."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Row:
    """One measurement. With a peer, the ratio is the peer's figure over ours."""

    work: str
    ours: float | None
    unit: str = "s"
    peer: str = ""
    theirs: float | None = None
    """None if the peer is not installed."""
    target: str = ""


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of a call. Quick calls are looped so that the clock can resolve them."""
    started = time.perf_counter()
    work()
    loops = max(1, int(0.05 / (time.perf_counter() - started)))
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        for _ in range(loops):
            work()
        times.append((time.perf_counter() - started) / loops)
    return statistics.median(times)


def command(*arguments: object, cwd: Path | None = None) -> tuple[float, float]:
    """The wall seconds of a command, and the peak megabytes of it and its children together."""
    started = time.perf_counter()
    process = psutil.Popen(list(map(str, arguments)), cwd=cwd, stdout=subprocess.DEVNULL)
    peak, sampled = 0, 0.0
    while process.poll() is None:
        if time.perf_counter() - sampled > 0.1:
            peak, sampled = max(peak, _resident_bytes(process)), time.perf_counter()
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.perf_counter() - started, peak / 1e6


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    except psutil.Error:
        return 0


def evalkit(*arguments: object, cwd: Path | None = None) -> tuple[float, float]:
    return command(sys.executable, "-m", "evalkit", *arguments, cwd=cwd)


def data(*parts: str) -> Path | None:
    """A path in the folder of real test data, or None if EVALKIT_TEST_DATA does not name it."""
    folder = os.environ.get("EVALKIT_TEST_DATA")
    return Path(folder, *parts) if folder else None
