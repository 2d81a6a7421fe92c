"""What `calibrate --out` writes: a study of look-alike samples, its run, and a page."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from evalkit.calibration.estimate import Estimates
from evalkit.calibration.matching import drawable
from evalkit.calibration.space import typical
from evalkit.engines.spec import EngineLike, parse_engines
from evalkit.errors import EvalkitError
from evalkit.jobs.run import run
from evalkit.jobs.scans import Scans
from evalkit.records import Unit
from evalkit.report.blocks import Section
from evalkit.report.page import write_page
from evalkit.report.sections import calibration, competency
from evalkit.results.results import Results
from evalkit.study.map import TEXTS
from evalkit.synthesis.fonts import is_font_file
from evalkit.synthesis.texts import cut, paragraphs, read_paragraphs
from evalkit.synthesis.typeset import typeset

_SHOWN = 5
_FEWEST_CHARACTERS = 1500  # of truth, for look-alikes to be made of it


def check_ready(out: Path, engines: Sequence[EngineLike]) -> None:
    """Find mistakes before the estimate rather than after it."""
    parse_engines(engines)
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise EvalkitError(f"{out} exists and is not an empty folder: name another, or remove it")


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
        yield calibration.on_the_map(competency.section(results)) if results else None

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
        (out / text).write_text("\n\n".join(usable) + "\n", encoding="utf-8")
    unit: Unit = "page" if scans.unit == "page" else "line"
    pieces = len(cut(usable if text != "prose" else read_paragraphs(text), unit, found.font))

    defects = found.defects
    second, most = ("thrs", 0.9) if "thrs" in defects else ("sens", 0.5)
    mark = {name: round(typical(name, defects[name]), 4) for name in ("blur", second)}
    least = min(0.1, mark[second]) if second == "thrs" else 0.0
    axes = {
        "blur": [min(0.25, mark["blur"]), min(10, round(max(3.5, 1.5 * mark["blur"]), 1))],
        second: [least, max(most, mark[second])],
    }
    rest = {name: value for name, value in defects.items() if name not in axes}
    count = min(pieces, 4 if unit == "page" else 100)
    tables: list[tuple[str, dict[str, Any]]] = [
        ("# Samples that look like the calibrated scans.", {"name": "look-alikes", "seed": seed}),
        (
            "[[datasets]]",
            {"name": "look-alikes", "text": text, "fonts": [font], "unit": unit, "count": count}
            | {"set": defects},
        ),
        (
            "# Clean lines, for the map to degrade.\n[[datasets]]",
            {"name": "lines", "text": text, "fonts": [font], "count": TEXTS, "read": False},
        ),
        ("[map]", {"dataset": "lines", "axes": axes, "set": rest, "mark": mark, **plan}),
    ]
    path = out / "study.toml"
    written = ("\n".join([head, *_entries(table), ""]) for head, table in tables)
    path.write_text("\n".join(written), encoding="utf-8")
    return path


def _entries(table: Mapping[str, Any]) -> Iterator[str]:
    """TOML spells strings, numbers and their lists as JSON does."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield f"{key} = {{ {', '.join(_entries(value))} }}"
        else:
            yield f"{key} = {json.dumps(value, ensure_ascii=False)}"
