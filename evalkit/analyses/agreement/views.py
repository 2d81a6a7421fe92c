"""Each engine's estimated error, and the pages where engines differ most."""

from __future__ import annotations

import math
import random
from itertools import combinations
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np

from evalkit.analyses.agreement.stats import Pair, estimate_errors, families, strangeness
from evalkit.records import MAP_SERIES, READ
from evalkit.results.disagreement import edits_between, texts_of
from evalkit.results.run import Run, view

if TYPE_CHECKING:
    import pandas as pd

_SAMPLED_CHARACTERS, _MOST_SAMPLED = 150_000, 5_000
_PROGRAMS = ("tesseract", "rapidocr", "ocrad", "gocr")
"""Two engines that share any other name, such as `cmd`, need have nothing in common."""


@view
def _some_texts(run: Run) -> list[list[str]]:
    """Of a fixed amount of text: in much more, engines would agree on any triple somewhere."""
    names = sorted(
        run.untranscribed or (s.id for s in run.samples.values() if s.series != MAP_SERIES)
    )
    pages, size = [], 0
    for name in random.Random(0).sample(names, min(len(names), _MOST_SAMPLED)):
        reads = {label: read for label in run.labels if (read := run.scored(label, name))}
        if len(reads) == len(run.labels):
            pages.append(list(texts_of(reads).values()))
            size += min((len(text) for text in pages[-1] if text), default=0)
            if size > _SAMPLED_CHARACTERS:
                break
    return pages


@view
def witnesses(run: Run) -> list[list[str]]:
    """The engines, in groups of those that are too alike to check each other."""
    distances: dict[Pair, float] = {}
    for a, b in combinations(range(len(run.labels)), 2):
        if both := [(texts[a], texts[b]) for texts in _some_texts(run) if texts[a] and texts[b]]:
            edits = sum(edits_between(*pair, run.rules) for pair in both)
            distances[a, b] = edits / sum(max(map(len, pair)) for pair in both)
    family = families(distances, [e.name if e.name in _PROGRAMS else None for e in run.engines])
    return [
        [label for label, own in zip(run.labels, family, strict=True) if own == each]
        for each in sorted(set(family))
    ]


def alike(run: Run, one: str, other: str) -> bool:
    return any(one in group and other in group for group in witnesses(run))


@view
def estimates(run: Run) -> dict[str, float | None]:
    """Each engine's CER on the samples without truth. It takes three unlike engines."""
    pages = [page for page in run.untranscribed.values() if page.size]
    if not pages or len(run.labels) == 1:
        return dict.fromkeys(run.labels)
    numbered = combinations(enumerate(run.labels), 2)
    pairs = [(a, b) for (a, one), (b, other) in numbered if not alike(run, one, other)]
    sizes, lengths, edits = (np.array(column, float) for column in zip(*pages, strict=True))
    errors = estimate_errors(sizes, lengths, edits, pairs, strangeness(_some_texts(run), pairs))
    found = zip(run.labels, errors.tolist(), strict=True)
    return {label: None if math.isnan(error) else error for label, error in found}


@view
def pair_distances(run: Run) -> dict[tuple[str, str], float]:
    """Edits between two engines' texts, as a share of the longer, where both gave some."""
    found = {}
    for n, (a, b) in enumerate(combinations(range(len(run.labels)), 2)):
        if both := [p for p in run.untranscribed.values() if p.lengths[a] and p.lengths[b]]:
            size = sum(max(page.lengths[a], page.lengths[b]) for page in both)
            found[run.labels[a], run.labels[b]] = sum(page.edits[n] for page in both) / size
    return found


def engine_rows(run: Run) -> list[dict[str, Any]]:
    """In the order of the engines, which a hint should not change."""
    rows = []
    for number, label in enumerate(run.labels if run.untranscribed else ()):
        reads = [read for read in run.counted[label] if read.sample in run.untranscribed]
        answered = [read for read in reads if read.status in READ]
        times = [read.seconds for read in reads if read.seconds is not None]
        rows.append(
            {
                "engine": label,
                "estimated_cer": estimates(run)[label],
                "samples": len(reads),
                "failed": len(reads) - len(answered),
                "empty": sum(not run.untranscribed[r.sample].lengths[number] for r in answered),
                "characters": sum(page.lengths[number] for page in run.untranscribed.values()),
                "seconds": fmean(times) if times and answered else None,
                "cached": sum(read.cached for read in reads),
            }
        )
    return rows


def page_rows(run: Run) -> list[dict[str, Any]]:
    """Those where engines differ most come first, and those that may be blank last."""
    pages = run.untranscribed.items() if len(run.labels) > 1 else ()
    return [
        {
            "sample": name,
            "disagreement": page.disagreement,
            "closest_pair": min(page.shares, default=0),
            "characters": round(page.size),
        }
        for name, page in sorted(pages, key=lambda p: (not p[1].size, -p[1].disagreement, p[0]))
    ]


def agreement(run: Run) -> pd.DataFrame:
    """Each engine's `estimated_cer` on the samples without truth: a hint, and never a verdict."""
    import pandas as pd

    rows = engine_rows(run)
    table = pd.DataFrame(rows, columns=None if rows else ["engine", "estimated_cer"])
    return table.astype({"estimated_cer": float})


def disagreement(run: Run) -> pd.DataFrame:
    """The samples without truth, those where engines differ most first."""
    import pandas as pd

    columns = ["sample", "disagreement", "closest_pair", "characters"]
    return pd.DataFrame(page_rows(run), columns=columns)


def summarise(run: Run) -> dict[str, Any]:
    if not run.untranscribed:
        return {}
    pairs = [
        {"engine": one, "against": other, "distance": apart, "alike": alike(run, one, other)}
        for (one, other), apart in pair_distances(run).items()
    ]
    return {"agreement": engine_rows(run), "agreement_pairs": pairs}
