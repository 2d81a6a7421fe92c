import os
import pickle
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.records import EngineInfo, ImageFile, Recognition, Sample, Word
from evalkit.running.local import WorkerPool
from evalkit.running.messages import Job, Setup
from evalkit.running.runner import LOOK_AHEAD, Runner, RunOptions
from evalkit.store import Store
from tests.running.fixtures import WINDOWS, alive, failures, faulty, logged, numbered, read


@pytest.mark.windows
def test_each_fault_costs_exactly_its_sample_and_no_process_is_left(tmp_path):
    faults = {20: "child segfault", 21: "segfault", 60: "child hang", 70: "child"}
    faults |= {80: "exit", 90: "throw", 100: "chatter", 110: "flood"}
    samples = numbered(tmp_path, 200)
    seconds = 8 if WINDOWS else 3  # Wine is slow to start a child.
    outcomes = read(faulty(tmp_path, faults=faults), samples, workers=2, timeout=seconds)
    assert failures(outcomes) == {
        **dict.fromkeys((20, 21, 80), "crash"),
        **dict.fromkeys((60, 110), "timeout"),
        90: "error",
    }
    crash = "Access violation (0xC0000005)" if WINDOWS else "Segmentation fault"
    assert crash in outcomes[20].message
    assert outcomes[90].message == "RuntimeError: no good"
    assert outcomes[100].recognition.text == "image 100"
    # A good sample is read again after the fifth failure and after the sixth, unless the two
    # workers' time-outs arrive together. The next test has them apart.
    again = Counter(logged(tmp_path, "reads")) - Counter(range(1, 201))
    assert set(logged(tmp_path, "reads")) == set(range(1, 201))
    assert again.total() in (1, 2)
    assert not again.keys() & failures(outcomes)
    assert len(logged(tmp_path, "children")) == 6 + 2 * again[70]
    assert not alive(logged(tmp_path, "children") + logged(tmp_path, "loads"))


def test_an_engine_shows_that_it_still_works_after_five_failures_and_at_the_end(tmp_path):
    engine = faulty(
        tmp_path, faults=dict.fromkeys(range(11, 16), "throw") | {16: "hang"}, delay=0.3
    )
    assert len(failures(read(engine, numbered(tmp_path, 16)[7:], timeout=3))) == 6
    assert (Counter(logged(tmp_path, "reads")) - Counter(range(8, 17))).total() == 2


@pytest.mark.windows
def test_a_worker_killed_from_outside_gets_a_second_chance(tmp_path):
    def engine(image):
        killed = tmp_path / "killed"
        if image.width == 3 or not killed.exists():
            killed.touch()
            os.kill(os.getpid(), 9)
        return ""

    assert failures(read(engine, numbered(tmp_path, 3))) == {3: "crash"}


@pytest.mark.windows
def test_running_out_of_memory_costs_one_sample(tmp_path):
    outcomes = read(faulty(tmp_path, faults={2: "swell"}), numbered(tmp_path, 3), memory=0.4)
    assert failures(outcomes) == {2: "crash"}
    assert "0.4 GB" in outcomes[2].message


def test_loading_does_not_count_towards_the_time_out(tmp_path):
    outcomes = read(faulty(tmp_path, loading=2.5), numbered(tmp_path, 1), timeout=2)
    assert not failures(outcomes)


def test_a_crash_spares_the_other_engine_on_that_sample(tmp_path):
    specs = parse_engines([faulty(tmp_path, faults={2: "segfault"}), lambda image: "fine"])
    tasks = [(sample, spec.label) for sample in numbered(tmp_path, 9) for spec in specs]
    with Store.in_memory() as store, Runner(specs, store, RunOptions(workers=1)) as runner:
        outcomes = list(runner.read(tasks))
    assert len(outcomes) == 18
    assert [(o.sample, o.engine) for o in outcomes if o.status != "ok"] == [("2", "e")]


