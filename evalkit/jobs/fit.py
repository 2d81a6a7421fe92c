"""Fit models of page error to a run on pages with truth."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from evalkit.analyses.prediction.saved_model import PageFeatures
from evalkit.analyses.prediction.views import Fit, fit_run
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.results.run import Run
from evalkit.support.output import claim_files, write_whole

_TITLE = "Predicting page error"


def fit(
    results: Stored,
    *,
    by: str | None = None,
    leaves: bool = False,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Fit:
    """Fit each engine's page error, and judge the fit with each value of `by` held out in turn.

    `by` is `book` if the samples have three or more, and otherwise `source`. With `leaves` the
    samples are consecutive pages, and Rabeux's measures join the others. The model is saved as
    `out`, with a page of its plots beside it.
    """
    run = as_run(results)
    if out:
        if Path(out).suffix.lower() != ".json":
            raise EvalkitError(f"{out}: end the model's name in .json")
        claim_files(out, mark=b'"format": "evalkit prediction')
        claim_files(page_of(out), mark=f"<title>{_TITLE}<".encode())
    measures = features_of(run, run.compared, leaves=leaves, workers=workers, progress=progress)
    fitted = fit_run(run, measures, by, leaves=leaves)
    if out:
        from evalkit.analyses.prediction.section import fit_section
        from evalkit.report.charts import styled
        from evalkit.report.page import write_page

        write_whole(Path(out), fitted.model.to_json())
        with styled():
            sections = [fit_section(fitted, run)]
        write_page(page_of(out), _TITLE, sections, run.labels)
    return fitted


def page_of(model: str | Path) -> Path:
    return Path(model).with_suffix(".html")


def features_of(
    run: Run,
    samples: Iterable[str],
    *,
    leaves: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> PageFeatures:
    """The run's own measures, and fresh ones for those of `samples` that it did not measure."""
    from evalkit.running.inspecting import measure_samples

    kept = {} if leaves else run.notes.features
    # A page's back may have no truth, and must be measured all the same.
    wanted = [run.samples[s] for s in (run.samples if leaves else samples) if s not in kept]
    measures = kept | measure_samples(wanted, workers=workers, progress=progress, leaves=leaves)
    if wanted and not measures:
        raise EvalkitError(
            "none of the run's images can be read: they have moved, or it scored stored output. "
            "Run it on the images with --measure"
        )
    return measures
