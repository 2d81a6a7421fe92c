"""Formulae, by the symbols that they print and where each stands."""

from collections import Counter

from evalkit.measures.base import StructureMeasure, share
from evalkit.scoring.score import Score

RATES = {
    "formula_accuracy": share("formulae_exact", "formulae"),
    "formula_similarity": share("formulae_alike", "formulae"),
}
_MOST_CANDIDATES = 2000
"""Of an output's formulae that match none exactly. More are a model's loop."""


class FormulaMeasure(StructureMeasure):
    name, subject, offered, rates = "formulae", "Formulae", "output_formulae", RATES
    reading = (
        "The share of formulae with every symbol right and in its place, however they are spelt; "
        "and how nearly they match, on average."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        if not pair.truth_document.formulae:
            return None
        from rapidfuzz.distance import Levenshtein
        from rapidfuzz.process import cdist

        from evalkit.formats.mathematics import lines_of
        from evalkit.stats.assignment import best_pairs

        truth, output = (
            Counter(line for formula in document.formulae for line in lines_of(formula))
            for document in (pair.truth_document, pair.output_document)
        )
        missed = list((truth - output).elements())
        spare = list((output - truth).elements())[:_MOST_CANDIDATES]
        alike = cdist(missed, spare, scorer=Levenshtein.normalized_similarity)
        exact = truth.total() - len(missed)
        return {
            "formulae": truth.total(),
            "output_formulae": output.total(),
            "formulae_exact": exact,
            "formulae_alike": exact + sum(float(alike[place]) for place in best_pairs(alike)),
        }