@pytest.mark.windows
def test_programs_that_fail_flood_or_leave_a_child(tmp_path):
    script = tmp_path / "ocr.py"
    script.write_text(
        f"""if True:
        import ctypes, os, pathlib, subprocess, sys, time
        match pathlib.Path(sys.argv[1]).read_bytes()[19]:
            case 1: print("broken", file=sys.stderr); sys.exit(3)
            case 2 if {WINDOWS}:
                ctypes.windll.kernel32.CreateThread(0, 0, 8, 0, 0, 0); time.sleep(600)
            case 2: ctypes.string_at(0)
            case 3:
                while True: os.write(1, b"y" * 2**20)
            case 4:
                child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
                pathlib.Path({str(tmp_path)!r}, "children").write_text(str(child.pid))
        print("text")"""
    )
    outcomes = read(f'cmd:"{sys.executable}" -S "{script}" {{image}}', numbered(tmp_path, 5))
    assert failures(outcomes) == {1: "error", 2: "crash", 3: "error"}
    assert outcomes[1].message == "exit status 3: broken"
    assert outcomes[3].message == "it printed more than 64 MB"
    assert logged(tmp_path, "children")
    assert not alive(logged(tmp_path, "children"))


def test_output_that_would_mislead_scoring_is_a_failure(tmp_path):
    answers = [None, "x" * 2_000_000, [Word("a", None, 93)], Recognition("a b", (Word("a"),))]
    answers += [[Word("a", None, float("nan"))], "\ud800", ""]
    outcomes = read(lambda image: answers[image.width - 1], numbered(tmp_path, 7))
    assert failures(outcomes) == dict.fromkeys(range(1, 7), "error")


def test_a_bad_image_is_a_failure_that_names_no_folder(tmp_path):
    samples = numbered(tmp_path / "my scans", 3)
    Path(samples[0].image.path).write_bytes(b"not an image")
    Path(samples[1].image.path).unlink()
    outcomes = read(lambda image: "text", samples)
    assert failures(outcomes) == {1: "bad_image", 2: "bad_image"}
    assert all(
        "scans" not in o.message and str(tmp_path) not in o.message for o in outcomes.values()
    )


@pytest.mark.parametrize("fault", [lambda: 1 / 0, os.abort, sys.exit])
@pytest.mark.windows
def test_an_engine_that_cannot_load_stops_the_run(tmp_path, fault):
    class Broken:
        def __init__(self):
            fault()

    with pytest.raises(EvalkitError, match="engine 'Broken' cannot load"):
        read(Broken, numbered(tmp_path, 2))


def test_every_page_and_zone_is_read_and_boxes_return_to_the_page(tmp_path):
    pages = [Image.new("L", (width, 30)) for width in (40, 50)]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    pages[0].save(tmp_path / "b.png")
    zoned = ImageFile(str(tmp_path / "b.png"), zones=((10, 20, 15, 30), (0, 0, 7, 9)))
    samples = [
        Sample("1", "", ImageFile(str(tmp_path / "a.tif")), "1"),
        Sample("2", "", zoned, "2"),
    ]
    outcomes = read(lambda image: [Word(str(image.width), (1, 2, 3, 4), 0.5)], samples)
    assert outcomes[1].recognition.text == "40\n50"
    assert outcomes[2].recognition.words == (
        Word("5", (11, 22, 13, 24), 0.5),
        Word("7", (1, 2, 3, 4), 0.5),
    )


def test_idle_workers_can_rest_and_start_again(tmp_path):
    [spec], [sample] = parse_engines([faulty(tmp_path)]), numbered(tmp_path, 1)
    pool = WorkerPool(
        Setup(
            pickle.dumps({"e": spec}), {}, {"e": EngineInfo("e", "e")}, pickle.dumps([]), 60, None
        )
    )
    for started in (1, 2):
        assert [outcome.status for outcome in pool.read("", [Job(sample, ("e",))])] == ["ok"]
        pool.rest(after=600)
        assert len(logged(tmp_path, "loads")) == started
        assert alive(logged(tmp_path, "loads"))
        pool.rest(after=0)
        assert not alive(logged(tmp_path, "loads"))


def test_tasks_are_drawn_only_as_there_is_room(tmp_path):
    [sample], drawn = numbered(tmp_path, 1), []

    def endless():
        while True:
            drawn.append(None)
            yield replace(sample, id=str(len(drawn))), "e"

    specs = parse_engines([faulty(tmp_path)])
    with Store.in_memory() as store, Runner(specs, store, RunOptions(workers=1)) as runner:
        for done, _ in zip(range(4000), runner.read(endless()), strict=False):
            assert len(drawn) - done < LOOK_AHEAD + 1000
    assert len(logged(tmp_path, "loads")) == 1
    assert not alive(logged(tmp_path, "loads"))
