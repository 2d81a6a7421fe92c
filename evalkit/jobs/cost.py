"""Price keying against each kind of OCR."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from evalkit.errors import EvalkitError
from evalkit.guard import check_keywords
from evalkit.jobs.check import read_study
from evalkit.jobs.paths import as_run, refuse_existing
from evalkit.jobs.triage import apply_triage, collection_of, page_names, triager_for
from evalkit.results.census import design
from evalkit.results.cost import CostPlan, cost_plan
from evalkit.results.run import Run
from evalkit.results.triage import Triage
from evalkit.study.decisions import Costs
from evalkit.study.study import validate_study

PAGE = "cost.html"


def cost(
    results: Run | str | Path,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    collection: Run | str | Path | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
    **costs: Any,
) -> CostPlan:
    """The cost of converting the collection by each method, and the cheapest for each stratum.

    `costs` are keys of [costs], such as `keying` and `engines`, and override those of the run's
    study or of `study`. `collection` is a run on all the pages, as for `triage`, whose list of
    pages to check is then what is priced. `out` is a page to write, with the break-even chart.
    """
    check_keywords(costs, (*Costs.model_fields, "study", "collection", "out", "workers"))
    run = as_run(results)
    whole = collection_of(run, collection)
    if isinstance(whole, Path):
        raise EvalkitError(f"{whole} is not a results folder: run on it first, --without-truth")
    own_page = run.folder and out and Path(out).resolve() == (run.folder / PAGE).resolve()
    refuse_existing(None if own_page else out)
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

    def listing(found: Triage) -> "pd.Series[bool] | None":
        if not whole or found.engine not in whole.labels:
            return None
        return apply_triage(found, triager, whole, workers, progress).set_index("sample")["check"]

    plan = cost_plan(run, checked, triager, listing)
    plan = replace(plan, remarks=run.remarks + plan.remarks)
    if out:
        from evalkit.report.charts import styled
        from evalkit.report.page import write_page
        from evalkit.report.sections.cost import plan_section

        with styled():
            sections = [plan_section(plan, run.labels)]
        write_page(Path(out), "Cost plan", sections, run.labels)
    return plan
