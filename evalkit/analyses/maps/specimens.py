"""Pictures of the same letters at points of a map, which lead to the reads near them."""

from collections.abc import Mapping

import numpy as np

from evalkit.analyses.degradation.specimens import MOST_PICTURES, specimen
from evalkit.analyses.maps.fitted import Map
from evalkit.report.blocks import Examples, Picture
from evalkit.results.run import Run
from evalkit.synthesis.parameters import parameters
from evalkit.synthesis.plain import plain_level

_NEAR, _MOST_READS = 0.2, 8  # a share of an axis, and a count


def picture(
    run: Run, found: Map, axis: str, level: float, engine: str | None = None
) -> list[Picture]:
    """At that level of one axis, with the others at their mildest."""
    point = found.mildest | {axis: level}
    near = _nearest(found, point, engine)
    examples = Examples(engine, near) if near else None
    sample = run.samples[found.reads["sample"].iloc[0]]
    if axis in sample.defects:
        return specimen(run, sample, point, plain_level(axis, level), examples)
    # Files that came with their defects can show no level but their own.
    if not near:
        return []
    like = run.samples[next(iter(_nearest(found, found.mildest, None)), near[0])]
    own = min((run.samples[name] for name in near), key=lambda each: each.source != like.source)
    caption = plain_level(axis, own.metadata[axis])
    return specimen(run, own, {}, caption, examples, like if own.source == like.source else own)


def strip(run: Run, found: Map, axis: str, count: int = MOST_PICTURES) -> list[Picture]:
    """From one end of the axis to the other."""
    levels = np.linspace(*found.space.ranges[axis], count)
    if axis in parameters() and parameters()[axis].whole:
        levels = np.unique(levels.round())
    return [shown for level in levels.tolist() for shown in picture(run, found, axis, level)]


def _nearest(found: Map, point: Mapping[str, float], engine: str | None) -> list[str]:
    reads = found.reads[found.reads["engine"] == engine] if engine else found.reads
    apart = found.space.in_cube(reads[list(point)]) - found.space.in_cube(list(point.values()))
    distance = np.abs(apart).max(1)
    order = distance.argsort(kind="stable")[: np.count_nonzero(distance <= _NEAR)]
    return list(dict.fromkeys(reads["sample"].iloc[order]))[:_MOST_READS]
