"""Price keying against each kind of OCR."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

import pandas as pd

from evalkit.analyses.census.views import design
from evalkit.analyses.cost.views import CostPlan, cost_plan
from evalkit.analyses.triage.views import Triage
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.jobs.triage import apply_triage, collection_of, page_names, triager_for
from evalkit.study.sources import read_study
from evalkit.study.study import validate_study
from evalkit.support.output import claim_files

PAGE, _TITLE = "cost.html", "Cost plan"


class UnitCosts(TypedDict, total=False):
    keying: float | None
    correction: float | None
    checking: float | None
    share: float | str | None
    error: float | str | None
    pages: int | None
    by: str | None
    engines: Mapping[str, Mapping[str, Any]] | None


def cost(
    results: Stored,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    collection: Stored | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
    **costs: Unpack[UnitCosts],
) -> CostPlan:
    """The cost of converting the collection by each method, and the cheapest for each stratum.

    `costs` are keys of [costs], such as `keying` and `engines`, and override those of the run's
    study or of `study`. `collection` is a run on all the pages, as for `triage`, whose list of
    pages to check is then what is priced. `out` is a page to write, with the plan and its charts.
    """
    run = as_run(results)
    whole = collection_of(run, collection)
    if isinstance(whole, Path):
        raise EvalkitError(f"{whole} is not a results folder: run on it first, --without-truth")
    claim_files(out, mark=f"<title>{_TITLE}<".encode())
    stated = (run.study if study is None else read_study(study, "costs")).costs
    table = stated.model_dump(exclude_unset=True) if stated else {}
    engines = table.get("engines", {})
    for label, keys in (costs.pop("engines", None) or {}).items():
        engines[label] = engines.get(label, {}) | dict(keys)
    table |= {key: value for key, value in costs.items() if value is not None}
    if not table.keys() >= {"keying", "correction"}:
        raise EvalkitError(
            "give the costs of keying and of correcting one word, as --keying and --correction or "
            "under [costs] in the study"
        )
    if whole and whole is not run and not design(run):
        table["pages"] = table.get("pages") or len(page_names(whole))
    checked = validate_study({"costs": table | {"engines": engines}}).costs
    assert checked
    triager = triager_for(run, workers, progress)

    def listing(found: Triage) -> pd.Series[bool] | None:
        if not whole or found.engine not in whole.labels:
            return None
        return apply_triage(found, triager, whole, workers, progress).set_index("sample")["check"]

    plan = cost_plan(run, checked, triager, listing)
    plan = replace(plan, remarks=run.remarks + plan.remarks)
    if out:
        from evalkit.analyses.cost.section import plan_section
        from evalkit.report.charts import styled
        from evalkit.report.findings import doubts
        from evalkit.report.page import write_page

        with styled():
            shown = plan_section(plan, run.labels)
        shown = replace(shown, doubts=[*shown.doubts, *doubts(run)])
        write_page(Path(out), _TITLE, [shown], run.labels)
    return plan
