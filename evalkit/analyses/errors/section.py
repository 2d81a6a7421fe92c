"""What kinds of error each engine makes."""

from collections.abc import Callable
from itertools import islice, zip_longest
from typing import Any

from evalkit.analyses.errors.views import confused_samples, error_rows
from evalkit.findings.base import LARGE_SHARE
from evalkit.report.blocks import Cell, Examples, Section, Table
from evalkit.report.cells import ABSENT, count_cell, percent, percent_cell
from evalkit.results.run import Run
from evalkit.results.totals import totals
from evalkit.scoring.causes import CAUSES
from evalkit.support.wording import plural

_CONFUSIONS = 10
_EXAMPLES = 200
_LONGEST_CONFUSION = 4


def section(results: Run) -> Section | None:
    counts = [total.counts for total in totals(results).values()] if results.compared else []
    if not any(each["character_errors"] for each in counts):
        chatted = any(each["chat_characters"] for each in counts)
        return Section("Kinds of error", [_kinds(results)], question="errors") if chatted else None
    tables = [
        _kinds(results),
        _side_by_side(
            results,
            "causes",
            "Convention, layout or misreading?",
            "The share of errors that vanish when one kind of difference is ignored. The kinds "
            "overlap; what none explains is misreading.",
            name=lambda cause: CAUSES[cause].capitalize(),
            cell=_cause,
            folded=False,
        ),
        _confusions(results),
        _side_by_side(
            results,
            "classes",
            "Accuracy by class of character",
            "The share of each class read right.",
        ),
        _side_by_side(
            results,
            "word_kinds",
            "Accuracy by kind of word",
            "Search depends on distinct non-stopwords: one right occurrence on a page finds it.",
            name=str.capitalize,
        ),
        _side_by_side(
            results,
            "phrases",
            "Phrase accuracy",
            "The share of runs of so many words that were all read right.",
            name=lambda length: plural(length, "word"),
        ),
        _side_by_side(
            results,
            "order_free",
            "Order-free accuracy",
            "Character accuracy once lines and parts of lines are put in the truth's order.",
            name=lambda characters: plural(characters, "character"),
        ),
        _operations(results),
    ]
    return Section("Kinds of error", [table for table in tables if table.rows], question="errors")


def _kinds(results: Run) -> Table:
    return _side_by_side(
        results,
        "kinds",
        "Misread, invented, omitted or repeated?",
        "Each kind's share of the errors. Invented and omitted text is whole runs of words that "
        "the other text has nowhere. Garbled text is misread, and moved text is only out of order. "
        "Chat is what a model said around its answer: it is no error.",
        name=str.capitalize,
        cell=_kind,
        folded=False,
    )


def _kind(row: dict[str, Any]) -> Cell:
    if row["kind"] == "chat":
        return Cell(plural(row["characters"], "character"), row["characters"])
    return Cell(percent(row["share"]), row["share"], plural(row["errors"], "error"))


def _accuracy(row: dict[str, Any]) -> Cell:
    missed = f"{row['missed']:,} of {row['count']:,} missed" if "missed" in row else ""
    return Cell(percent(row["accuracy"]), row["accuracy"], missed)


def _cause(row: dict[str, Any]) -> Cell:
    return percent_cell(
        row["share"], 0, "warning" if (row["share"] or 0) >= LARGE_SHARE else "plain"
    )


def _side_by_side(
    results: Run,
    table: str,
    title: str,
    reading: str,
    *,
    name: Callable[[Any], str] = str,
    cell: Callable[[dict[str, Any]], Cell] = _accuracy,
    folded: bool = True,
) -> Table:
    """One of the error tables, with a column for each engine."""
    columns = [
        {next(iter(row.values())): cell(row) for row in error_rows(results, table, label)}
        for label in results.labels
    ]
    rows: list[list[Cell | str]] = [
        [name(key), *(column.get(key, ABSENT) for column in columns)] for key in columns[0]
    ]
    return Table(title, ["", *results.labels], rows, reading, folded)


def _confusions(results: Run) -> Table:
    columns = []
    for label in results.labels:
        rows = islice(filter(_is_short, error_rows(results, "confusions", label)), _CONFUSIONS)
        costliest = {(row["truth"], row["output"]): row for row in rows}
        samples = confused_samples(results, label, costliest, _EXAMPLES)
        column = []
        for confusion, row in costliest.items():
            examples = Examples(label, samples[confusion], confusion)
            text = "-".join(f"{{{side}}}" for side in confusion).replace("\n", "↵")
            column.append(Cell(text, aside=plural(row["errors"], "error"), examples=examples))
        columns.append(column)
    ranks = [Cell(str(rank + 1)) for rank in range(max(map(len, columns)))]
    ranked = list(zip_longest(ranks, *columns, fillvalue=Cell("")))
    reading = "{truth}-{output}, of up to four characters. Choose one to see its examples."
    return Table("Costliest confusions", ["", *results.labels], ranked, reading)


def _is_short(confusion: dict[str, Any]) -> bool:
    """A lost line is one long run of errors too, but says nothing of which letters are confused."""
    return max(len(confusion["truth"]), len(confusion["output"])) <= _LONGEST_CONFUSION


def _operations(results: Run) -> Table:
    kinds = ("insertions", "substitutions", "deletions")
    marked = results.rules.has_marks
    rows = []
    for label in results.labels:
        total = error_rows(results, "operations", label)[-1]
        rows.append([Cell(label, engine=label), *(count_cell(total[kind]) for kind in kinds)])
        if marked:
            [marks] = error_rows(results, "marks", label)
            rows[-1] += (
                percent_cell(marks[k]) for k in ("characters_marked", "accuracy_after_correction")
            )
    header = ["Engine", *map(str.capitalize, kinds)]
    header += ["Characters marked", "Accuracy after correction"] if marked else []
    reading = "Named by the correction, as ISRI does: a dropped character needs an insertion."
    return Table("Errors by operation", header, rows, reading, folded=True)
