"""Whether an engine keeps the promises that evalkit relies on. It runs as it would in a study."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from evalkit.engines.spec import EngineSpec
from evalkit.errors import EvalkitError
from evalkit.formats.images import write_image
from evalkit.records import READ, Box, ImageFile, Outcome, Raster, Sample, Unit
from evalkit.running.runner import Runner, RunOptions
from evalkit.scoring.score import score
from evalkit.store import Store
from evalkit.synthesis.typeset import typeset

_LINE = "The quick brown fox jumps over 13 lazy dogs"
_PAGE = f"{_LINE}\nand then it rests in the shade of an old oak\nuntil the sun has left the hill"
_WITH_TEXT = ("a line", "a page", "a word")
_WORST_CER = 0.5
"""Of clean print. A weak engine does far better; one fed the wrong pixels does far worse."""


class Check(NamedTuple):
    name: str
    result: Literal["pass", "fail", "note"]
    detail: str = ""


class _Case(NamedTuple):
    raster: Raster
    unit: Unit
    truth: str | None = None


def check_conformance(spec: EngineSpec, timeout: float) -> list[Check]:
    if spec.is_embedded:
        raise EvalkitError(f"engine '{spec.label}' reads no pixels, so there is nothing to check")
    cases = _cases()
    options = RunOptions(workers=1, timeout=timeout, cache=False)
    with (
        tempfile.TemporaryDirectory() as folder,
        Store.in_memory() as store,
        Runner([spec], store, options) as runner,
    ):
        outcomes: dict[str, Outcome] = {}
        samples = []
        # One at a time, so that the line is read first and last by the same worker.
        for number, (name, case) in enumerate(cases.items()):
            write_image(path := Path(folder, f"{number}.png"), case.raster)
            samples.append(Sample(name, None, ImageFile(str(path)), name, case.unit))
            [outcomes[name]] = runner.ask(spec.label, samples[-1:])
        batches = list(_in_batches(runner, spec.label, samples, outcomes))
        version = store.engines()[0].version
    checks = [_judge(name, case, outcomes[name]) for name, case in cases.items()]
    return [*checks, *_whole_run(cases, outcomes, version), *batches]


def _cases() -> dict[str, _Case]:
    line = typeset(_LINE, font="DejaVu Sans")
    grey = line.pixels
    blue_ink = np.dstack([grey, grey, np.maximum(grey, 120)])
    return {
        "a line": _Case(line, "line", _LINE),
        "a page": _Case(typeset(_PAGE, font="DejaVu Sans", unit="page"), "page", _PAGE),
        "a word": _Case(typeset("harbour", font="DejaVu Sans", unit="word"), "word"),
        "a character": _Case(typeset("R", font="DejaVu Sans", unit="char"), "char"),
        "colour": _Case(Raster(blue_ink, line.dpi), "line", _LINE),
        "no resolution": _Case(Raster(grey), "line", _LINE),
        "a blank page": _Case(Raster(np.full((300, 400), 255, np.uint8), 300), "page", ""),
        "a single pixel": _Case(Raster(np.zeros((1, 1), np.uint8), 300), "char"),
        "a long thin page": _Case(Raster(np.full((30, 5000), 255, np.uint8), 300), "page"),
        "the line again": _Case(line, "line", _LINE),
    }


def _judge(name: str, case: _Case, outcome: Outcome) -> Check:
    text = " ".join(outcome.recognition.text.split())
    if outcome.status not in READ:
        excused = outcome.status == "error" and min(case.raster.pixels.shape[:2]) == 1
        return Check(name, "note" if excused else "fail", f"{outcome.status}: {outcome.message}")
    if case.truth == "" and text:
        return Check(name, "note", f"it reads '{text[:60]}' where there is nothing")
    if case.truth and (score(case.truth, text).cer or 0) > _WORST_CER:
        return Check(name, "fail", f"it reads '{text[:60]}' for '{_LINE}'")
    return Check(name, "pass")


def _in_batches(
    runner: Runner, label: str, samples: list[Sample], alone: dict[str, Outcome]
) -> Iterator[Check]:
    """Only this shows an engine that gives the right number of answers in the wrong order."""
    if (runner.identities[label].batch or 1) == 1:
        return
    said = len(runner.for_the_report())
    together = runner.ask(label, [sample for sample in samples if alone[sample.id].status in READ])
    texts = {o.sample: (alone[o.sample].recognition.text, o.recognition.text) for o in together}
    # Padding may change a letter or two, or what a model makes of an image without text.
    differing = [name for name, (single, batched) in texts.items() if single != batched]
    wrong = [
        name
        for name in differing
        if name in _WITH_TEXT and (score(*texts[name]).cer or 0) > _WORST_CER
    ]
    if remarks := runner.for_the_report()[said:]:
        yield Check("batches", "fail", remarks[0])
    elif wrong:
        yield Check(
            "batches", "fail", f"it reads {wrong[0]} otherwise in a batch: is the order kept?"
        )
    elif differing:
        yield Check("batches", "note", f"it reads {differing[0]} otherwise in a batch than alone")
    else:
        yield Check("batches", "pass")


def _whole_run(
    cases: dict[str, _Case], outcomes: dict[str, Outcome], version: str
) -> Iterator[Check]:
    first, last = (outcomes[name].recognition for name in ("a line", "the line again"))
    if first.text == last.text:
        yield Check("repeatable", "pass")
    else:
        yield Check(
            "repeatable", "fail", "one image gave two texts: is it random, or does it learn?"
        )
    astray = [
        f"{word.box} in {name}"
        for name in ("a line", "a page")
        for word in outcomes[name].recognition.words
        if word.box and not _inside(word.box, cases[name].raster)
    ]
    if astray:
        yield Check("boxes", "fail", f"{astray[0]} is not left, top, right, bottom in the image")
    else:
        given = any(word.box for word in first.words)
        yield Check("boxes", "pass") if given else Check("boxes", "note", "it gives none")
    if first.confidence_level:
        yield Check("confidences", "pass", f"for each {first.confidence_level}")
    else:
        yield Check("confidences", "note", "it gives none, so its reject curve is one point")
    if version:
        yield Check("version", "pass", version)
    else:
        yield Check("version", "note", "it has none, so its output is never cached")


def _inside(box: Box, raster: Raster) -> bool:
    height, width = raster.pixels.shape[:2]
    return 0 <= box[0] <= box[2] <= width and 0 <= box[1] <= box[3] <= height
