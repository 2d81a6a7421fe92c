"""Estimating the defect parameters of a set of scans."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

from evalkit.analyses.calibration.estimate import Estimates, estimate
from evalkit.analyses.calibration.intervals import Quantity
from evalkit.analyses.calibration.scans import read_scans
from evalkit.analyses.calibration.verdicts import ON_THE_MAP, verdicts
from evalkit.corpus.memory import Images, on_disk
from evalkit.corpus.paged import PageChoice
from evalkit.errors import EvalkitError
from evalkit.jobs.settings import Calibrating
from evalkit.records import Unit, Value
from evalkit.synthesis.fonts import font_name, load_font
from evalkit.synthesis.layout import wrap
from evalkit.synthesis.parameters import BUILT_IN, check_complete, check_defects

if TYPE_CHECKING:
    from evalkit.analyses.results import Results
    from evalkit.engines.spec import EngineLike

_LINES = 60


@dataclass(frozen=True)
class Calibration:
    estimates: Estimates
    lines: int
    remarks: list[str]
    results: "Results | None" = None
    """The run of the look-alike study, if engines were named."""

    @property
    def parameters(self) -> dict[str, Quantity]:
        return self.estimates.parameters

    def to_json(self) -> dict[str, Any]:
        found = self.estimates
        return {
            "parameters": {name: each.to_json() for name, each in self.parameters.items()},
            "region": [{"blur": blur, "thrs": thrs} for blur, thrs in found.region],
            "fits": found.fits,
            "misfit": found.misfit,
            "differences": found.differences,
            "font": font_name(found.font),
            "evidence": found.evidence,
            "defects": found.defects,
            "lines": self.lines,
            "remarks": self.remarks,
            **({"margins": self.results.margins()} if self.results else {}),
        }


def calibrate(
    images: "str | Path | Images",
    *,
    truth: "str | Path | Iterable[str] | None" = None,
    fonts: str | Sequence[str] = (),
    set: Mapping[str, Value] = MappingProxyType({}),
    unit: Unit | None = None,
    pages: PageChoice | None = None,
    encoding: str = "utf-8",
    seed: int = 0,
    out: str | Path | None = None,
    engines: "Iterable[EngineLike]" = (),
    target: float = 0.95,
    budget: int = 300,
    **running: Unpack[Calibrating],
) -> Calibration:
    """Fit Baird's model to lines or pages. `set` is what you know; several `fonts` are candidates.

    `out` gets a page and a study of look-alikes. With `engines`, that study is run too, and maps
    where each reaches the `target` accuracy in `budget` reads.
    """
    known = check_defects(set)
    check_complete(known)
    fonts = [fonts] if isinstance(fonts, str) else [str(font) for font in fonts]
    for font in fonts:
        load_font(font)
    engines = [engines] if isinstance(engines, str) or callable(engines) else list(engines)
    if engines and not out:
        raise EvalkitError("running engines needs a folder for their results: give --out")
    if out:
        from evalkit.jobs.look_alikes import check_ready

        check_ready(Path(out), engines)

    with on_disk(images, truth) as path:
        folder = truth if isinstance(truth, str | Path) and isinstance(images, str | Path) else None
        scans = read_scans(
            path, truth=folder, unit=unit, pages=pages, encoding=encoding, lines=_LINES, seed=seed
        )
    if scans.unit == "char":
        raise EvalkitError(f"{path} holds single characters: use `evalkit validate --symbol`")
    truths = [sample.truth for sample in scans.samples if sample.truth]
    wording = [line for text in truths for line in wrap(re.sub(r"\s+", " ", text), 60)]
    resolution = {"resn": float(scans.dpi or BUILT_IN["resn"].neutral)}
    found = estimate(
        scans.strips,
        fonts=fonts,
        known=check_defects(resolution | known),
        wording=wording,
        seed=seed,
    )
    remarks = [*verdicts(found, len(fonts) == 1), *scans.remarks]
    if not scans.dpi and "resn" not in known:
        remarks.append(
            "The images give no resolution, so the type size is in points at 300 dpi. Set the"
            " resolution (resn) to change that."
        )
    elif "resn" not in known and not 5 <= found.parameters["size"].value <= 20:
        remarks.append(
            f"The type size is unusual: if the files' {scans.dpi:g} dpi is wrong, set the"
            " resolution (resn)."
        )
    if engines:
        remarks.append(ON_THE_MAP)
    calibration = Calibration(found, len(scans.strips), remarks)
    if not out:
        return calibration

    from evalkit.jobs.look_alikes import publish

    plan = {"target": target, "budget": budget}
    results = publish(Path(out), found, scans, remarks, engines, plan, seed, running)
    return replace(calibration, results=results)
