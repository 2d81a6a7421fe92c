"""Choose which pages of a collection to check."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from evalkit.analyses.census.views import best_engine, design, pages_of
from evalkit.analyses.triage.views import Triage, Triager, barred
from evalkit.corpus.files import is_pdf
from evalkit.corpus.pictures import pictures_in
from evalkit.errors import EvalkitError
from evalkit.formats.tabular import save_csv
from evalkit.jobs.fit import features_of
from evalkit.jobs.paths import Stored, as_run, run_or_images
from evalkit.jobs.predict import predict
from evalkit.records import MAP_SERIES, READ, EngineInfo
from evalkit.results.run import Run
from evalkit.study.decisions import fraction, inner_fraction
from evalkit.support.output import claim_files
from evalkit.support.wording import listing

_LISTED = ["sample", "predicted", "low", "high", "reason"]
_NO_TRIAGE = "no triage is possible"


@dataclass(frozen=True)
class Triaged(Triage):
    collection: pd.DataFrame | None
    """Every page of the collection, the worst first, with `check` and its `reason`."""
    remarks: list[str]

    @property
    def to_check(self) -> pd.DataFrame:
        if self.collection is None:
            raise EvalkitError("no collection was triaged: give one with `collection`")
        return self.collection.loc[self.collection["check"], _LISTED]


def triager_for(
    run: Run, workers: int | None, progress: bool, peers: Sequence[EngineInfo] = ()
) -> Triager:
    """One that measures the run's images if it must. Stored output has none."""
    pictured = any(sample.is_read for sample in run.samples.values())
    return Triager(
        run,
        lambda: (
            features_of(run, run.compared, workers=workers, progress=progress) if pictured else {}
        ),
        peers,
    )


def collection_of(run: Run, collection: Stored | None) -> Run | Path | None:
    """The one named or, if the run read pages without truth, the run itself."""
    if collection is not None:
        return run_or_images(collection)
    return run if any(sample.truth is None for sample in run.samples.values()) else None


def triage(
    results: Stored,
    *,
    share: float | str | None = None,
    error: float | str | None = None,
    engine: str | None = None,
    collection: Stored | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Triaged:
    """Triage under the contract "under `share` of pages over `error`", from a sample with truth.

    `collection` is a run on all the pages, or a folder of images for the weaker model that needs no
    engine. By default it is the run itself, if that read pages without truth. `out` is the CSV of
    pages to check. The contract defaults to that of the study's [costs], the engine to the best.
    """
    run = as_run(results)
    if costs := run.study.costs:
        share, error = (
            costs.share if share is None else share,
            costs.error if error is None else error,
        )
    if share is None or error is None:
        raise EvalkitError("state the contract, such as --share 1% --error 2%")
    share, error = inner_fraction(share, "share"), fraction(error, "error")
    if error == 1:
        raise EvalkitError("error should be under 1, such as 0.01 or '1%'")
    pages = collection_of(run, collection)
    if out and pages is None:
        raise EvalkitError("--out lists a collection's pages to check: name it with --collection")
    claim_files(out)
    engine = run.label(engine) if engine else best_engine(run)
    if isinstance(pages, Run):
        pages.label(engine)
        if not pages.finished:
            raise EvalkitError("the run on the collection is unfinished: resume it first")
    peers = pages.engines if isinstance(pages, Run) else () if pages else run.engines
    triager = triager_for(run, workers, progress, peers)
    found, _ = triager.triage(engine, share, error, "image" if isinstance(pages, Path) else "full")
    drawn, table = design(run), None
    remarks = run.remarks + (drawn.remarks() if drawn else [])
    fit = None if found.obstacle or pages is not None else triager.fit()
    if fit and engine in fit.model.engines and (used := fit.model.engines[engine].peers):
        remarks.append(
            f"These figures use disagreement with {listing([peer.label for peer in used])}: they "
            "hold for a collection that those engines read too."
        )
    if pages is not None:
        table = apply_triage(found, triager, pages, workers, progress)
        remarks += pictures_in(pages)[1] if isinstance(pages, Path) else []
        if drawn and len(table) != drawn.size:
            remarks.append(
                f"The sample was drawn from {drawn.size:,} pages, but {len(table):,} were triaged. "
                "The contract is shown only for that collection: read it all, --without-truth."
            )
    triaged = Triaged(**vars(found), collection=table, remarks=remarks)
    if out:
        save_csv(Path(out), _LISTED, triaged.to_check.itertuples(index=False))
    return triaged


def apply_triage(
    found: Triage,
    triager: Triager,
    collection: Run | Path,
    workers: int | None,
    progress: bool,
) -> pd.DataFrame:
    fit = triager.fit()
    if not fit or found.engine not in fit.model.engines:
        unranked = pd.DataFrame({"sample": page_names(collection)}).reindex(columns=_LISTED)
        return unranked.assign(reason=_NO_TRIAGE, check=True)
    table = predict(fit, collection, workers=workers, progress=progress)
    table = table[table["engine"] == found.engine].set_index("sample")
    passed = table["predicted"] < (found.threshold or 0)
    why = _NO_TRIAGE if found.obstacle else "predicted error"
    reasons = barred(table)
    table["reason"] = reasons.mask((reasons == "") & ~passed, why)
    pages = pages_of(triager.run, found.engine)
    known_bad = table.index.isin(pages.rows["sample"][pages.over(found.error)])
    table.loc[known_bad & (table["reason"] == ""), "reason"] = "over the error against its truth"
    if isinstance(collection, Run):
        statuses = {read.sample: read.status for read in collection.counted[found.engine]}
        table = table.reindex(pd.Index(page_names(collection), name="sample"))
        status = table.index.map(lambda page: statuses.get(page, "missing"))
        table["reason"] = table["reason"].where(status == READ[0], "status: " + status)
    table = table.reset_index()[_LISTED].assign(check=lambda rows: rows["reason"] != "")
    order = np.lexsort([-table["predicted"].fillna(np.inf), ~table["check"]])
    return table.iloc[order].reset_index(drop=True)


def page_names(collection: Run | Path) -> list[str]:
    if isinstance(collection, Run):
        return [sample.id for sample in collection.samples.values() if sample.series != MAP_SERIES]
    pictured = collection.is_dir() or is_pdf(collection.name)
    if not pictured or not (names := list(pictures_in(collection)[0])):
        raise EvalkitError(
            f"{collection} is neither a results folder nor a folder of images or a readable PDF"
        )
    return names
