"""Price keying against each kind of OCR."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.jobs.check import read_study
from evalkit.jobs.paths import as_run, refuse_existing
from evalkit.jobs.triage import triager_for
from evalkit.results.cost import CostPlan, cost_plan
from evalkit.results.run import Run
from evalkit.study.study import validate_study

PAGE = "cost.html"


def cost(
    results: Run | str | Path,
    *,
    study: str | Path | Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
    **costs: Any,
) -> CostPlan:
    """The cost of converting the collection by each method, and the cheapest for each stratum.

    `costs` are keys of [costs], such as `keying` and `engines`, and override those of the run's
    study or of `study`. `out` is a page to write, with the break-even chart.
    """
    run = as_run(results)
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
    checked = validate_study({"costs": table | {"engines": engines}}).costs
    assert checked
    plan = cost_plan(run, checked, triager_for(run, workers, progress))
    plan = replace(plan, remarks=run.remarks + plan.remarks)
    if out:
        from evalkit.report.charts import styled
        from evalkit.report.page import write_page
        from evalkit.report.sections.cost import plan_section

        with styled():
            sections = [plan_section(plan, run.labels)]
        write_page(Path(out), "Cost plan", sections, run.labels)
    return plan
