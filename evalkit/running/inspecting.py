"""Measures the images of a run, independently of any engine."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.quality.bleed_through import Side
from evalkit.quality.features import mean_features, measure
from evalkit.quality.leaves import MeasuredPage
from evalkit.quality.sequence import page_order, pair_leaves
from evalkit.records import Raster, Sample, Typeset
from evalkit.support.parallel import in_parallel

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


def rasters_of(sample: Sample) -> Iterator[Raster]:
    """One at a time, up to any that cannot be read."""
    shared = _SYNTHESIS if sample.defects or isinstance(sample.image, Typeset) else nullcontext()
    with suppress(EvalkitError):
        with shared:
            rasters = render(sample)
        for number in range(len(rasters)):
            with shared:
                raster = rasters[number]
            yield raster


def _measured(sample: Sample) -> dict[str, float]:
    return mean_features([measure(raster) for raster in rasters_of(sample)])


def _with_bleed_through(
    samples: list[Sample], workers: int | None, progress: bool
) -> dict[str, dict[str, float]]:
    pages = ((raster, sample.id) for sample in samples for raster in rasters_of(sample))

    parts = defaultdict(list)
    in_order = in_parallel(lambda page: MeasuredPage.of(*page), pages, workers, progress)
    for page, _, side in pair_leaves(in_order, workers):
        found = side.measures if isinstance(side, Side) else {"mi_background": 0.0}
        parts[page.name].append(page.measures | {k: v for k, v in found.items() if v is not None})
    return {sample: mean_features(found) for sample, found in parts.items()}
