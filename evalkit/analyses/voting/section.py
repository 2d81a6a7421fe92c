"""What voting among the engines would gain, and how far their errors overlap."""

import pandas as pd

from evalkit.analyses.voting.views import error_overlap, voting
from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, percent, percent_cell
from evalkit.report.figures import Row, p_cell, points, points_cell, rate_cell, records
from evalkit.results.run import Run
from evalkit.support.wording import listing


def section(results: Run) -> Section | None:
    overlap = error_overlap(results)
    if not overlap["misread"].any():
        return None
    votes = records(voting(results).dropna(subset="gain"))
    if not votes:
        return Section("Shared errors", [_overlap_table(results, overlap)])
    best = max(votes, key=lambda vote: vote["gain"])
    answer = Paragraph(_answer(best))
    blocks: list[Block] = [answer, _vote_table(votes), _overlap_table(results, overlap)]
    return Section(
        "Voting", blocks, [answer] if best["different"] and best["gain"] > 0 else [], leads=False
    )


def _answer(vote: Row) -> str:
    reads = f"A vote of {listing(vote['voters'])} would read {percent(vote['accuracy'])}"
    doubt = "" if vote["different"] else ", which could be chance"
    return f"{reads}: {points(vote['gain'])} points on {vote['best']} alone{doubt}."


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
    header = "Voters", "Character accuracy", f"Gain on {votes[0]['best']} (points)", "p"
    reading = "Where the texts differ, the commonest reading wins; ties go to the better engine."
    return Table("Accuracy of a vote", header, rows, reading)


def _overlap_table(results: Run, overlap: pd.DataFrame) -> Table:
    rows = []
    for label, pairs in overlap.groupby("engine", sort=False):
        cells = {
            pair["other"]: Cell(
                percent(pair["overlap"], 1),
                pair["overlap"],
                f"by chance {percent(pair['by_chance'], 1)}",
            )
            for pair in records(pairs)
        }
        first = records(pairs)[0]
        row = [cells.get(other, Cell("")) for other in results.labels]
        if len(results.labels) > 2:
            row.append(percent_cell(first["overlap_with_all"], 1))
        rows.append([engine_cell(str(label)), *row])
    header = ["Errors of", *(f"Also by {label}" for label in results.labels)]
    return Table(
        "Overlap of errors",
        header + ["Also by all"] * (len(results.labels) > 2),
        rows,
        "Of the characters that an engine misread or dropped, the share that another did too. "
        "Combining engines helps only where they do not overlap.",
    )
