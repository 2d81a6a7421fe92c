"""The errors of each vote, and the errors that engines share."""

from itertools import product
from typing import Any

from evalkit.analyses.voting.stats import FEWEST_VOTERS, misread, vote
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.pair import Pair


def vote_sizes(engines: int) -> list[int]:
    return sorted({FEWEST_VOTERS, engines}) if engines >= FEWEST_VOTERS else []


def _votes(batch: Batch) -> dict[int, dict[str, tuple[int, int, int]]]:
    ranked = list(zip(*map(batch.compared.__getitem__, batch.ranking), strict=True))
    return {
        size: {reads[0].sample.id: _errors(reads[:size]) for reads in ranked}
        for size in vote_sizes(len(batch.ranking))
    }


def _errors(reads: tuple[Scored, ...]) -> tuple[int, int, int]:
    """Those of the best voter and of the vote, and the characters."""
    best = reads[0]
    text = vote([read.output for read in reads], best.rules)
    same = next((read for read in reads if read.output == text), None)
    voted = same or Pair(best.given_truth, text, best.rules)
    return best.character_errors, voted.character_errors, best.characters


def _overlap(batch: Batch) -> dict[str, Any]:
    engines = range(len(batch.compared))
    both = [[0 for _ in engines] for _ in engines]
    characters = everywhere = 0
    for reads in zip(*batch.compared.values(), strict=True) if len(engines) > 1 else ():
        # A wildcard may stand for a character or none, which shifts the places after it.
        if not reads[0].has_wildcards:
            wrong = [misread(read.alignment) for read in reads]
            for one, other in product(engines, engines):
                both[one][other] += len(wrong[one] & wrong[other])
            everywhere += len(set.intersection(*wrong))
            characters += reads[0].characters
    return {"both": both, "all": everywhere, "characters": characters}


VOTES, OVERLAP = Tally("votes", 1, _votes, by_rank=True), Tally("overlap", 1, _overlap)
TALLIES = [VOTES, OVERLAP]
