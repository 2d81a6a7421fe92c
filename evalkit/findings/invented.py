"""Runs of words that the truth has nowhere, and that nothing shows to be on the page."""

from collections.abc import Iterator

from evalkit.findings.base import ANY_ERROR, Detector, Finding, Survey, explained, is_large, names
from evalkit.findings.partial_truth import is_located, surrounds_truth
from evalkit.findings.prose import is_passage
from evalkit.scoring.score import Score

_CHARACTERS, _WITH_REPEATS = "characters", "with repeats"
_MARK, _MARKS = "word ", 8
"""Its longest words are kept, to see whether another engine read the same text."""


class Invented(Detector):
    """It explains no errors away: they are the engine's own, so the verdict stands."""

    name, least_cer = "invented", ANY_ERROR

    def count(self, pair: Score) -> dict[str, int] | None:
        found = pair.unmatched
        if not found.invented or not is_passage(found.invention):
            return None
        words = sorted(set(found.invention.split()), key=lambda word: (-len(word), word))
        marks = {_MARK + word[:_MARKS]: 1 for word in words[:_MARKS]}
        # Such text is likely on the page, so this read is only a witness for the others.
        if is_located(pair) or surrounds_truth(pair):
            return marks
        return marks | {_CHARACTERS: found.invented, _WITH_REPEATS: found.invented + found.repeated}

    def survey(self, run: Survey) -> Iterator[Finding]:
        gaps = run.doubted("untranscribed_lines")
        marks = {e: {r.sample: r.evidence for r in of if r.evidence} for e, of in run.reads.items()}

        def is_alone(engine: str, sample: str) -> bool:
            """Two engines that agree read the page, unless a third read the truth and no more."""
            own = {key for key in marks[engine][sample] if key.startswith(_MARK)}
            others = [of.get(sample, {}) for other, of in marks.items() if other != engine]
            agreeing = sum(2 * len(own & other.keys()) >= len(own) for other in others)
            return not agreeing or 2 * agreeing < len(others)

        for engine, reads in run.reads.items():
            found = [r for r in reads if _CHARACTERS in r.evidence and r.sample not in gaps]
            found = [read for read in found if is_alone(engine, read.sample)]
            if found and is_large(explained(found, _WITH_REPEATS), reads):
                seen = "may have invented text on {}"
                detail = (
                    f"It wrote {explained(found, _CHARACTERS):,} characters in whole runs of words "
                    "that the truth has nowhere."
                )
                advice = f"Look at the {run.noun}: if the words are on it, complete the truth."
                yield run.finding(self.name, engine, names(found), seen, detail, advice)
