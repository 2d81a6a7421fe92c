"""Triage of a run's pages under a quality contract."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.census.views import Pages, design, pages_of
from evalkit.analyses.prediction.features import image_features
from evalkit.analyses.prediction.saved_model import PageFeatures
from evalkit.analyses.prediction.stats import FEWEST_PAGES, FOLDS, Kind, ranges, unlike
from evalkit.analyses.prediction.views import Fit, TooFewPagesError, fit_run, page_symptoms
from evalkit.analyses.triage.stats import choose_threshold
from evalkit.errors import EvalkitError
from evalkit.records import EngineInfo, Estimate
from evalkit.results.run import Run
from evalkit.stats.arrays import Flags, Floats
from evalkit.stats.sampling import pages_needed


@dataclass(frozen=True)
class Triage:
    """One engine's triage. Every rate is of pages that had no part in their own threshold."""

    engine: str
    share: float
    error: float
    threshold: float | None
    """A page is passed if its predicted error is under this. None if no triage is possible."""
    obstacle: str
    """Why none is possible."""
    pages: int
    pages_needed: int
    triage_rate: Estimate
    over_before: Estimate
    """The share of all pages that is over the error, with none checked."""
    over_after: Estimate
    """The share of all pages that is passed though over the error: what the contract limits."""
    over_among_passed: Estimate
    remainder_cer: Estimate
    remainder_wer: Estimate


class Triager:
    """Fits the model of page error once, and only if it is needed."""

    def __init__(
        self,
        run: Run,
        measure: Callable[[], PageFeatures] | None = None,
        peers: Sequence[EngineInfo] = (),
    ) -> None:
        """`peers` are the engines that read the whole collection, so that they can be compared."""
        self.run, self._peers = run, peers
        self._measure = measure or (lambda: run.notes.features)
        self._measures: PageFeatures | None = None
        self._fit: Fit | None = None

    def fit(self) -> Fit | None:
        if self._measures is None:
            self._measures = self._measure() if len(self.run.compared) >= FEWEST_PAGES else {}
            try:
                # The model goes on to triage other pages of the same books, so pages are held out.
                self._fit = fit_run(self.run, self._measures, "source", among=self._peers)
            except TooFewPagesError:
                self._fit = None
        return self._fit

    def triage(
        self, engine: str, share: float, error: float, kind: Kind = "full"
    ) -> tuple[Triage, Flags]:
        """The triage, and which of `pages_of(run, engine)` it passes."""
        pages = pages_of(self.run, engine)
        if pages.rows.empty:
            raise EvalkitError("no page of these results has truth: run a transcribed sample")
        sampling, bad = pages.sampling, pages.over(error)
        needed = max(pages_needed(sampling, share), FEWEST_PAGES)
        obstacle, choice = self._obstacle(len(bad), needed), None
        if not obstacle and (predicted := self._predicted(engine, pages, kind)) is not None:
            choice = choose_threshold(predicted, bad, sampling, share)
        if not obstacle and not choice:
            obstacle = f"there are under {FEWEST_PAGES} pages with an image and text to fit a model"
        passed = choice.passed & self._alike(pages) if choice else np.zeros_like(bad)
        nothing = Estimate(0.0, 0.0, 0.0)
        found = Triage(
            engine,
            share,
            error,
            threshold=choice.threshold if choice else None,
            obstacle=obstacle,
            pages=len(bad),
            pages_needed=needed,
            triage_rate=sampling.share(passed) if choice else nothing,
            over_before=sampling.share(bad),
            over_after=sampling.share(bad & passed) if choice else nothing,
            over_among_passed=sampling.share(bad, passed),
            remainder_cer=pages.rate(self.run.rates["cer"], ~passed),
            remainder_wer=pages.rate(self.run.rates["wer"], ~passed),
        )
        return found, passed

    def lists(self, found: Triage) -> Flags:
        """Which of the sample's own pages are to be checked, as in the list for a collection."""
        pages = pages_of(self.run, found.engine)
        if found.threshold is None:
            return np.ones(len(pages.rows), bool)
        predicted = self._predicted(found.engine, pages, "full", held_out=False)
        unread = (pages.rows["status"] != "ok").to_numpy()
        listed: Flags = ~(predicted < found.threshold) | unread | pages.over(found.error)
        return listed

    def _obstacle(self, pages: int, needed: int) -> str:
        drawn = design(self.run)
        if drawn and not drawn.whole:
            return "some parts of the collection have no transcribed page"
        if pages < needed:
            beyond = ", more than the collection has" if drawn and needed >= drawn.size else ""
            return (
                f"the sample of {pages:,} has too few pages to support the contract. It takes at "
                f"least {needed:,}{beyond}"
            )
        return ""

    def _alike(self, pages: Pages) -> Flags:
        """Whether each page is like the other folds, as a new page must be to be passed."""
        images = [
            image_features((self._measures or {}).get(page, {})) for page in pages.rows["sample"]
        ]
        folds = np.random.default_rng(0).permutation(len(images)) % FOLDS
        limits = [ranges(list(compress(images, folds != fold))) for fold in range(FOLDS)]
        return np.array(
            [not unlike(page, limits[n]) for page, n in zip(images, folds, strict=True)]
        )

    def _predicted(self, engine: str, pages: Pages, kind: Kind, held_out: bool = True) -> Any:
        """Each page's error by a model that never saw it (or else the final one); barred is inf."""
        fit, measures = self.fit(), self._measures or {}
        models = fit.model.engines.get(engine) if fit else None
        if not fit or not models or kind not in models.models:
            return None
        ids = pages.rows["sample"].tolist()
        symptoms = None
        if kind == "full":
            symptoms = page_symptoms(self.run, engine, measures, set(ids), models.peers)
        table = models.predict(ids, measures, symptoms)
        held = fit.held_out[(fit.held_out["engine"] == engine) & (fit.held_out["model"] == kind)]
        # A page that is not among the held-out ones, such as a blank one, was never fitted to.
        unseen = table["sample"].map(held.set_index("sample")["predicted"])
        if held_out:
            table["predicted"] = unseen.fillna(table["predicted"])
        # The image model is for pages that have not been read, so it cannot know of failures.
        failed = pages.rows["failed"].to_numpy(bool) & (kind == "full")
        return np.where((barred(table) != "") | failed, np.inf, table["predicted"])


def share_checked(held_out: Flags, weights: Floats, known: float | None) -> Floats:
    """For each page of a sample, the share that is checked of the other pages that it stands for.

    `held_out` estimates it. If the overall share is `known`, the estimate is scaled to match.
    """
    checked: Floats = held_out.astype(float)
    if known is None or not weights.any():
        return checked
    estimated = float(np.average(checked, weights=weights))
    if known < estimated:
        return checked * (known / estimated)
    return 1 - (1 - checked) * ((1 - known) / (1 - estimated) if estimated < 1 else 0)


def barred(predictions: pd.DataFrame) -> "pd.Series[str]":
    """Why no threshold may pass each page; empty if one may."""
    reasons = ("unlike the sample: " + predictions["unlike_in"]).where(predictions["unlike"], "")
    hopeless = predictions["model"].map({"full": "no usable text", "image": "predicted error"})
    reasons = reasons.mask(predictions["predicted"] >= 1, hopeless)
    return reasons.mask(predictions["predicted"].isna(), "unreadable image")
