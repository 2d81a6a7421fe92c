"""Measures the images of a run, independently of any engine."""

import sys
import threading
from collections.abc import Iterable
from contextlib import nullcontext

import click

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.quality.measures import mean_measures, measure
from evalkit.quality.parallel import in_parallel
from evalkit.records import Sample, Typeset

_SYNTHESIS = threading.Lock()
"""Fonts are shared, and users' defects need not be safe in threads."""


def measure_samples(
    samples: Iterable[Sample], *, workers: int | None = None, progress: bool = False
) -> dict[str, dict[str, float]]:
    """The measures of each sample, by its id. An unreadable image gives no entry."""
    pictured = [sample for sample in samples if sample.image is not None]
    with click.progressbar(
        in_parallel(_measured, pictured, workers),
        len(pictured),
        "Measuring",
        hidden=not (progress and sys.stderr.isatty()),
        file=sys.stderr,
    ) as measured:
        return {s.id: found for s, found in zip(pictured, measured, strict=True) if found}


def _measured(sample: Sample) -> dict[str, float]:
    try:
        with _SYNTHESIS if sample.defects or isinstance(sample.image, Typeset) else nullcontext():
            rasters = render(sample)
    except EvalkitError:
        return {}
    return mean_measures([measure(raster) for raster in rasters])
