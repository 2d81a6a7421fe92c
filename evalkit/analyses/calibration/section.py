"""The page that `calibrate` writes: the estimates, and look-alikes beside the real scans."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalkit.analyses.calibration.estimate import Estimates
from evalkit.analyses.calibration.intervals import EDGE, Quantity
from evalkit.analyses.calibration.space import edge_displacement
from evalkit.analyses.calibration.verdicts import ON_THE_MAP, name_of
from evalkit.analyses.degradation.naming import defect_axis, span
from evalkit.records import Pixels
from evalkit.report.blocks import (
    Block,
    Cell,
    Chart,
    Code,
    Fold,
    Gallery,
    Paragraph,
    Picture,
    Section,
    Table,
)
from evalkit.report.cells import number_cell
from evalkit.report.charts import COLOURS, GREY, new_chart
from evalkit.support.wording import capitalised, listing
from evalkit.synthesis.plain import Plain, plain, plain_level, plain_setting

_SHOWN = 7  # heights of a strip: a few words, large enough to see single pixels
_EDGE = Plain(name_of(EDGE), "px", "How far blur and ink threshold together move each edge outward")
_LOOK_ALIKES = "Look-alikes are typeset text with the same defects as the scans."


def section(found: Estimates, remarks: Sequence[str]) -> Section:
    """The first of `remarks` says whether the model fits."""
    blocks: list[Block] = [
        *(Paragraph(remark) for remark in remarks[1:] if remark != ON_THE_MAP),
        Table(
            "The scanner's defects",
            ("Defect", "Estimate", "What it is"),
            [_row(*each) for each in found.parameters.items()],
            "The small figures are 95% intervals.",
        ),
        *([_region(found)] if found.region else []),
        Table(
            "How the scans differ from their look-alikes",
            ("Feature", "Difference (standard errors)"),
            [[name, number_cell(difference, 2)] for name, difference in found.ranked_differences],
            "Positive where the scans have more. Up to about 3 either way could be chance.",
            folded=found.fits,
        ),
    ]
    settled = [
        plain_setting(name, each.value)
        for name, each in found.parameters.items()
        if each.status == "estimated" and name != EDGE
    ]
    nearest = ""
    if settled:
        nearest = f"The scans look most like print that is scanned with {listing(settled)}. "
    advice = "Look-alikes can stand in for these scans in a first test of engines."
    if not found.fits:
        advice = "Do not let look-alikes stand in for these scans."
    answer = [Paragraph(advice), Paragraph(f"{_LOOK_ALIKES} {nearest}{remarks[0]}")]
    return Section("Your scans", blocks, answer, question="samples")


def _row(name: str, found: Quantity) -> list[Cell | str]:
    value, low, high = found.value, found.low, found.high
    if name == EDGE:
        said, text, within = _EDGE, f"{value:.2f} px", f"{low:.2f} to {high:.2f} px"
    else:
        said, text, within = plain(name), plain_level(name, value), span(name, low, high)
    cell = Cell(text, value * said.scale, "as given")
    if found.status != "set":
        cell = replace(cell, aside=within, bounds=(low * said.scale, high * said.scale))
    if found.status == "undetermined":
        cell = replace(cell, text="undetermined", tone="warning")
    label = f"{said.name} ({said.unit})" if said.unit else said.name
    return [capitalised(label), cell, said.phrase]


def look_alikes(pairs: Sequence[tuple[Pixels, Pixels]], study: str) -> Section:
    pictures = [Picture(_stacked(*pair), "Scan above, look-alike below") for pair in pairs]
    advice = (
        "Engines often read look-alikes better than real pages, which also have worn type, stains,"
        " pictures and a layout."
    )
    return Section(
        "Look-alikes",
        [
            Gallery("Beside the real scans", pictures, "Both are shown at one scale."),
            Code("To have an engine read them", "evalkit run study.toml --engine tesseract"),
            Fold("The study that makes them", [Code("study.toml", study)]),
        ],
        [Paragraph("Check on some real pages before you rely on them."), Paragraph(advice)],
        question="samples",
        leads=False,
    )


def on_the_map(competency: Section | None) -> Section | None:
    """The map's section, whose single reads only the run's report holds."""
    if competency is None:
        return None
    more = Paragraph("The full report, with every read, is results/index.html.")
    doubts = [f"The star on the map marks your scans. {ON_THE_MAP}", *competency.doubts]
    return replace(competency, blocks=[*competency.blocks, more], doubts=doubts)


def _stacked(real: Pixels, alike: Pixels) -> Pixels:
    width = min(real.shape[1], alike.shape[1], _SHOWN * alike.shape[0])
    return np.vstack([real[:, :width], np.full((1, width), 160, np.uint8), alike[:, :width]])


def _region(found: Estimates) -> Chart:
    blur, thrs = np.transpose(found.region)
    figure, axes = new_chart("", "")
    defect_axis(axes.xaxis, "blur")
    defect_axis(axes.yaxis, "thrs")
    grid = np.meshgrid(
        np.linspace(max(blur.min() - np.ptp(blur), 0.05), blur.max() + np.ptp(blur)),
        np.linspace(max(thrs.min() - np.ptp(thrs), 0.01), min(thrs.max() + np.ptp(thrs), 0.99)),
    )
    edge = found.parameters[EDGE]
    levels = edge.value + (edge.high - edge.low) * np.arange(-2, 3)
    lines = axes.contour(*grid, edge_displacement(*grid), levels, colors=GREY, linewidths=0.7)
    axes.clabel(lines, fmt="%.2f px", fontsize=8)
    axes.grid(False)
    axes.fill(blur, thrs, color=COLOURS[0], alpha=0.3)
    axes.plot(*(found.parameters[name].value for name in ("blur", "thrs")), "o", c=COLOURS[0])
    return Chart(
        "The blur and ink threshold that fit",
        figure,
        "The dot is the estimate, in its 95% region. Pairs along a thin line thicken strokes by the"
        " same amount, and so look nearly alike.",
    )
