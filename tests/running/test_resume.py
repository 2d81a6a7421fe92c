import ctypes
import json
import pickle
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import pytest
from PIL import Image

from evalkit.engines.spec import parse_engines
from evalkit.records import Sample, Typeset
from evalkit.running.rechecking import FEWEST, ONE_IN
from evalkit.running.runner import Runner, RunOptions
from evalkit.store import Store
from evalkit.support.cache import cache_folder
from tests.running.fixtures import (
    FAULTY,
    ROOT,
    WINDOWS,
    alive,
    essence,
    failures,
    faulty,
    logged,
    numbered,
    read,
    wait_until,
)


def start(folder, out, engine, **popen):
    command = [sys.executable, "-m", "evalkit", "run", folder / "images", "--out", folder / out]
    command += ["--engine", engine, "--workers", "2"]
    return subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **popen
    )


def finish(process, status=0):
    printed = process.communicate()[1]
    assert process.returncode == status, printed
    assert "Traceback" not in printed
    return printed


def summary(out):
    [engine] = json.loads((out / "summary.json").read_text())["engines"]
    return {key: engine[key] for key in ("samples", "failed", "characters", "character_errors")}


def expected(count):
    """Every seventh image is read as "imago": one substitution, and its number lost."""
    return {
        "samples": count,
        "failed": 0,
        "characters": sum(len(f"image {n}") for n in range(1, count + 1)),
        "character_errors": sum(len(f"e {n}") for n in range(7, count + 1, 7)),
    }


def test_twenty_kills_lose_and_double_nothing(tmp_path):
    count, chance = 400, random.Random(1)
    samples = numbered(tmp_path, count)
    engine = faulty(tmp_path, delay=0.02)
    (tmp_path / "job").write_bytes(pickle.dumps((engine, samples, tmp_path / "out")))
    script = "import pickle, sys; from tests.running.fixtures import read; "
    script += "read(*pickle.load(open(sys.argv[1], 'rb')), workers=2)"
    for kill in range(20):
        goal = len(set(logged(tmp_path, "reads"))) + chance.randint(1, 20)
        with subprocess.Popen(
            [sys.executable, "-c", script, tmp_path / "job"], cwd=ROOT
        ) as process:
            # Half die as they start, and half as they read.
            if kill % 2:
                wait_until(lambda goal=goal: len(set(logged(tmp_path, "reads"))) >= goal)
            time.sleep(chance.uniform(0, 0.03 if kill % 2 else 0.4))
            process.kill()
        assert process.returncode == (1 if WINDOWS else -signal.SIGKILL)
        wait_until(lambda: not alive(logged(tmp_path, "loads")))
    resumed = read(engine, samples, tmp_path / "out", workers=2)
    # A kill wastes what two workers had in hand and a check, not what was done.
    assert len(logged(tmp_path, "reads")) < count + 20 * (5 + count // ONE_IN)
    assert essence(resumed) == essence(read(faulty(tmp_path), samples))


def ctrl_c(process):
    if not WINDOWS:
        return process.send_signal(signal.SIGINT)
    press = "from ctypes import windll; kernel = windll.kernel32; kernel.FreeConsole(); "
    press += f"assert kernel.AttachConsole({process.pid}); kernel.SetConsoleCtrlHandler(None, 1); "
    press += "kernel.GenerateConsoleCtrlEvent(0, 0)"
    return subprocess.run([sys.executable, "-c", press], check=True)


@pytest.mark.windows
@pytest.mark.parametrize("end", [subprocess.Popen.kill, ctrl_c])
def test_no_process_outlives_the_run_and_no_second_run_gets_in(tmp_path, end):
    numbered(tmp_path / "images", 1)
    (tmp_path / "stuck.py").write_text(
        "from tests.running.fixtures import Faulty\n"
        f"def read(image): Faulty({str(tmp_path)!r}, {{1: 'child hang'}}).read(image)"
    )
    engine = f"{tmp_path}/stuck.py:read"
    if WINDOWS:
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, 0)
        open_to_ctrl_c = {"creationflags": subprocess.CREATE_NO_WINDOW}
    else:
        open_to_ctrl_c = {"preexec_fn": lambda: signal.signal(2, signal.SIG_DFL)}
    process = start(tmp_path, "out", engine, **open_to_ctrl_c)
    wait_until(lambda: len(logged(tmp_path, "children")) == 2)
    assert "another run is writing" in finish(start(tmp_path, "out", engine), 2)
    end(process)
    assert "Traceback" not in process.communicate()[1]
    wait_until(lambda: not alive(logged(tmp_path, "children") + logged(tmp_path, "loads")))
    with Store.open(tmp_path / "out") as store:
        assert not list(store.outcomes("read", ["1.png"]))


