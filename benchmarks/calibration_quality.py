"""How well calibration recovers hidden parameters, and how far look-alikes are from real pages."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, data
from evalkit.analyses.calibration.intervals import EDGE
from evalkit.analyses.calibration.space import edge_displacement
from evalkit.analyses.calibration.target import draw_target
from evalkit.analyses.calibration.target_scan import read_target
from evalkit.errors import EvalkitError
from evalkit.formats.text import read_toml
from evalkit.jobs.calibrate import calibrate
from evalkit.jobs.run import run
from evalkit.jobs.synth import synth
from evalkit.jobs.validate import validate
from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.fonts import find_font

SEED = 7000
OTHER_FONTS = ("Liberation Serif", "C059", "P052", "Noto Serif", "Liberation Sans")
"""In Debian's fonts-liberation2, fonts-urw-base35 and fonts-noto-core."""
BAIRD = {"blur": 1.0, "thrs": 0.4, "sens": 0.1}
KANUNGO = {"alpha0": 1.0, "alpha": 1.5, "beta0": 1.0, "beta": 1.5}
ENGINES = ("tesseract", "ocrad")


def measure() -> Iterator[Row]:
    yield from recovery("truth, built-in font", 20)
    yield from recovery("font, no truth", 10)
    if missing := [font for font in OTHER_FONTS if not is_installed(font)]:
        yield Row(f"unknown font: needs {', '.join(missing)}", None)
    else:
        yield from recovery("unknown font", 10)
    yield from two_sample()
    yield from target()
    yield from books()


def is_installed(font: str) -> bool:
    try:
        return bool(find_font(font))
    except EvalkitError:
        return False


def hidden(trial: int) -> dict[str, float]:
    rng = np.random.default_rng(SEED + trial)
    ranges = {"blur": (0.6, 2.4), "thrs": (0.2, 0.65), "sens": (0, 0.12), "size": (8, 12)}
    defects = {name: float(rng.uniform(*ends)) for name, ends in ranges.items()}
    return defects | {"jitt": float(rng.uniform(0, 0.3)) * (trial % 2)}


def recovery(case: str, trials: int) -> Iterator[Row]:
    """From 40 lines, with blur, thrs, sens, jitt and size all hidden."""
    found, truths, fits = [], [], 0
    for trial in range(1000, 1000 + trials):
        defects = hidden(trial)
        font = OTHER_FONTS[trial % len(OTHER_FONTS)] if case == "unknown font" else "DejaVu Serif"
        with tempfile.TemporaryDirectory() as folder:
            synth(out=folder, fonts=font, count=40, set=defects, seed=SEED + trial, workers=1)
            Path(folder, "manifest.csv").unlink()
            if case != "truth, built-in font":
                for truth in Path(folder).glob("*.txt"):
                    truth.unlink()
            result = calibrate(folder, fonts=[font] if case == "font, no truth" else [])
        found.append(result.parameters)
        fits += result.estimates.fits
        truths.append(defects | {EDGE: float(edge_displacement(defects["blur"], defects["thrs"]))})
    yield from _recovered(case, found, truths)
    yield Row(f"{case}: said to fit", fits, f"of {trials}")


def two_sample() -> Iterator[Row]:
    for name, model, varied in (
        ("Baird", BAIRD, {"blur": [0.8, 0.9, 1.1, 1.2]}),
        ("Kanungo", KANUNGO, {"alpha": [1.0, 1.2, 1.8, 2.0]}),
    ):
        given = {"models": {name: model}, "reference": model, "symbol": "e", "seed": SEED}
        rate = validate(**given, trials=400).power.rejected[0]
        yield Row(f"{name}: false rejections in 400 trials", 100 * rate, "%", target="7% or less")
        for row in validate(**given, vary=varied, trials=25).power.itertuples():
            yield Row(f"{name}: power at {row.parameter}={row.level}", 100 * row.rejected, "%")
    rival = validate(models={"": KANUNGO}, reference=BAIRD, symbol="e", trials=25, seed=SEED)
    yield Row("Kanungo's model rejected for Baird's glyphs", 100 * rival.power.rejected[0], "%")


def target() -> Iterator[Row]:
    sheet, found, truths = draw_target(1200).pixels, [], []
    for trial in range(10):
        defects = {name: hidden(trial)[name] for name in ("blur", "thrs", "sens")}
        scan = degrade(sheet, dpi=1200, resn=300, skew=37.0 * trial % 180, seed=trial, **defects)
        found.append(read_target(scan).parameters)
        truths.append(defects | {EDGE: float(edge_displacement(defects["blur"], defects["thrs"]))})
    yield from _recovered("target", found, truths)


def books() -> Iterator[Row]:
    """Each book calibrated without its font; line-end hyphens are folded."""
    root = data("real", "old-books")
    if root is None or not all(map(shutil.which, ENGINES)):
        yield Row("old-books needs Tesseract, Ocrad and EVALKIT_TEST_DATA", None)
        return
    pages = sorted((root / "binarized_300dpi" / "minimum" / "tiff").iterdir())
    for book in sorted({page.name[0] for page in pages}):
        with tempfile.TemporaryDirectory() as name:
            scans, out = Path(name, "scans"), Path(name, "out")
            scans.mkdir()
            for page in (page for page in pages if page.name[0] == book):
                shutil.copy(page, scans)
                shutil.copy(root / "groundtruth" / f"{page.stem}.txt", scans)
            found = calibrate(scans, set={"resn": 300}, out=out).estimates
            yield Row(f"book {book}: misfit in {found.font}, {found.defects}", found.misfit, "χ²")
            alike = read_toml(out / "study.toml")["datasets"][0]
            alike["text"] = str(out / alike["text"])
            for kind, dataset in (("real", {"images": str(scans)}), ("look-alike", alike)):
                study = {"datasets": [dataset], "fold": ["hyphenation"]}
                table = run(study, ENGINES, out=out / kind).export()
                for engine, rows in table.groupby("engine"):
                    accuracy = 1 - rows.character_errors.sum() / rows.characters.sum()
                    yield Row(f"book {book}, {kind}: {engine}", 100 * accuracy, "%")


def _recovered(case: str, found: list[dict], truths: list[dict[str, float]]) -> Iterator[Row]:
    for name in truths[0]:
        estimate, low, high = np.transpose([each[name][:3] for each in found])
        true = np.array([each[name] for each in truths])
        covered = int(np.sum((low <= true) & (true <= high)))
        yield Row(f"{case}, {name}: covered", covered, f"of {len(true)}", target="9 in 10")
        yield Row(f"{case}, {name}: worst error", float(np.abs(estimate - true).max()), "")
        yield Row(f"{case}, {name}: median half-width", float(np.median(high - low) / 2), "")
