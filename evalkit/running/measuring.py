"""Measures the images of a run, independently of any engine."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import chain

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.quality.bleed_through import Side
from evalkit.quality.leaves import Page
from evalkit.quality.measures import mean_measures, measure
from evalkit.quality.parallel import in_parallel
from evalkit.quality.sequence import page_order, pair_leaves
from evalkit.records import Raster, Sample, Typeset

_SYNTHESIS = threading.Lock()
"""Fonts are shared, and users' defects need not be safe in threads."""


def measure_samples(
    samples: Iterable[Sample],
    *,
    workers: int | None = None,
    progress: bool = False,
    leaves: bool = False,
) -> dict[str, dict[str, float]]:
    """The measures of each sample, by its id. An unreadable image gives no entry.

    With `leaves` the samples are consecutive pages, and those of one leaf get Rabeux's measures.
    """
    pictured = [sample for sample in samples if sample.image is not None]
    if leaves:
        pictured.sort(key=lambda sample: page_order(sample.id))
        return _with_bleed_through(pictured, workers, progress)
    measured = in_parallel(_measured, pictured, workers, progress)
    return {sample.id: found for sample, found in zip(pictured, measured, strict=True) if found}


def _rasters(sample: Sample) -> list[Raster]:
    try:
        with _SYNTHESIS if sample.defects or isinstance(sample.image, Typeset) else nullcontext():
            return render(sample)
    except EvalkitError:
        return []


def _measured(sample: Sample) -> dict[str, float]:
    return mean_measures([measure(raster) for raster in _rasters(sample)])


def _with_bleed_through(
    samples: list[Sample], workers: int | None, progress: bool
) -> dict[str, dict[str, float]]:
    def pages(sample: Sample) -> list[Page]:
        return [Page.of(raster, sample.id) for raster in _rasters(sample)]

    parts = defaultdict(list)
    in_order = chain.from_iterable(in_parallel(pages, samples, workers, progress))
    for page, _, side in pair_leaves(in_order, workers):
        found = side.measures if isinstance(side, Side) else {"mi_background": 0.0}
        parts[page.name].append(page.measures | {k: v for k, v in found.items() if v is not None})
    return {sample: mean_measures(found) for sample, found in parts.items()}
