"""What voting among the engines would gain, and how far their errors overlap."""

from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.comparison import LEVEL, holm, paired_test
from evalkit.analysis.intervals import divide, number_sources, ratio_band, sum_rows
from evalkit.results.run import Run, view
from evalkit.results.totals import ranking
from evalkit.scoring.score import score
from evalkit.scoring.voting import misread, vote

FEWEST_VOTERS = 3
_FIGURES = ["accuracy", "low", "high", "best_accuracy", "gain", "gain_low", "gain_high", "p"]


@view
def voting(run: Run) -> pd.DataFrame:
    """The character accuracy of a vote of the best three engines, and of all, against the best."""
    ranked = ranking(run)
    sizes = sorted({FEWEST_VOTERS, len(ranked)}) if len(ranked) >= FEWEST_VOTERS else []
    rows = [_vote_among(run, ranked[:size]) for size in sizes if run.compared]
    table = pd.DataFrame(rows, columns=["voters", "best", *_FIGURES])
    table = table.astype(dict.fromkeys(_FIGURES, float))
    # The better of the two votes is picked afterwards.
    table["p"] = holm(table["p"])
    return table.assign(different=(table["p"] < LEVEL) & table["gain_low"].notna())


def _vote_among(run: Run, voters: list[str]) -> tuple[Any, ...]:
    counts = []
    for reads in zip(*map(run.scored, voters), strict=True):
        best = reads[0].score
        text = vote([read.score.output for read in reads], run.rules)
        same = next((read.score for read in reads if read.score.output == text), None)
        voted = same or score(best.given_truth, text, rules=run.rules)
        counts.append((best.character_errors, voted.character_errors, best.characters))
    sources = number_sources(read.sample.source for read in run.scored(voters[0]))
    summed = sum_rows(sources, np.array(counts, float))
    errors, sizes = summed[:, :2], summed[:, [2, 2]]
    accuracy, test = ratio_band(errors, sizes).complement(), paired_test(errors, sizes)
    return voters, voters[0], *accuracy.at(1), accuracy.value[0], *test.difference, test.p


@view
def error_overlap(run: Run) -> pd.DataFrame:
    """Of the truth's characters that `engine` misread or dropped, those that `other` did too.

    `by_chance` is the overlap that unrelated errors would give: the share that `other` misread.
    `overlap_with_all` is the share that every engine got wrong, which no vote can mend.
    """
    pairs = list(permutations(range(len(run.labels)), 2))
    wrong_counts, shared = np.zeros(len(run.labels), int), np.zeros(len(pairs), int)
    characters = everywhere = 0
    for reads in zip(*map(run.scored, run.labels), strict=True) if pairs else ():
        # A wildcard may stand for a character or none, which shifts the places after it.
        if reads[0].score.has_wildcards:
            continue
        wrong = [misread(read.score.alignment) for read in reads]
        wrong_counts += [len(places) for places in wrong]
        shared += [len(wrong[one] & wrong[other]) for one, other in pairs]
        everywhere += len(set.intersection(*wrong))
        characters += reads[0].score.characters
    ones, others = np.array(pairs, int).reshape(-1, 2).T
    return pd.DataFrame(
        {
            "engine": [run.labels[place] for place in ones],
            "other": [run.labels[place] for place in others],
            "misread": wrong_counts[ones],
            "shared": shared,
            "overlap": divide(shared, wrong_counts[ones]),
            "by_chance": divide(wrong_counts[others], characters),
            "overlap_with_all": divide(everywhere, wrong_counts[ones]),
        }
    )


def summarise(run: Run) -> dict[str, Any]:
    tables = {"voting": voting(run), "error_overlap": error_overlap(run)}
    return {key: table for key, table in tables.items() if run.compared and not table.empty}
