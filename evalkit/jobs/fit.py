"""Fit models of page error to a run on pages with truth."""

from collections.abc import Iterable
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.jobs.paths import as_run
from evalkit.results.prediction import Fit, fit_run
from evalkit.results.run import Run
from evalkit.results.saved_model import Measures, load_model


def fit(
    results: Run | str | Path,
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
        _check_free(Path(out))
    measures = measures_of(run, run.compared, leaves=leaves, workers=workers, progress=progress)
    fitted = fit_run(run, measures, by, leaves=leaves)
    if out:
        from evalkit.report.charts import styled
        from evalkit.report.files import write_whole
        from evalkit.report.page import write_page
        from evalkit.report.sections.prediction import fit_section

        write_whole(Path(out), fitted.model.to_json())
        with styled():
            sections = [fit_section(fitted, run.labels)]
        write_page(page_of(out), "Predicting page error", sections, run.labels)
    return fitted


def page_of(model: str | Path) -> Path:
    return Path(model).with_suffix(".html")


def measures_of(
    run: Run,
    samples: Iterable[str],
    *,
    leaves: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Measures:
    """The run's own measures, and fresh ones for those of `samples` that it did not measure."""
    from evalkit.running.measuring import measure_samples

    kept = {} if leaves else run.note("measures") or {}
    # A page's back may have no truth, and must be measured all the same.
    wanted = [run.samples[s] for s in (run.samples if leaves else samples) if s not in kept]
    measures = kept | measure_samples(wanted, workers=workers, progress=progress, leaves=leaves)
    if wanted and not measures:
        raise EvalkitError(
            "none of the run's images can be read: they have moved, or it scored stored output. "
            "Run it on the images with --measure"
        )
    return measures


def _check_free(out: Path) -> None:
    """Only an earlier model and its page may be replaced."""
    if out.suffix.lower() != ".json":
        raise EvalkitError(f"{out}: end the model's name in .json")
    for path in (out, page_of(out)):
        if path.exists():
            try:
                load_model(out)
            except EvalkitError:
                raise EvalkitError(f"{path} is in the way: give --out another name") from None
