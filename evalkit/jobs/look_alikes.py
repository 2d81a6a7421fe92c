"""What `calibrate --out` writes: a study of look-alike samples, its run, and a page."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from evalkit.analyses.calibration import section as calibration
from evalkit.analyses.calibration.estimate import Estimates
from evalkit.analyses.calibration.matching import drawable
from evalkit.analyses.calibration.scans import Scans
from evalkit.analyses.calibration.space import typical
from evalkit.analyses.maps import section as competency
from evalkit.analyses.results import Results
from evalkit.engines.lists import expand_engines
from evalkit.engines.spec import EngineLike
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import as_run
from evalkit.jobs.run import run
from evalkit.records import Unit
from evalkit.report.blocks import Section
from evalkit.report.page import write_page
from evalkit.study.map import TEXTS
from evalkit.support.output import claim_folder, write_whole
from evalkit.synthesis.fonts import is_font_file
from evalkit.synthesis.parameters import BUILT_IN
from evalkit.synthesis.texts import cut, paragraphs, read_paragraphs
from evalkit.synthesis.typeset import typeset

_SHOWN = 5
_FEWEST_CHARACTERS = 1500  # of truth, for look-alikes to be made of it
_AXES, _BEYOND = {"blur": (0.25, 3.5), "thrs": (0.1, 0.9), "sens": (0.0, 0.5)}, 1.5
_PAGES, _LINES = 4, 100
_HEADING = (
    "# Samples that look like the calibrated scans, and clean lines for the map to degrade.\n"
)


def check_ready(out: Path, engines: Sequence[EngineLike]) -> None:
    """Find mistakes before the estimate rather than after it."""
    expand_engines(engines)
    if claim_folder(out):
        raise EvalkitError(f"{out} holds earlier output: name another folder, or remove it")


def publish(
    out: Path,
    found: Estimates,
    scans: Scans,
    remarks: Sequence[str],
    engines: Sequence[EngineLike],
    plan: Mapping[str, float],
    seed: int,
    running: Mapping[str, Any],
) -> Results | None:
    """Write index.html and study.toml; with engines, run the study into results/."""
    out.mkdir(parents=True, exist_ok=True)
    study = write_study(out, found, scans, plan, seed)
    prose = cut(read_paragraphs("prose"), "line", found.font)
    pairs = []
    for number, strip in enumerate(scans.strips[:: -(-len(scans.strips) // _SHOWN)]):
        text = strip.text if strip.text and drawable(strip.text, found.font) else prose[number]
        alike = typeset(text, font=found.font, defects=found.defects, seed=number)
        pairs.append((strip.pixels, alike.pixels))

    def sections(results: Results | None) -> Iterator[Section | None]:
        yield calibration.section(found, remarks)
        yield calibration.look_alikes(pairs, study.read_text(encoding="utf-8"))
        yield calibration.on_the_map(competency.section(as_run(results))) if results else None

    try:
        results = None
        if engines:
            results = run(study, engines, out=out / "results", **running)
    finally:  # An engine's failure need not cost the estimate.
        labels = results.labels if results else ()
        write_page(out / "index.html", "Calibration", sections(results), labels)
    return results


def write_study(
    out: Path, found: Estimates, scans: Scans, plan: Mapping[str, float], seed: int
) -> Path:
    """The study and the files that it names, so that the folder can be moved."""
    font = found.font
    if is_font_file(font):
        font = Path(shutil.copy(font, out)).name
    truth = "\n\n".join(sample.truth or "" for sample in scans.samples)
    usable = [each for each in paragraphs(truth) if drawable(each, found.font)]
    text = "prose"
    if sum(map(len, usable)) >= _FEWEST_CHARACTERS:
        text = "truth.txt"
        write_whole(out / text, "\n\n".join(usable) + "\n")
    unit: Unit = "page" if scans.unit == "page" else "line"
    pieces = len(cut(usable if text != "prose" else read_paragraphs(text), unit, found.font))

    defects = found.defects
    second = "thrs" if "thrs" in defects else "sens"
    mark = {name: round(typical(name, defects[name]), 4) for name in ("blur", second)}
    (sharpest, blurriest), (least, most) = _AXES["blur"], _AXES[second]
    blurriest = min(BUILT_IN["blur"].high, round(max(blurriest, _BEYOND * mark["blur"]), 1))
    axes = {
        "blur": [min(sharpest, mark["blur"]), blurriest],
        second: [min(least, mark[second]), max(most, mark[second])],
    }
    rest = {name: value for name, value in defects.items() if name not in axes}
    count = min(pieces, _PAGES if unit == "page" else _LINES)
    alike = {"text": text, "fonts": [font]}
    study = {
        "name": "look-alikes",
        "seed": seed,
        "datasets": [
            {"name": "look-alikes", **alike, "unit": unit, "count": count, "set": defects},
            {"name": "lines", **alike, "count": TEXTS, "read": False},
        ],
        "map": {"dataset": "lines", "axes": axes, "set": rest, "mark": mark, **plan},
    }
    write_whole(out / "study.toml", _HEADING + tomli_w.dumps(study))
    return out / "study.toml"
