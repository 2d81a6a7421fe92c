"""Reads that failed or were cut off, and so count as lost text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalkit.findings.base import Detector, Finding, all_errors, names, share, where
from evalkit.records import READ, Read
from evalkit.support.wording import plural

_FAILURES = {
    "error": "engine error",
    "crash": "crash",
    "timeout": "time-out",
    "bad_image": "unreadable image",
    "missing": "no output",
}
_LONGEST_MESSAGE = 200


class Failures(Detector):
    name, voids = "failures", True
    kinds = ("failed", "truncated")

    def find(self, engine: str, reads: Sequence[Read]) -> Iterator[Finding]:
        if failed := [read for read in reads if read.status not in READ]:
            kinds = Counter(_FAILURES[read.status] for read in failed)
            why = f": {failed[0].message[:_LONGEST_MESSAGE]}" if failed[0].message else ""
            text = (
                f"{engine} failed on {len(failed):,} of {plural(len(reads), 'sample')} "
                f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds.most_common())}), "
                f"scored as empty text{_part(failed, reads)}. "
                f"The first is {failed[0].sample}{why.rstrip('.')}."
            )
            yield Finding("failed", engine, [read.sample for read in failed], text)
        if cut := [read for read in reads if read.status == "truncated"]:
            text = (
                f"{engine}'s answer was cut off on {where(names(cut))}{_part(cut, reads)}. "
                "Allow it a longer answer, as with max_tokens."
            )
            yield Finding("truncated", engine, names(cut), text)


def _part(some: Sequence[Read], reads: Sequence[Read]) -> str:
    errors = all_errors(some)
    return f", with {share(errors, reads)} of its errors" if errors else ""
