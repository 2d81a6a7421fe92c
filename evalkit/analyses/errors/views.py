"""What the errors are: ISRI's tables, and how many errors are convention or layout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from evalkit.analyses.errors.tally import BY_CAUSE, CHARACTERS, WORDS
from evalkit.errors import EvalkitError, unknown
from evalkit.measures.error_kinds import UNMATCHED
from evalkit.results.differences import counted, marked
from evalkit.results.run import Run, view
from evalkit.results.totals import distribution, totals
from evalkit.scoring.causes import CAUSES
from evalkit.scoring.tables import TABLES, Tables
from evalkit.scoring.tallies import CharacterTallies, WordTallies
from evalkit.support.lazy import Mapped, lazy

if TYPE_CHECKING:
    import pandas as pd

ERROR_TABLES = (*TABLES, "causes", "kinds", "order_free")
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


class _RunTables(Tables):
    """From the stored tallies. Only zoning goes back to the texts."""

    def __init__(self, run: Run, engine: str) -> None:
        super().__init__(Mapped(partial(run.scored, engine), run.compared), run.rules)  # type: ignore[arg-type]
        self._run, self._engine = run, engine

    @lazy
    def of_characters(self) -> CharacterTallies:
        return CharacterTallies().absorbing(b[self._engine] for b in self._run.tallied(CHARACTERS))

    @lazy
    def of_words(self) -> WordTallies:
        return WordTallies().absorbing(b[self._engine] for b in self._run.tallied(WORDS))


@view
def _tables(run: Run, engine: str) -> Tables:
    return _RunTables(run, run.label(engine))


@view
def _causes(run: Run) -> dict[str, dict[str, int]]:
    """The errors that each cause explains. A fold that adds more than it removes explains none."""
    batches = list(run.tallied(BY_CAUSE))
    return {
        label: {cause: max(sum(b[label].get(cause, 0) for b in batches), 0) for cause in CAUSES}
        for label in run.labels
    }


@view
def error_rows(
    run: Run, table: str, engine: str, groups: Mapping[str, str] | None = None
) -> list[dict[str, Any]]:
    """One engine's table."""
    check_tables([table], groups)
    if table == "distribution":
        return distribution(run, engine)
    if table in TABLES:
        return _tables(run, engine).rows(table, groups)
    counts = totals(run)[engine].counts if run.compared else defaultdict(int)
    if table == "kinds":
        return _kinds(counts)
    if table == "causes":
        total = counts["character_errors"]
        return [
            {"cause": cause, "errors": count, "share": count / total if total else None}
            for cause, count in _causes(run)[engine].items()
        ]
    characters, wrong = counts["characters"], counts["order_free_errors"]
    accuracy = 1 - wrong / characters if characters else None
    return [{"characters": characters, "errors": wrong, "accuracy": accuracy}]


def _kinds(counts: Mapping[str, float]) -> list[dict[str, Any]]:
    """The errors add up. Invented text in place of omitted text shares its errors with it."""
    total, in_order = counts["character_errors"], counts["order_free_errors"]
    sizes = {kind: counts[f"{kind}_characters"] for kind in UNMATCHED}
    each = (in_order - counts["misread_errors"]) / (sum(sizes.values()) or 1)
    runs = {kind: int(round(size * each, 6)) for kind, size in sizes.items()}
    found = {"misread": in_order - sum(runs.values()), **runs, "moved": total - in_order, "chat": 0}
    sizes["chat"] = counts["chat_characters"]
    return [
        {
            "kind": kind,
            "errors": n,
            "share": n / total if total else None,
            "characters": sizes.get(kind, n),
        }
        for kind, n in found.items()
    ]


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

    check_tables([report], isri=True)
    tables = _tables(run, engine)
    if report == "zoning":
        return zoning_report(tables.zoning)
    return character_report(tables) if report == "characters" else word_report(tables)


def confused_samples(
    run: Run, engine: str, confusions: Iterable[tuple[str, str]], most: int
) -> dict[tuple[str, str], list[str]]:
    """The first samples in which each (truth, output) confusion occurs."""
    found: dict[tuple[str, str], list[str]] = {confusion: [] for confusion in confusions}
    wanted = set(found)
    for sample in takewhile(lambda _: wanted, run.compared):
        runs = marked(run, engine, sample) or ()
        for confusion in wanted & {counted(r) for r in runs if not isinstance(r, str)}:
            found[confusion].append(sample)
            if len(found[confusion]) == most:
                wanted.remove(confusion)
    return found


def summarise(run: Run) -> dict[str, Any]:
    labels = run.labels if run.compared else []
    rows = [{"engine": e, **row} for e in labels for row in error_rows(run, "causes", e)]
    kinds = [{"engine": e, **row} for e in labels for row in error_rows(run, "kinds", e)]
    return {"causes": rows, "error_kinds": kinds} if rows else {}
