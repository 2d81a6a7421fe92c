"""Numbered images, and engines that misbehave on chosen ones. An image's width is its number."""

import ctypes
import os
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import psutil
from filelock import FileLock
from PIL import Image

from evalkit.engines.spec import parse_engines
from evalkit.records import ImageFile, Sample
from evalkit.running.runner import Runner, RunOptions
from evalkit.store import Store

FAULTY = "tests.running.fixtures:Faulty"
BATCHED = "tests.running.fixtures:Batched"
ROOT = Path(__file__).parents[2]
WINDOWS = sys.platform == "win32"


def numbered(folder, count):
    folder.mkdir(exist_ok=True)
    samples = []
    for number in range(1, count + 1):
        path = folder / f"{number}.png"
        Image.new("L", (number, 8), 200).save(path)
        path.with_suffix(".gt.txt").write_text(f"image {number}")
        samples.append(Sample(str(number), f"image {number}", ImageFile(str(path)), str(number)))
    return samples


def sleeper(detached):
    command = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    flags = subprocess.DETACHED_PROCESS if detached and WINDOWS else 0
    return subprocess.Popen(command, start_new_session=detached, creationflags=flags)


def segfault():
    if WINDOWS:  # ctypes would catch it in this thread.
        ctypes.windll.kernel32.CreateThread(None, 0, ctypes.c_void_p(8), None, 0, None)
        time.sleep(600)
    ctypes.string_at(0)


class Faulty:
    """Writes what it does to files in `log`."""

    def __init__(self, log, faults=None, delay=0.0, loading=0.0):
        self.log, self.faults, self.delay = Path(log), faults or {}, delay
        self.note("loads", os.getpid())
        time.sleep(loading)

    def note(self, name, number):
        # On Windows, two processes that append at once can write over each other's line.
        lock = FileLock(self.log / "log.lock") if WINDOWS else nullcontext()
        with lock, (self.log / name).open("a") as file:
            file.write(f"{number}\n")

    def read(self, image):
        self.note("reads", image.width)
        time.sleep(self.delay)
        for fault in self.faults.get(image.width, "").split():
            getattr(self, fault)()
        return f"image {image.width}" if image.width % 7 else "imago"

    def segfault(self):
        segfault()

    def hang(self):
        """Holding Python's lock, as a native engine may."""
        if WINDOWS:
            ctypes.PyDLL("kernel32").Sleep(600_000)
        ctypes.PyDLL(None).sleep(600)

    def child(self):
        for detached in (False, True):
            self.note("children", sleeper(detached).pid)

    def exit(self):
        os._exit(0)

    def throw(self):
        raise RuntimeError("no good")

    def chatter(self):
        for stream in (sys.stdout, sys.stderr):
            print("x" * 1_000_000, "字\ud800", file=stream, flush=True)
        assert not sys.stdin.read()

    def flood(self):
        while True:
            os.write(1, b"x" * 4096)

    def swell(self):
        self.ballast = b"x" * 600_000_000
        time.sleep(600)


class Batched(Faulty):
    def __init__(self, log, faults=None, dropped=0):
        super().__init__(log, faults)
        self.dropped = dropped

    def read(self, images):
        self.note("batches", len(images))
        return [Faulty.read(self, image) for image in images if image.width != self.dropped]


def logged(log, name):
    path = Path(log, name)
    return list(map(int, path.read_text().split())) if path.exists() else []


def faulty(log, **options):
    return {"name": FAULTY, "label": "e", "log": str(log), **options}


def read(engine, samples, out=None, **options):
    """The outcomes by sample number."""
    specs = parse_engines([engine])
    with (
        Store.create(out) if out else Store.in_memory() as store,
        Runner(specs, store, RunOptions(**{"workers": 1, **options})) as runner,
    ):
        outcomes = list(runner.read((sample, specs[0].label) for sample in samples))
    assert len(outcomes) == len(samples)
    return {int(outcome.sample): outcome for outcome in outcomes}


def essence(outcomes):
    return {number: (o.status, o.recognition) for number, o in outcomes.items()}


def failures(outcomes):
    return {number: o.status for number, o in outcomes.items() if o.status != "ok"}


def alive(pids):
    def is_alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_alive, pids))


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
