"""What the errors are: ISRI's tables, and how many errors are convention or layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from evalkit.errors import EvalkitError, unknown
from evalkit.results.run import Run, view
from evalkit.scoring.causes import error_causes
from evalkit.scoring.tables import TABLES, Tables, sum_tables

if TYPE_CHECKING:
    import pandas as pd

ERROR_TABLES = (*TABLES, "causes", "order_free")


@view
def tables(run: Run, engine: str) -> Tables:
    return sum_tables(scored.score for scored in run.scored(engine))


@view
def cause_counts(run: Run, engine: str) -> tuple[int, dict[str, int]]:
    """The character errors, and how many vanish with each fold and when order is ignored."""
    scores = tables(run, engine).scores
    return sum(score.character_errors for score in scores), error_causes(scores)


def error_rows(
    run: Run, table: str, engine: str, groups: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    if table not in ERROR_TABLES:
        raise unknown("table", table, ERROR_TABLES)
    if table == "groups" and not groups:
        raise EvalkitError("the table 'groups' needs groups: --characters NAME=CHARACTERS")
    if table == "causes":
        total, causes = cause_counts(run, engine)
        return [
            {"cause": cause, "errors": count, "share": count / total if total else None}
            for cause, count in causes.items()
        ]
    if table == "order_free":
        scores = tables(run, engine).scores
        characters = sum(score.characters for score in scores)
        wrong = sum(score.order_free_errors for score in scores)
        accuracy = 1 - wrong / characters if characters else None
        return [{"characters": characters, "errors": wrong, "accuracy": accuracy}]
    return tables(run, engine).rows(table, groups)


def errors(
    run: Run, table: str = "confusions", groups: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """One of `ERROR_TABLES` for every engine. For "groups", `groups` names sets of characters."""
    import pandas as pd

    return pd.DataFrame(
        {"engine": label, **row}
        for label in run.labels
        for row in error_rows(run, table, label, groups)
    )


def isri_report(run: Run, engine: str, report: str = "characters") -> str:
    """ISRI's report on "characters", "words" or "zoning", in the layout of its tools."""
    from evalkit.scoring.isri_layout import character_report, word_report, zoning_report

    layouts: dict[str, Callable[[Tables], str]] = {
        "characters": character_report,
        "words": word_report,
        "zoning": lambda summed: zoning_report(summed.zoning),
    }
    if report not in layouts:
        raise unknown("ISRI report", report, layouts)
    return layouts[report](sum_tables(scored.score for scored in run.each_scored(engine)))


def confused_samples(run: Run, engine: str) -> dict[tuple[str, str], dict[str, None]]:
    """The samples, in order, in which each (truth, output) confusion occurs."""
    samples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for sample, _, score in run.scored(engine):
        for truth, output in score.differences() if score.character_errors else ():
            if truth != output:
                samples[truth, output][sample.id] = None
    return samples


def summarise(run: Run) -> dict[str, Any]:
    return {"causes": errors(run, "causes")} if run.compared else {}
