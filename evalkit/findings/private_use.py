"""Private-use characters, such as MUFI's ligatures, which only one side writes."""

import re
from collections import Counter
from collections.abc import Iterator

from evalkit.findings.base import (
    ERRORS,
    Detector,
    Finding,
    Survey,
    all_errors,
    explained,
    with_evidence,
)
from evalkit.scoring.folds import MUFI
from evalkit.scoring.score import Score

PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010fffd]")
_LONGEST_READING = 3
_LEAST_SHARE, _LISTED = 0.05, 6
_TRUTH, _OUTPUT = "T", "O"


class PrivateUse(Detector):
    name = "private_use"

    def count(self, pair: Score) -> Counter[str] | None:
        """Beside the errors, a count for each side, character and reading, as one key."""
        # Private-use characters are unprintable, which is far quicker to test.
        if pair.truth.isprintable() and pair.output.isprintable():
            return None
        if not PRIVATE.search(pair.truth + pair.output):
            return None
        found: Counter[str] = Counter()
        truth, output, _, _ = pair.alignment
        for start, end, output_start, output_end in pair.alignment.errors():
            lost, put = "".join(truth[start:end]), "".join(output[output_start:output_end])
            errors = max(end - start, output_end - output_start)
            for side, own, other in (_TRUTH, lost, put), (_OUTPUT, put, lost):
                if private := PRIVATE.findall(own):
                    alone = len(own) == 1 and len(other) <= _LONGEST_READING
                    reading = other if alone else ""
                    found.update(side + each + reading for each in private)
                    found[ERRORS] += min(
                        errors, sum(len(MUFI.get(c, other[:2])) or 1 for c in private)
                    )
                    break
        return found

    def survey(self, run: Survey) -> Iterator[Finding]:
        found = {engine: with_evidence(reads) for engine, reads in run.reads.items()}
        large = [
            engine
            for engine, reads in found.items()
            if reads and explained(reads) >= _LEAST_SHARE * all_errors(run.reads[engine])
        ]
        for owner in (None, *large) if large else ():
            side, readings, samples = _OUTPUT if owner else _TRUTH, Counter[str](), set()
            for read in found[owner] if owner else (r for reads in found.values() for r in reads):
                if own := {key[1:]: n for key, n in read.evidence.items() if key[0] == side}:
                    readings.update(own)
                    samples.add(read.sample)
            if samples:
                among = run._replace(reads={owner: run.reads[owner]}) if owner else run
                seen = (
                    "wrote non-standard characters on {}"
                    if owner
                    else "of {} has non-standard characters"
                )
                detail = (
                    "They are Unicode's private-use characters, which the other text lacks, and "
                    f"{among.shares(samples)} lie there."
                )
                yield run.finding(
                    self.name, owner, sorted(samples), seen, detail, _advice(readings)
                )


def _advice(readings: Counter[str]) -> str:
    commonest: dict[str, str] = {}
    for key, _ in readings.most_common():
        commonest[key[0]] = commonest.get(key[0]) or key[1:].strip()
    rows = [f"U+{ord(c):04X},{MUFI.get(c, reading or '?')}" for c, reading in commonest.items()]
    table = f"a table for --equivalences can start from {' '.join(rows[:_LISTED])}"
    if commonest.keys() <= MUFI.keys():
        return f"--fold typography spells them out, or {table}."
    some = (
        "--fold typography spells out only some"
        if commonest.keys() & MUFI
        else "No fold knows them"
    )
    return f"{some}: {table} (check each against the page)."
