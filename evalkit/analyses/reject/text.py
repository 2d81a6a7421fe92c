"""How much must be checked, in sentences. A row is an engine's, for words at 1% error."""

import pandas as pd

from evalkit.analyses.reject import views as reject
from evalkit.records import Estimate
from evalkit.report.cells import (
    interval,
    known,
    percent,
)
from evalkit.report.figures import Row, records
from evalkit.results.run import Run
from evalkit.stats.intervals import complement, estimate
from evalkit.support.wording import listing

HEADLINE_ERROR = 0.01
_OF_WORD = {
    "own": "the engine's own word confidence",
    "line": "its line's confidence",
    "lowest character": "the lowest confidence of its characters",
    "lowest token": "the lowest probability of its tokens",
}
_OF_CHARACTER = {
    "character": "its own",
    "token": "that of its least likely token",
    "word": "its word's",
    "line": "its line's",
}


def checked(row: Row) -> Estimate:
    """The share that goes to a person."""
    return complement(estimate(row["accept_rate"], row["low"], row["high"]))


def _words_checked(row: Row) -> str:
    share = checked(row).value
    return {0: "no word", 1: "every word"}.get(share, f"{percent(share, 1)} of the words")


def gist(row: Row) -> str:
    if not row["accept_rate"] > 0:
        return f"No share of {row['engine']}'s words can go unchecked at 1% error."
    return f"For 1% word error, a person checks {_words_checked(row)} from {row['engine']}."


def answer(results: Run, row: Row) -> str:
    if not known(row["accept_rate"]):
        return f"{row['engine']} gave no words to check."
    if row["accept_rate"] == 1:
        return f"With {row['engine']}, no word of these {results.noun}s needs to go to a person."
    return f"With {row['engine']}, {_words_checked(row)} must go to a person."


def reason(results: Run, row: Row, of_words: pd.DataFrame) -> str:
    if not known(row["accept_rate"]):
        return ""
    bounds = interval(checked(row), 1)
    expected = f" On new {results.noun}s expect to check {bounds} (95% interval)." * bool(bounds)
    if row["accept_rate"] == 1:
        return f"At most 1% of its words are wrong with none checked.{expected}"
    basis = _OF_WORD.get(row["word_confidence"])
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
    return f"None can pass unchecked at 1% word error, as {why}.{looser}"


def rival(rows: list[Row]) -> str:
    """The engine that leaves the least to check, if that is clearly less than the first does."""
    if not (clear := [row for row in rows[1:] if row["low"] > rows[0]["high"]]):
        return ""
    best = max(clear, key=lambda row: row["accept_rate"])
    return f"{best['engine']} leaves less to check at 1% error: {_words_checked(best)}."


def levels(results: Run) -> str:
    """What to compare with a threshold. It must say just what `scoring.judging` does."""
    engines: dict[tuple[str | None, str | None], list[str]] = {}
    for label, level in reject.confidence_levels(results).items():
        engines.setdefault((level, reject.word_confidences(results)[label]), []).append(label)
    sentences = [
        f"For {listing(labels)}, a word has {_OF_WORD[basis]}, and a character "
        f"{_OF_CHARACTER[level]}."
        if level and basis
        else f"There are no confidences from {listing(labels)}: check all of that output, or none."
        for (level, basis), labels in sorted(engines.items(), key=lambda item: not item[0][0])
    ]
    if any(level in ("character", "token") for level, _ in engines):
        sentences.append(
            "Where words are not spaced, as in Chinese, each has the lowest of its characters'."
        )
    general = (
        "A whole text has the lowest of its words', and a space the lower of its neighbours'. "
        "Confidences run from 0 to 1."
    )
    return " ".join([*sentences, general])
