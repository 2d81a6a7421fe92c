"""What the detectors of findings counted in each read, gathered for them to survey."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from evalkit.findings import DETECTORS
from evalkit.findings.base import Detector
from evalkit.records import READ, Read, Sample
from evalkit.results.tallies import Batch, Tally


def _count(batch: Batch) -> dict[str, dict[str, dict[str, Mapping[str, float]]]]:
    """By detector, engine and sample. Most reads give none, and are not listed."""
    found: dict[str, dict[str, dict[str, Mapping[str, float]]]] = {}
    without_errors = [detector for detector in DETECTORS if not detector.least_cer]
    for label, reads in batch.compared.items():
        for read in (read for read in reads if read.outcome.status in READ):
            cer = read.character_errors / (read.characters or 1)
            for detector in DETECTORS if cer else without_errors:
                if cer >= detector.least_cer and (evidence := detector.count(read)):
                    by_sample = found.setdefault(detector.name, {}).setdefault(label, {})
                    by_sample[read.sample.id] = evidence
                    if detector.voids:
                        break
    return found


EVIDENCE = Tally("findings", " ".join(f"{d.name}={d.version}" for d in DETECTORS), _count)


class Evidence:
    """The `batches` of a run's `EVIDENCE`, with each engine's `reads`."""

    def __init__(
        self, batches: Iterable[Any], samples: Mapping[str, Sample], reads: Mapping[str, list[Read]]
    ) -> None:
        self._batches, self._samples, self._reads = list(batches), samples, reads

    def counted_by(self, detector: str, engine: str) -> dict[str, dict[str, float]]:
        """All that the detector of this name counted, by sample."""
        batches = (batch.get(detector, {}).get(engine, {}) for batch in self._batches)
        return {sample: counts for batch in batches for sample, counts in batch.items()}

    def of(self, detector: Detector, engine: str) -> dict[str, dict[str, float]]:
        """What the detector counted, by sample, but for what a swept defect brought about.

        That is a result, and no reason for doubt. It shows in that the page's best read lacks it.
        """
        found, best = self.counted_by(detector.name, engine), self._best_levels[engine]
        return {name: counts for name, counts in found.items() if best.get(name, name) in found}

    def in_reads(self, detector: Detector) -> dict[str, list[Read]]:
        """Each engine's reads, with this detector's evidence in them."""
        reads = {}
        for label, plain in self._reads.items():
            own = self.of(detector, label)
            given = (Read(*r[:-1], own[r.sample]) if r.sample in own else r for r in plain)
            reads[label] = list(given) if own else plain
        return reads

    @cached_property
    def _best_levels(self) -> dict[str, dict[str, str]]:
        """For each engine and swept sample, the one of its source that has the fewest errors."""
        found = {}
        for label, reads in self._reads.items():
            swept = [read for read in reads if read.counts and self._samples[read.sample].series]
            swept.sort(key=lambda read: -read.counts["character_errors"])
            best = {self._samples[read.sample].source: read.sample for read in swept}
            found[label] = {read.sample: best[self._samples[read.sample].source] for read in swept}
        return found
