"""What a search for each word would find: a page is found by any occurrence, in any case."""

from evalkit.measures.base import share
from evalkit.scoring.score import Score

RATES = {
    "search_recall": share("search_hits", "search_words"),
    "search_precision": share("search_hits", "output_search_words"),
}
_SHORTEST_PAGE = 20
"""Words. Nobody searches for lines."""


class SearchMeasure:
    name = "search"
    version = 1
    rates = RATES

    def count(self, pair: Score) -> dict[str, float] | None:
        truth, output, edits, _ = pair.word_alignment
        if len(truth) < _SHORTEST_PAGE:
            return None
        wanted = set(pair.rules.without_case(truth))
        given = set(pair.rules.without_case(output)) if edits else wanted
        return {
            "search_words": len(wanted),
            "output_search_words": len(given),
            "search_hits": len(wanted & given),
        }
