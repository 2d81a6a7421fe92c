"""What a run is judged by when the user does not say, and its truth is no transcription."""

from collections.abc import Iterable, Iterator, Sequence

from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from evalkit.records import NO_TRANSCRIPTION, Document, Original, Outcome, Sample
from evalkit.scoring.counts import RATES

_RATES = {"key_fields": "key_fields_found", "words": "detection_f1", "regions": "region_f1"}


def _default_rate(samples: Iterable[Sample]) -> str | None:
    subjects = set()
    for sample in samples:
        doubts = {d.kind: d.detail for d in sample.truth_file.doubts} if sample.truth_file else {}
        if NO_TRANSCRIPTION in doubts:
            subjects.add(doubts[NO_TRANSCRIPTION])
        elif sample.truth is not None:
            return None
    return next((rate for subject, rate in _RATES.items() if subject in subjects), None)


def _has_fields(output: Document, truth: Original | None) -> bool:
    """JSON with none of the truth's keys may be a mere wrapper of the page's text."""
    from evalkit.formats.fields import fields_in

    given = output.key_fields or (fields_in(output.text) or output).key_fields
    wanted = parse_original(truth).key_fields if truth and given else ()
    ours, theirs = ({key.split(".")[-1].casefold() for key, _ in each} for each in (wanted, given))
    return bool(ours & theirs)


class Judging:
    """Chooses `rate`, if the user has not. It may change once the outcomes have been `watched`."""

    def __init__(self, samples: Sequence[Sample], chosen: str | None) -> None:
        self._samples, usual = samples, _default_rate(samples)
        if usual and chosen in RATES:
            raise EvalkitError(f"the truth is no transcription, so it has no {chosen}: try {usual}")
        self.rate, self._is_open = chosen or usual, not chosen

    def watched(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """If all engines answer in fields, F1 is fair, and sees a value under the wrong key."""
        if self._is_open and self.rate is None:
            yield from self._watched_for_boxes(outcomes)
            return
        if not (self._is_open and self.rate == _RATES["key_fields"]):
            yield from outcomes
            return
        truths = {sample.id: sample.truth_file for sample in self._samples}
        in_fields: dict[str, bool] = {}
        for outcome in outcomes:
            if not in_fields.get(outcome.engine):
                in_fields[outcome.engine] = _has_fields(outcome.recognition, truths[outcome.sample])
            yield outcome
        if in_fields and all(in_fields.values()):
            self.rate = "key_field_f1"

    def _watched_for_boxes(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """Detectors give no text, and are judged by their boxes."""
        has_text = False
        subjects: set[str] = set()
        for outcome in outcomes:
            if not (has_text := has_text or bool(outcome.recognition.text.strip())):
                subjects.update(
                    "regions" if s.kind else "words" for s in outcome.recognition.shapes
                )
            yield outcome
        if subjects and not has_text:
            self.rate = _RATES[max(subjects)]
