"""How much must be checked, in sentences. A row is an engine's, for words at 1% error."""

import pandas as pd

from evalkit.records import Estimate
from evalkit.report.cells import interval, known, percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.stats.intervals import complement, estimate

HEADLINE_ERROR = 0.01
OF_WORD = {
    "own": "the engine's own word confidence",
    "line": "its line's confidence",
    "lowest character": "the lowest confidence of its characters",
    "lowest token": "the lowest probability of its tokens",
}


def checked(row: Row) -> Estimate:
    """The share that goes to a person."""
    return complement(estimate(row["accept_rate"], row["low"], row["high"]))


def _words_checked(row: Row) -> str:
    share = checked(row).value
    if share in (0, 1):
        return "every word" if share else "no word"
    return f"{percent(share, 1)} of the words"


def _may_need_checking(row: Row) -> bool:
    """These words need none, but their interval does not show that of new ones."""
    return bool(row["accept_rate"] == 1 and row["low"] != 1)


def gist(row: Row) -> str:
    if _may_need_checking(row):
        return f"{row['engine']} is within 1% word error here, but new text may need checking."
    if not row["accept_rate"] > 0:
        return f"No share of {row['engine']}'s words can go unchecked at 1% error."
    return f"For 1% word error, a person checks {_words_checked(row)} from {row['engine']}."


def answer(results: Run, row: Row) -> str:
    if not known(row["accept_rate"]):
        return f"{row['engine']} gave no words to check."
    if _may_need_checking(row):
        return f"Test more {results.noun}s before you let {row['engine']}'s words go unchecked."
    if row["accept_rate"] == 1:
        return f"If 1% word error will do, no word from {row['engine']} needs to go to a person."
    return f"With {row['engine']}, {_words_checked(row)} must go to a person."


def reason(results: Run, row: Row, of_words: pd.DataFrame) -> str:
    if not known(row["accept_rate"]):
        return ""
    bounds = interval(checked(row), 1)
    expected = f" On new {results.noun}s expect to check {bounds} (95% interval)." if bounds else ""
    if row["accept_rate"] == 1:
        here = f"With none checked, at most 1% of its words on these {results.noun}s are wrong"
        if not _may_need_checking(row):
            return f"{here}, and the 95% interval is within that too."
        if not row["low"] > 0:
            return f"{here}. That does not show how many to check on new ones."
        return f"{here}.{expected}"
    basis = OF_WORD.get(row["word_confidence"])
    if row["accept_rate"] > 0:
        which = f"for which {basis} is under {row['threshold']}"
        which = which if known(row["threshold"]) else "that have a confidence"
        return f"Check those {which}, and at most 1% of the rest are wrong.{expected}"
    why = "even its surest words are wrong too often"
    if not basis:
        why = "it gives no confidences to choose them by"
    elif row["lost_rate"] > HEADLINE_ERROR:
        why = f"it drops {percent(row['lost_rate'], 1)} of the words outright"
    own = of_words[(of_words["engine"] == row["engine"]) & (of_words["accept_rate"] > 0)]
    looser = "".join(
        f" If {100 * each['error']:g}% error will do, a person checks {_words_checked(each)}."
        for each in records(own.nsmallest(1, "error"))
    )
    hope = expected if row["high"] > 0 else ""
    return f"None can pass unchecked at 1% word error, as {why}.{hope}{looser}"


def rival(rows: list[Row]) -> str:
    """The engine that leaves the least to check, if that is clearly less than the first does."""
    if not (clear := [row for row in rows[1:] if row["low"] > rows[0]["high"]]):
        return ""
    best = max(clear, key=lambda row: row["accept_rate"])
    return f"{best['engine']} leaves less to check at 1% error: {_words_checked(best)}."
