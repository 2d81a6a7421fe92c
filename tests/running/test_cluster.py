import json
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from evalkit.engines.spec import EngineSpec
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample, Typeset
from evalkit.running import cluster
from evalkit.running.runner import RunOptions
from evalkit.running.variants import VariantRunner
from evalkit.store import Store
from evalkit.synthesis.fonts import find_font
from tests.formats.pdfs import Sheet, text, write_pdf
from tests.running.fixtures import (
    BATCHED,
    ROOT,
    alive,
    essence,
    failures,
    faulty,
    logged,
    numbered,
    read,
    wait_until,
)

pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A scheduler and two workers, in a folder where the tests' relative paths lead nowhere."""
    folder, processes = tmp_path_factory.mktemp("dask"), []
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", "scheduler.json"]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *common]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("EVALKIT_CACHE", str(folder / "cache"))
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
    try:
        file = folder / "scheduler.json"
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_pdf_is_not_sent_with_every_page(dask, tmp_path, monkeypatch):
    pages = [Sheet(text(f"Page {number}"), size=(200, 60)) for number in range(1, 41)]
    path = write_pdf(tmp_path / "long.pdf", *pages)
    samples = [Sample(str(n), "", ImageFile(str(path), page=n), str(n)) for n in range(1, 41)]
    sent, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: sent.append(file) or read_bytes(file))
    monkeypatch.setattr(cluster.Cluster, "batch_seconds", 0)
    outcomes = read("embedded", samples, scheduler=dask[0])
    assert all(outcomes[n].recognition.text == f"Page {n}\n" for n in range(1, 41))
    assert 1 <= sent.count(path) <= 8


def test_batches_are_read_whole(dask, tmp_path):
    engine = faulty(tmp_path, name=BATCHED, batch=5, faults={12: "segfault"})
    outcomes = read(engine, numbered(tmp_path, 15), scheduler=dask[0])
    assert failures(outcomes) == {12: "crash"}
    assert [size for size in logged(tmp_path, "batches") if size > 1] == [5] * 3


def test_images_fonts_and_an_engines_file_travel_with_the_work(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbered(tmp_path, 1)
    shutil.copy(find_font("STIX")[0], "mine.ttf")
    Path("mine.py").write_text("def read(image): return str(sum(image.tobytes()))")
    samples = [
        Sample("1", "", ImageFile("1.png"), "1", defects={"sens": 0.1}),
        Sample("2", "word", Typeset("mine.ttf"), "2", "word", defects={"sens": 0.1}, seed=5),
    ]
    outcomes = read("mine.py:read", samples, scheduler=dask[0])
    assert not failures(outcomes)
    assert essence(outcomes) == essence(read("mine.py:read", samples))


def test_variants_join_as_a_search_goes(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def read(image, n=0): return str(n)\nread.offers = {'n': [1, 2]}")
    engine, [sample] = EngineSpec("e", "mine.py:read"), numbered(tmp_path, 1)
    with VariantRunner(engine, Store.in_memory(), RunOptions(scheduler=dask[0])) as runner:
        for n in runner.offers("page")["n"]:
            tasks = [(sample, EngineSpec(f"e{n}", engine.name, {"n": n}))]
            assert [read.recognition.text for read in runner.read_variants(tasks)] == [str(n)]


def test_a_chains_file_travels_with_the_work(dask, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(
        "def read(image): return str(image.size)\ndef cut(image): return image.resize((8, 4))"
    )
    outcomes = read(
        "own.py:read,prepare=own.py:cut+pad:1", numbered(tmp_path, 1), scheduler=dask[0]
    )
    assert outcomes[1].recognition.text == "(10, 6)"


def test_a_mistake_stops_the_run_with_its_cause(dask):
    with pytest.raises(EvalkitError, match=r"^engine 'e': the program 'no-such-ocr' was not found"):
        read("e=cmd:no-such-ocr {image}", [], scheduler=dask[0])


def test_a_killed_worker_and_faulty_samples_give_what_a_local_run_gives(dask, tmp_path):
    address, workers = dask
    samples = numbered(tmp_path, 150)
    faults = {30: "child segfault", 100: "child hang"}
    engine = faulty(tmp_path, faults=faults, delay=0.02)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(read, engine, samples, scheduler=address, timeout=3)
        wait_until(lambda: running.done() or len(logged(tmp_path, "reads")) > 40)
        wait_until(lambda: running.done() or len(alive(logged(tmp_path, "loads"))) == 2)
        assert not running.done(), running.result()
        workers[0].kill()
        outcomes = running.result()
    assert failures(outcomes) == {30: "crash", 100: "timeout"}
    wait_until(lambda: not alive(logged(tmp_path, "loads") + logged(tmp_path, "children")))
    assert essence(outcomes) == essence(read(engine | {"delay": 0}, samples, timeout=3))


def test_a_scheduler_that_is_not_there(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(EvalkitError, match="cannot reach the Dask scheduler"):
            read("ocrad", [], scheduler=f"tcp://127.0.0.1:{reserved.getsockname()[1]}")
