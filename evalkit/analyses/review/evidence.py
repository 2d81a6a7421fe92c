"""What the answers to one drawing say of its engines."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from evalkit.analyses.review.drawing import Draw, Drawing
from evalkit.analyses.review.pieces import flat
from evalkit.analyses.review.stats import Trials, per_character, signed_total, total
from evalkit.records import Estimate
from evalkit.scoring.rules import Rules

Answers = Mapping[str, str | None]
"""By the spot's id. None is "cannot tell"."""

_UNSEEN_ERRORS = 2
"""In one more undisputed line."""


class _Judged(NamedTuple):
    errors: list[float]
    length: float


class Evidence:
    """The draws up to the last answered. One that was passed over counts as "cannot tell"."""

    def __init__(self, drawing: Drawing, answers: Answers, rules: Rules) -> None:
        self.drawing, self._rules = drawing, rules
        self._drawn_by = Rules.from_json(drawing.rules)
        answered = [n for n, draw in enumerate(drawing.draws, 1) if draw.id in answers]
        self.answered, self.draws = len(answered), drawing.draws[: max(answered, default=0)]
        self.disputes_left = drawing.disputed - sum(
            len(drawing.readings(draw)) > 1 for draw in drawing.draws if draw.id in answers
        )
        judged = [self._judge(draw, answers.get(draw.id)) for draw in self.draws]
        self._errors = np.array([each.errors for each in judged])
        self._lengths = np.array([each.length for each in judged])
        self._weights = np.array([draw.weight for draw in self.draws])
        self._next_key = (self.draws[-1].next_key if self.draws else None) or np.inf
        self._chances = -np.expm1(-self._weights * self._next_key)

    def _folded(self, text: str) -> list[str]:
        """Under the present rules, which may fold more than the drawing's."""
        if self._rules != self._drawn_by:
            text = flat(f"0{text}0", self._rules)[1:-1]  # The digits keep spaces at the edges.
        return list(self._rules.characters(text))

    def _judge(self, draw: Draw, answer: str | None) -> _Judged:
        if answer is None:
            return _Judged([np.nan] * len(draw.texts), np.nan)
        lead, trail = draw.edges
        if answer not in self.drawing.readings(draw):
            answer = flat(answer, self._drawn_by)
        # Where nothing is printed, the spaces on its two sides become one.
        truth = self._folded(lead + answer + trail if answer else lead and trail)
        errors = [Levenshtein.distance(truth, self._folded(text)) for text in draw.texts]
        return _Judged([*errors], len(truth))

    def trials(self, engine: str, against: str) -> Trials:
        one, other = map(self.drawing.engines.index, (engine, against))
        pair = self.drawing.pairs.index((min(one, other), max(one, other)))
        split = self._drawn_by.characters
        both = ((split(draw.texts[one]), split(draw.texts[other])) for draw in self.draws)
        distances = np.array([Levenshtein.distance(*texts) for texts in both], float)
        leads = np.clip(self._errors[:, one] - self._errors[:, other], -distances, distances)
        weights = np.minimum(distances / self._weights / (self.drawing.scales[pair] or 1), 1)
        differ = distances > 0
        return Trials(self.drawing.totals[pair], distances[differ], leads[differ], weights[differ])

    def characters(self) -> Estimate:
        """Of the true text: the first engine's number, corrected by the answers."""
        sizes = np.array([[len(self._folded(text)) for text in draw.texts] for draw in self.draws])
        drawn = np.array([len(self._drawn_by.characters(draw.texts[0])) for draw in self.draws])
        folded, is_unknown = sizes[:, 0], np.isnan(self._lengths)
        low, value, high = (
            signed_total(np.where(is_unknown, guess, self._lengths) - folded, self._chances)
            for guess in (sizes.min(axis=1), folded, sizes.max(axis=1))
        )
        found = self.drawing.lengths[0] + np.array([value.value, low.low, high.high])
        if (self._chances < 1).any():
            found = found.clip(min(self.drawing.span), max(self.drawing.span))
        shrinkage = (folded / self._chances).sum() / ((drawn / self._chances).sum() or 1)
        likely, *ends = np.maximum(found * (shrinkage or 1), 1).tolist()
        return Estimate(likely, min(likely, *ends), max(likely, *ends))

    def error_rate(self, engine: str) -> Estimate:
        """At an unknown place, the engine is right at best, and at worst its farthest rival is."""
        own = self.drawing.engines.index(engine)
        errors, contenders = self._errors[:, own], self.drawing.contenders
        bounds = np.array(
            [
                [Levenshtein.distance(draw.texts[own], text) for text in draw.texts[:contenders]]
                for draw in self.draws
            ]
        )
        unseen = _UNSEEN_ERRORS * self._weight_of_line()
        low, value, high = (
            total(np.where(np.isnan(errors), guess, errors), self._chances, unseen)
            for guess in (0, bounds.mean(axis=1), np.maximum(bounds.max(axis=1), _UNSEEN_ERRORS))
        )
        characters = self.characters()
        most = max(self.drawing.lengths[own] / (characters.low or 1), 1)
        least, likely, highest = sorted(each or 0 for each in (low.low, value.value, high.high))
        rates = per_character(Estimate(likely, least, highest), characters)
        return Estimate(*(min(rate or 0, most) for rate in rates))

    def _weight_of_line(self) -> float:
        """How many lines that were not drawn each undisputed one stands for."""
        lines = [d for d in self.drawing.draws if len(self.drawing.readings(d)) == 1]
        weight = np.median([d.weight for d in lines] or [self.drawing.weight_of_character])
        return float(1 / -np.expm1(-weight * self._next_key) - 1)