def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path):
    numbered(tmp_path / "images", 150)
    # Slow enough that reads are stored in many steps, each of which takes room.
    engine = f"{FAULTY}:log={tmp_path},delay=0.08"

    def fill():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    assert "will resume" in finish(start(tmp_path, "out", engine, preexec_fn=fill), 2)
    with Store.open(tmp_path / "out") as store:
        kept = len(list(store.outcomes("Faulty", [f"{n}.png" for n in range(1, 151)])))
    assert 0 < kept < 150
    before = len(logged(tmp_path, "reads"))
    finish(start(tmp_path, "out", engine))
    assert len(logged(tmp_path, "reads")) - before == 150 - kept + FEWEST
    assert summary(tmp_path / "out") == expected(150)


@pytest.fixture
def reads(tmp_path, monkeypatch):
    """Runs, and gives the numbers of the images that the engine read other than as a check."""
    checks, ask = Counter(), Runner.ask

    def noting(*arguments):
        before = len(logged(tmp_path, "reads"))
        outcomes = ask(*arguments)
        checks.update(logged(tmp_path, "reads")[before:][-len(outcomes) :])
        return outcomes

    monkeypatch.setattr(Runner, "ask", noting)

    def run(samples, out="out", options=None, **engine):
        before = len(logged(tmp_path, "reads"))
        checks.clear()
        run.outcomes = read(faulty(tmp_path, **engine), samples, tmp_path / out, **options or {})
        return sorted((Counter(logged(tmp_path, "reads")[before:]) - checks).elements())

    return run


def test_only_what_has_changed_is_read_again(tmp_path, reads):
    samples, uncached = numbered(tmp_path, 4), {"cache": False}
    assert reads(samples, options=uncached, version=1) == [1, 2, 3, 4]
    assert reads(samples, options=uncached, version=1) == []

    Image.new("L", (9, 8)).save(samples[0].image.path)
    samples[1] = replace(samples[1], truth="corrected")
    samples[2] = replace(samples[2], defects={"blur": 1.0})
    assert reads(samples, options=uncached, version=1) == [3, 9]
    assert reads.outcomes[1].recognition.text == "image 9"
    with Store.open(tmp_path / "out") as store:
        assert [sample.truth for sample in store.samples()][1] == "corrected"

    assert len(reads(samples, options=uncached, version=2)) == 4
    assert len(reads(samples, options=uncached, version=2, delay=0.001)) == 4
    assert reads(samples, options=uncached, version=1) == []


def test_the_truth_of_a_synthetic_sample_is_part_of_its_image(reads):
    sample = Sample("1", "one", Typeset("DejaVu Sans"), "1", "word")
    assert reads([sample], version=1) != reads([replace(sample, truth="three")], version=1) != []


