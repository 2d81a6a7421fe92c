"""What the errors are: ISRI's tables, and how many errors are convention or layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from evalkit.errors import EvalkitError, unknown
from evalkit.results.run import Run, view
from evalkit.scoring.causes import error_causes
from evalkit.scoring.tables import TABLES, Tables, sum_tables

if TYPE_CHECKING:
    import pandas as pd

ERROR_TABLES = (*TABLES, "causes", "order_free")
ISRI_REPORTS = ("characters", "words", "zoning")


def check_tables(
    names: Iterable[str], groups: Mapping[str, str] | None = None, *, isri: bool = False
) -> None:
    """Refuse a name that is no table, or with `isri` no report in ISRI's layout."""
    kind, known = ("ISRI report", ISRI_REPORTS) if isri else ("table", ERROR_TABLES)
    for name in names:
        if name not in known:
            raise unknown(kind, name, known)
        if name == "groups" and not groups:
            raise EvalkitError("the table 'groups' needs groups: --characters NAME=CHARACTERS")


@view
def _tables(run: Run, engine: str, whole: bool) -> Tables:
    if whole and not run.detail_remark:
        return _tables(run, engine, False)
    return sum_tables(s.score for s in (run.each_scored(engine) if whole else run.scored(engine)))


@view
def error_rows(
    run: Run,
    table: str,
    engine: str,
    groups: Mapping[str, str] | None = None,
    *,
    whole: bool = False,
) -> list[dict[str, Any]]:
    """One engine's table, of the samples that `Run.scored` gives or else of the whole run."""
    check_tables([table], groups)
    tables = _tables(run, engine, whole)
    if table == "causes":
        total = sum(score.character_errors for score in tables.scores)
        return [
            {"cause": cause, "errors": count, "share": count / total if total else None}
            for cause, count in error_causes(tables.scores).items()
        ]
    if table == "order_free":
        characters = sum(score.characters for score in tables.scores)
        wrong = sum(score.order_free_errors for score in tables.scores)
        accuracy = 1 - wrong / characters if characters else None
        return [{"characters": characters, "errors": wrong, "accuracy": accuracy}]
    return tables.rows(table, groups)


def errors(
    run: Run, table: str = "confusions", groups: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """One of `ERROR_TABLES` for every engine. For "groups", `groups` names sets of characters."""
    import pandas as pd

    return pd.DataFrame(
        {"engine": label, **row}
        for label in run.labels
        for row in error_rows(run, table, label, groups, whole=True)
    )


def isri_report(run: Run, engine: str, report: str = "characters") -> str:
    """ISRI's report on "characters", "words" or "zoning", in the layout of its tools."""
    from evalkit.scoring.isri_layout import character_report, word_report, zoning_report

    check_tables([report], isri=True)
    tables = _tables(run, engine, True)
    if report == "zoning":
        return zoning_report(tables.zoning)
    return character_report(tables) if report == "characters" else word_report(tables)


def confused_samples(run: Run, engine: str) -> dict[tuple[str, str], dict[str, None]]:
    """The samples, in order, in which each (truth, output) confusion occurs."""
    samples: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for sample, _, score in run.scored(engine):
        for truth, output in score.differences() if score.character_errors else ():
            if truth != output:
                samples[truth, output][sample.id] = None
    return samples


def summarise(run: Run) -> dict[str, Any]:
    labels = run.labels if run.compared else []
    causes = [{"engine": e, **row} for e in labels for row in error_rows(run, "causes", e)]
    return {"causes": causes} if causes else {}
