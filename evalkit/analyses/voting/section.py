"""What voting among the engines would gain, and how far their errors overlap."""

import pandas as pd

from evalkit.analyses.voting.views import error_overlap, voting
from evalkit.report.blocks import Cell, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, known, percent, percent_cell
from evalkit.report.rows import Row, p_cell, points_cell, rate_cell, records
from evalkit.results.run import Run
from evalkit.support.wording import listing


def section(run: Run) -> Section | None:
    overlap = error_overlap(run)
    if not overlap["misread"].any():
        return None
    votes = records(voting(run).dropna(subset="gain"))
    shared = _overlap_table(run, overlap, folded=bool(votes))
    if not votes:
        return Section("Shared errors", [shared], _on_overlap(overlap), leads=False)
    best = max(votes, key=lambda vote: vote["gain"])
    helps = best["different"] and best["gain"] > 0
    gist = f"A vote of {len(best['voters'])} engines has higher character accuracy than any one."
    tables, answer = [_vote_table(votes), shared], _answer(best)
    return Section("Combining engines", tables, answer, leads=False, gist=gist if helps else "")


def _answer(vote: Row) -> list[Paragraph]:
    best, gain = vote["best"], vote["gain"]
    if not vote["different"]:
        headline = "A vote of the engines is not shown to help."
    elif gain > 0:
        headline = "For the fewest errors, let the engines vote."
    else:
        headline = f"Do not let the engines vote: that reads worse than {best} alone."
    figures = (
        f"A vote of {listing(vote['voters'])} would have {percent(vote['accuracy'])} character "
        f"accuracy, against {percent(vote['best_accuracy'])} for {best}"
    )
    if gain and not vote["different"]:
        doubt = "could be chance" if known(vote["p"]) else "cannot be tested"
        figures += f": a gap that {doubt}"
    return [Paragraph(headline), Paragraph(f"{figures}.")]


def _on_overlap(overlap: pd.DataFrame) -> list[Paragraph]:
    pair = min(records(overlap[overlap["misread"] > 0]), key=lambda pair: pair["misread"])
    return [
        Paragraph(
            f"{pair['other']} gets right {percent(1 - pair['overlap'], 0)} of the characters "
            f"that {pair['engine']} misreads or drops."
        ),
        Paragraph("Only those could be mended by combining the two, and a vote takes three."),
    ]


def _vote_table(votes: list[Row]) -> Table:
    rows = [
        [
            Cell(", ".join(vote["voters"])),
            rate_cell(vote, "accuracy"),
            points_cell(vote["gain"], vote["gain_low"], vote["gain_high"]),
            p_cell(vote["p"]),
        ]
        for vote in votes
    ]
    gain = f"Gain on {votes[0]['best']} (percentage points)"
    reading = (
        "Where the texts differ, the commonest reading wins; ties go to the better engine. "
        "The p-value is how often luck alone gives such a gain or loss."
    )
    header = "Voters", "Character accuracy", gain, "p-value"
    return Table("Accuracy of a vote", header, rows, reading)


def _overlap_table(run: Run, overlap: pd.DataFrame, *, folded: bool) -> Table:
    columns = {"overlap": "Errors shared", "by_chance": "If unrelated"}
    if len(run.labels) > 2:
        columns["overlap_with_all"] = "Shared by all engines"
    rows = [
        [
            *map(engine_cell, (pair["engine"], pair["other"])),
            *(percent_cell(pair[name], 1) for name in columns),
        ]
        for pair in records(overlap)
    ]
    reading = (
        "Of the characters that an engine misread or dropped, the share that the other did too, "
        "and the share that chance would give. No vote can mend an error that all share."
    )
    header = "Engine", "Other engine", *columns.values()
    return Table("Errors that engines share", header, rows, reading, folded)