def test_the_cache_is_keyed_on_all_that_the_engine_sees(tmp_path, reads):
    samples = numbered(tmp_path, 5)
    reads(samples, "a", version=1)
    first = reads.outcomes
    assert reads(samples, "b", version=1) == []
    assert reads.outcomes == {n: replace(outcome, cached=True) for n, outcome in first.items()}

    Image.new("L", (1, 8), 200).save(samples[0].image.path, compress_level=0)
    Image.new("L", (2, 8), 201).save(samples[1].image.path)
    samples[2] = replace(samples[2], unit="line")
    samples[3] = replace(samples[3], image=replace(samples[3].image, dpi=400))
    assert reads(samples, "c", version=1) == [2, 3, 4]
    assert len(reads(samples, "d", version=2)) == 5
    assert len(reads(samples, "e", {"cache": False}, version=1)) == 5

    for entry in filter(lambda path: path.is_file(), cache_folder().rglob("*")):
        entry.write_bytes(entry.read_bytes()[:-1])
    assert len(reads(samples, "f", version=1)) == 5


def test_an_engine_without_a_version_is_read_again_in_each_new_run(tmp_path, reads):
    samples = numbered(tmp_path, 2)
    assert reads(samples, "a") == reads(samples, "b") == reads(samples, "a") == [1, 2]
    assert not any(cache_folder().iterdir())


def test_an_edited_script_is_not_resumed_with_its_old_output(tmp_path):
    samples, script = numbered(tmp_path, 2), tmp_path / "ocr.sh"
    specs = parse_engines([f"cmd:sh {script} {{image}}"])
    script.write_text("echo old")
    with pytest.raises(KeyboardInterrupt), Store.create(tmp_path / "out") as store:  # noqa: SIM117
        with Runner(specs, store, RunOptions(workers=1)) as runner:
            next(runner.read([(samples[0], "sh")]))
            raise KeyboardInterrupt
    script.write_text("echo new")
    outcomes = read(specs[0], samples, tmp_path / "out")
    assert {outcome.recognition.text.strip() for outcome in outcomes.values()} == {"new"}


def test_failures_are_kept_until_retried_and_never_cached(tmp_path, reads):
    samples, engine = numbered(tmp_path, 3), {"version": 1, "faults": {2: "throw"}}
    reads(samples, **engine)
    assert reads(samples, **engine) == []
    assert failures(reads.outcomes) == {2: "error"}
    assert reads(samples, options={"retry": True}, **engine) == [2]
    assert reads(samples, "elsewhere", **engine) == [2]


def test_a_users_defect_reaches_the_workers_and_an_edit_to_it_is_seen(tmp_path):
    numbered(tmp_path, 1)
    script = """
import evalkit
from evalkit.records import ImageFile, Sample
from tests.running.fixtures import Path, read
@evalkit.defect(low=0, high=1)
def soot(pixels, level, rng): return pixels * 0 + SHADE
def shade(image): return str(image.getpixel((0, 0)))
shade.version = 1
sample = Sample("1", "", ImageFile("FOLDER/1.png"), "1", defects={"soot": 1})
outcome = read(shade, [sample], Path("FOLDER/out"), cache=False)[1]
print(outcome.recognition.text, outcome.seconds)
""".replace("FOLDER", str(tmp_path))
    first, again, edited = (
        subprocess.check_output(
            [sys.executable, "-c", script.replace("SHADE", s)], cwd=ROOT
        ).split()
        for s in ("10", "10", "20")
    )
    assert first == again
    assert (first[0], edited[0]) == (b"10", b"20")


def test_a_run_holds_the_cache_to_its_limit_and_reads_the_same(tmp_path, reads, monkeypatch):
    samples = numbered(tmp_path, 8)
    monkeypatch.setenv("EVALKIT_CACHE_GB", "0.00003")
    assert len(reads(samples, "a", version=1)) == 8
    assert 0 < len(list(cache_folder().glob("reads-*/**/*"))) <= 30_000 // 4096
    texts = [reads.outcomes[n].recognition for n in sorted(reads.outcomes)]
    monkeypatch.setenv("EVALKIT_CACHE_GB", "0")
    assert len(reads(samples, "b", version=1)) == 8
    assert [reads.outcomes[n].recognition for n in sorted(reads.outcomes)] == texts
    assert not any(cache_folder().glob("reads-*/*"))
