"""Every command, and its Python function, on a small input and on one ten times the size.

Times are CPU time, of all processes. Python's leave out imports. The engine is Ocrad, so that it
costs little. `python -m benchmarks.commands NAME...` gives those rows alone.
"""

import argparse
import contextlib
import os
import shlex
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import psutil

from benchmarks import command_inputs
from benchmarks.command_works import Work, basic, fixed, further
from benchmarks.harness import Row, evalkit

SCALES = (1, 10)
_OUT = Path("out")


class Timing(NamedTuple):
    work: Work
    command: float | None
    megabytes: float | None
    """The peak of the command's processes together."""
    python: float


def _cpu_seconds() -> float:
    """Of this process and all below it, whether they have ended or are kept for further work."""
    total = time.process_time() + sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += sum(child.cpu_times()[:4])
    return total


class Bench:
    """Times works in the working folder, and first makes what each needs."""

    def __init__(self, scale: int) -> None:
        self.works = {work.name: work for work in fixed() + basic(scale) + further(scale)}
        self._scale, self._made = scale, set[str]()

    def time(self, work: Work, *, warm: bool) -> Timing:
        """With `warm`, an untimed call comes first, which imports what the function needs."""
        command = megabytes = None
        if work.command:
            self.set_up(work)
            started = _cpu_seconds()
            megabytes = evalkit(*shlex.split(work.command))[1]
            command = _cpu_seconds() - started
        if warm:
            self._call(work)
        return Timing(work, command, megabytes, self._call(work))

    def set_up(self, work: Work) -> None:
        for name in f"{work.needs} {work.changes}".split():
            if name in self._made:
                continue
            if name in self.works:
                self._call(self.works[name])
            else:
                command_inputs.make(name, self._scale)
                self._made.add(name)
        shutil.rmtree(_OUT, ignore_errors=True)
        if work.changes:
            shutil.copytree(work.changes, _OUT)
        else:
            _OUT.mkdir()

    def _call(self, work: Work) -> float:
        self.set_up(work)
        started = _cpu_seconds()
        work.function()
        taken = _cpu_seconds() - started
        if work.name not in self._made:
            self._made.add(work.name)
            _OUT.rename(work.name)
        return taken


def timings(names: Sequence[str], scales: Sequence[int] = SCALES) -> Iterator[Timing]:
    for scale in scales:
        with (
            tempfile.TemporaryDirectory() as folder,
            contextlib.chdir(folder),
            patch.dict(os.environ, EVALKIT_CACHE=str(Path(folder, ".cache"))),
        ):
            bench, first = Bench(scale), scale == scales[0]
            for work in map(bench.works.__getitem__, names):
                if first or work.size:
                    yield bench.time(work, warm=first)


def measure() -> Iterator[Row]:
    yield Row("`--help`", statistics.median(evalkit("--help")[0] for _ in range(7)), target="0.2 s")
    if not shutil.which("ocrad"):
        yield Row("The other commands need Ocrad", None)
        return
    for work, command, _, python in timings(list(Bench(1).works)):
        label = f"`{work.name}`, {work.size}".removesuffix(", ")
        if command is not None:
            yield Row(f"{label}: command, CPU", command)
        yield Row(f"{label}: Python, CPU", python)


def main() -> None:
    known = {name: [name] for name in Bench(1).works} | {"all": list(Bench(1).works)}
    known |= {group.__name__: [work.name for work in group(1)] for group in (basic, further)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=known, metavar="NAME", help=", ".join(known))
    parser.add_argument("--scales", nargs="+", type=int, default=SCALES, metavar="N")
    asked = parser.parse_args()
    names = dict.fromkeys(name for group in asked.names for name in known[group])
    print("| Work | Input | Command, s | Peak MB | Python, s |\n|---|---|---|---|---|")
    for work, command, megabytes, python in timings(list(names), asked.scales):
        of_command = "|" if command is None else f"{command:.2f} | {megabytes:.0f}"
        print(f"| `{work.name}` | {work.size} | {of_command} | {python:.3f} |", flush=True)


if __name__ == "__main__":
    main()
