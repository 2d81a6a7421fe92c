"""Every command, and its Python function, on a small input and on one ten times the size.

The pages are eight lines of typeset prose each, and the engine is Ocrad, so that it costs little.
"""

import contextlib
import os
import random
import shlex
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

from PIL import Image

import evalkit as api
from benchmarks.harness import Row, evalkit
from evalkit.synthesis.texts import read_paragraphs

PAGES = 30
AXES = {"blur": (0.5, 3), "thrs": (0.2, 0.8)}
CONTRACT = {"share": 0.25, "error": 0.2}
SCANNER = {"blur": 1.2, "thrs": 0.45, "sens": 0.05}
GATE = '[[requirements]]\nkind = "accuracy"\nat_least = 0.01\n'

Work = tuple[str, str, Callable[[], object]]


def _works(n: int) -> list[Work]:
    """What is done, the command, and the same from Python. Later ones use earlier results."""
    return [
        (
            f"{20 * n} lines",
            f"synth --count {20 * n} --set blur=1.2 --set thrs=0.45 --set sens=0.05 --out lines",
            lambda: api.synth(count=20 * n, set=SCANNER, out="lines2"),
        ),
        (
            f"{n} megapixels",
            "degrade large.png worse.png --set blur=1.2 --set thrs=0.45 --set sens=0.05",
            lambda: api.degrade_file("large.png", "worse2.png", set=SCANNER),
        ),
        (
            f"{PAGES * n} pages",
            "run scans --truth truth --engine ocrad --measure --no-cache --out run",
            lambda: api.run("scans", "ocrad", truth="truth", measure=True, cache=False, out="run2"),
        ),
        ("those pages", "score truth output", lambda: api.score_files("truth", "output").summary()),
        ("those pages", "report run", lambda: api.write_report("run")),
        ("those pages", "export run", lambda: api.load("run").export()),
        ("those pages", "compare run run2", lambda: api.compare("run", "run2").changes()),
        ("those pages", "check run --study gate.toml", lambda: api.check("run", study="gate.toml")),
        ("those pages", "inspect scans", lambda: api.inspect("scans")),
        ("those pages", "fit run --out model.json", lambda: api.fit("run", out="model2.json")),
        ("those pages", "predict model.json run", lambda: api.predict("model.json", "run")),
        (
            "those pages",
            "census scans --pages 20",
            lambda: api.census("scans", pages=20, out="w.csv"),
        ),
        (
            "those pages",
            "triage run --share 25% --error 20%",
            lambda: api.triage("run", **CONTRACT),
        ),
        (
            "those pages",
            "cost run --keying 0.01 --correction 0.04 --checking 0.002 --share 25% --error 20%",
            lambda: api.cost(
                "run", keying=0.01, correction=0.04, checking=0.002, out="cost2.html", **CONTRACT
            ),
        ),
        (
            f"{100 * n} reads",
            f"map --engine ocrad --axis blur=0.5:3 --axis thrs=0.2:0.8 --budget {100 * n} "
            "--no-cache --out map",
            lambda: api.map(["ocrad"], axes=AXES, budget=100 * n, cache=False, out="map2"),
        ),
        (
            f"{20 * n} lines",
            f"training map --count {20 * n} --out training",
            lambda: api.training("map", count=20 * n, out="training2"),
        ),
        (f"{20 * n} lines", "calibrate lines", lambda: api.calibrate("lines")),
        (
            f"{20 * n} lines",
            f"validate --model blur=1,thrs=0.5,sens=0.1 --reference blur=1,thrs=0.4,sens=0.1 "
            f"--count {20 * n}",
            lambda: api.validate(
                models={"model": {"blur": 1, "thrs": 0.5, "sens": 0.1}},
                reference={"blur": 1, "thrs": 0.4, "sens": 0.1},
                count=20 * n,
            ),
        ),
        (f"{400 * n:,} glyphs", f"bayes e c --count {400 * n}", lambda: api.bayes(count=400 * n)),
    ]


def measure() -> Iterator[Row]:
    yield Row("`--help`", statistics.median(evalkit("--help")[0] for _ in range(7)), target="0.2 s")
    if not shutil.which("ocrad"):
        yield Row("The other commands need Ocrad", None)
        return
    for name in api.__all__:
        getattr(api, name)
    for scale in (1, 10):
        with _scratch_folder():
            _write_inputs(scale)
            for size, command, function in (_fixed_works() if scale == 1 else []) + _works(scale):
                work = f"`{command.split()[0]}`, {size}".removesuffix(", ")
                yield Row(f"{work}: command", evalkit(*shlex.split(command))[0])
                started = time.perf_counter()
                function()
                yield Row(f"{work}: Python", time.perf_counter() - started)


def _fixed_works() -> list[Work]:
    return [
        ("", "engines", api.list_engines),
        ("", "defects", api.defects),
        ("", "init", lambda: api.init("study2.toml")),
        ("making one", "target --out target.png", lambda: api.target(out="target2.png")),
    ]


@contextlib.contextmanager
def _scratch_folder() -> Iterator[None]:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        patch.dict(os.environ, EVALKIT_CACHE=str(Path(folder, ".cache"))),
    ):
        yield


def _write_inputs(scale: int) -> None:
    draw, words = random.Random(scale), " ".join(read_paragraphs("prose")).split()
    for folder in ("scans", "truth", "output"):
        Path(folder).mkdir()
    for number in range(PAGES * scale):
        start = draw.randrange(len(words) - 100)
        text = " ".join(words[start : start + 100])
        defects = SCANNER | {"blur": draw.uniform(0.5, 1.5)}
        page = api.typeset(text, unit="page", defects=defects, seed=number)
        Image.fromarray(page.pixels).save(f"scans/{number}.png", dpi=(300, 300))
        Path(f"truth/{number}.txt").write_text(text, "utf-8")
        Path(f"output/{number}.txt").write_text(text.replace("rn", "m").replace("li", "h"), "utf-8")
    side = round(1000 * scale**0.5)
    large, tile = Image.new("L", (side, side), 255), Image.fromarray(page.pixels)
    for top in range(0, side, tile.height):
        large.paste(tile, (0, top))
    large.save("large.png")
    Path("gate.toml").write_text(GATE, "utf-8")
