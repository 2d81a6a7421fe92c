"""The page that `calibrate` writes: the estimates, and look-alikes beside the real scans."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalkit.analyses.calibration.estimate import Estimates
from evalkit.analyses.calibration.intervals import EDGE
from evalkit.analyses.calibration.space import edge_displacement
from evalkit.analyses.calibration.verdicts import HEADER, parameter_rows
from evalkit.records import Pixels
from evalkit.report.blocks import (
    Block,
    Chart,
    Code,
    Gallery,
    Paragraph,
    Picture,
    Section,
    Table,
)
from evalkit.report.cells import number_cell
from evalkit.report.charts import COLOURS, GREY, new_chart

_SHOWN = 7  # heights of a strip: a few words, large enough to see single pixels


def section(found: Estimates, remarks: Sequence[str]) -> Section:
    """The first of `remarks` says whether the model fits."""
    differences = sorted(found.differences.items(), key=lambda item: -abs(item[1]))
    blocks: list[Block] = [
        Table(
            "Baird's parameters",
            HEADER,
            parameter_rows(found.parameters),
            "The edge displacement, −blur × Φ⁻¹(thrs), is how far edges move outward.",
        ),
        *([_region(found)] if found.region else []),
        Table(
            "How the scans differ from their look-alikes",
            ("Feature", "Standard errors"),
            [[name, number_cell(difference, 2)] for name, difference in differences],
            "Positive where the scans have more. Beyond about 3 the model misses the feature.",
            folded=found.fits,
        ),
    ]
    verdict = Paragraph(remarks[0], "plain" if found.fits else "warning")
    return Section("Estimates", blocks, [verdict, *map(Paragraph, remarks[1:])])


def look_alikes(pairs: Sequence[tuple[Pixels, Pixels]], study: str) -> Section:
    pictures = [Picture(_stacked(*pair), "Scan above, look-alike below") for pair in pairs]
    return Section(
        "Look-alikes",
        [
            Gallery("Beside the real scans", pictures, "Both are shown at one scale."),
            Paragraph(
                "Engines often read look-alikes better than real pages, which also have worn type,"
                " stains, pictures and a layout. To read them, give study.toml to evalkit run."
            ),
            Code("study.toml", study),
        ],
    )


def on_the_map(competency: Section | None) -> Section | None:
    """The map's section, whose single reads only the run's report holds."""
    if competency is None:
        return None
    more = Paragraph("The full report, with every read, is results/index.html.")
    return replace(competency, blocks=[*competency.blocks, more])


def _stacked(real: Pixels, alike: Pixels) -> Pixels:
    width = min(real.shape[1], alike.shape[1], _SHOWN * alike.shape[0])
    return np.vstack([real[:, :width], np.full((1, width), 160, np.uint8), alike[:, :width]])


def _region(found: Estimates) -> Chart:
    blur, thrs = np.transpose(found.region)
    figure, axes = new_chart("blur (px)", "thrs (intensity)")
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
        "Joint 95% region of blur and threshold",
        figure,
        f"Grey lines join pairs of one edge displacement; here it is"
        f" {edge.value:.2f} px. Pairs along a line look nearly alike.",
    )
