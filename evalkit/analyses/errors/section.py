"""What kinds of error each engine makes."""

from collections.abc import Callable
from typing import Any

from evalkit.analyses.errors import confusions
from evalkit.analyses.errors.advice import advice
from evalkit.analyses.errors.views import error_rows
from evalkit.findings.base import LARGE_SHARE
from evalkit.report.blocks import Block, Cell, Code, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, percent_cell
from evalkit.results.run import Run
from evalkit.results.totals import ranking, totals
from evalkit.scoring.causes import CAUSES
from evalkit.support.wording import capitalised, plural

_TITLE = "Kinds of error"
_WORD_KINDS = {
    "stopwords": "Common words, such as “the”",
    "non-stopwords": "Other words",
    "distinct non-stopwords": "Other words, each counted once",
}
_CLASSES = {
    "ASCII Spacing Characters": "Spaces",
    "ASCII Special Symbols": "Common punctuation and signs",
    "ASCII Digits": "Digits, 0 to 9",
    "ASCII Uppercase Letters": "Capitals, A to Z",
    "ASCII Lowercase Letters": "Small letters, a to z",
}
_OPERATIONS = {"insertions": "To add", "substitutions": "To replace", "deletions": "To remove"}


def section(run: Run) -> Section | None:
    counts = {label: totals(run)[label].counts for label in ranking(run)} if run.compared else {}
    if not (erring := [label for label, own in counts.items() if own["character_errors"]]):
        chatted = any(own["chat_characters"] for own in counts.values())
        return Section(_TITLE, [_kinds(run)], question="errors") if chatted else None
    said = advice(run, erring[0])
    blocks: list[Block] = [*confusions.tables(run, erring), _kinds(run), _causes(run)]
    if said.fold:
        folds = ",".join(run.rules.with_fold(said.fold).fold)
        title = f"To score again with {CAUSES[said.fold]} ignored, in this report's folder"
        blocks.append(Code(title, f"evalkit report . --fold {folds}"))
    blocks += (table for table in _details(run) if table.rows)
    answer = [Paragraph(said.action), Paragraph(said.figures)]
    return Section(_TITLE, blocks, answer, question="errors", leads=False, gist=said.gist)


def _kinds(run: Run) -> Table:
    kinds = {label: error_rows(run, "kinds", label) for label in ranking(run)}
    chatted = any(own[-1]["characters"] for own in kinds.values())
    rows = [
        [
            engine_cell(label),
            count_cell(sum(row["errors"] for row in own)),
            *(percent_cell(row["share"], 1) for row in own),
            *([count_cell(int(chat["characters"]))] if chatted else []),
        ]
        for label, (*own, chat) in kinds.items()
    ]
    names = [row["kind"].capitalize() for row in kinds[run.labels[0]][:-1]]
    header = ["Engine", "Character errors", *names]
    reading = (
        "Each kind's share of the errors. Invented text is whole runs of words that the truth has "
        "nowhere, and omitted text the reverse. Moved text is right, but out of order."
    )
    if chatted:
        header.append("Chat (characters)")
        reading += " Chat is what a model said around its answer: it is no error."
    return Table("Misread, invented, omitted or repeated?", header, rows, reading)


def _causes(run: Run) -> Table:
    def cell(share: float | None) -> Cell:
        return percent_cell(share, 0, "warning" if (share or 0) >= LARGE_SHARE else "plain")

    rows = [
        [engine_cell(label), *(cell(row["share"]) for row in error_rows(run, "causes", label))]
        for label in ranking(run)
    ]
    return Table(
        "Convention, layout or misreading?",
        ["Engine", *map(capitalised, CAUSES.values())],
        rows,
        "The share of the errors that would vanish if one kind of difference were ignored. The "
        "kinds overlap, so they do not add up.",
    )


def _details(run: Run) -> list[Table]:
    def accuracies(table: str, subject: str, reading: str, name: Callable[[Any], str]) -> Table:
        order = ranking(run)
        columns = [{next(iter(r.values())): r for r in error_rows(run, table, e)} for e in order]
        rows = [
            [
                Cell(name(key)),
                *(percent_cell(column.get(key, {}).get("accuracy")) for column in columns),
                count_cell(row["count"]),
            ]
            for key, row in columns[0].items()
        ]
        header = [capitalised(subject), *order, "Number in the truth"]
        return Table(f"Accuracy by {subject}", header, rows, reading, folded=True)

    searched = (
        f"The share read right. The last row is what a search finds: a word need be right only "
        f"once on a {run.noun}."
    )
    whole = "The share of runs of so many words in which every word was read right."
    return [
        accuracies(
            "classes", "class of character", "The share read right.", lambda c: _CLASSES.get(c, c)
        ),
        accuracies("word_kinds", "kind of word", searched, _WORD_KINDS.__getitem__),
        accuracies("phrases", "length of phrase", whole, lambda length: plural(length, "word")),
        _corrections(run),
    ]


def _corrections(run: Run) -> Table:
    marks = {
        "characters_marked": "Marked as doubtful",
        "accuracy_after_correction": "Accuracy once those are corrected",
    }
    marks = marks if run.rules.has_marks else {}
    rows = []
    for label in ranking(run):
        total, own = error_rows(run, "operations", label)[-1], error_rows(run, "marks", label)[0]
        rows.append(
            [
                engine_cell(label),
                *(count_cell(total[kind]) for kind in _OPERATIONS),
                *(percent_cell(own[name]) for name in marks),
                percent_cell(error_rows(run, "order_free", label)[0]["accuracy"]),
            ]
        )
    header = ["Engine", *_OPERATIONS.values(), *marks.values(), "Accuracy if order is ignored"]
    reading = "In characters. These are ISRI's insertions, substitutions and deletions."
    return Table("What a corrector would have to do", header, rows, reading, folded=True)
