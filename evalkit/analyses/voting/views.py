"""What voting among the engines would gain, and how far their errors overlap."""

from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.voting.tally import OVERLAP, VOTES, vote_sizes
from evalkit.results.run import Run, view
from evalkit.stats.intervals import divide, number_sources, ratio_band, sum_rows
from evalkit.stats.paired import LEVEL, holm, paired_test

_FIGURES = ["accuracy", "low", "high", "best_accuracy", "gain", "gain_low", "gain_high", "p"]


@view
def voting(run: Run) -> pd.DataFrame:
    """The character accuracy of a vote of the best three engines, and of all, against the best."""
    ranked = run.by_character_errors
    rows = [_vote_among(run, ranked[:size]) for size in vote_sizes(len(ranked)) if run.compared]
    table = pd.DataFrame(rows, columns=["voters", "best", *_FIGURES])
    table = table.astype(dict.fromkeys(_FIGURES, float))
    # The better of the two votes is picked afterwards.
    table["p"] = holm(table["p"])
    return table.assign(different=(table["p"] < LEVEL) & table["gain_low"].notna())


def _vote_among(run: Run, voters: list[str]) -> tuple[Any, ...]:
    batches = (batch[str(len(voters))] for batch in run.tallied(VOTES))
    by_sample = {sample: counts for batch in batches for sample, counts in batch.items()}
    counts = [by_sample[sample] for sample in run.compared]
    sources = number_sources(run.samples[sample].source for sample in run.compared)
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
    both, everywhere, characters = np.zeros((len(run.labels),) * 2, int), 0, 0
    for batch in run.tallied(OVERLAP) if pairs else ():
        both += batch["both"]
        everywhere, characters = everywhere + batch["all"], characters + batch["characters"]
    ones, others = np.array(pairs, int).reshape(-1, 2).T
    wrong_counts, shared = both.diagonal(), both[ones, others]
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
