"""Reads that failed or were cut off, and so count as lost text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from evalkit.findings.base import Detector, Finding, Survey, all_errors, names, share
from evalkit.records import READ, Read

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

    def survey(self, run: Survey) -> Iterator[Finding]:
        for engine, reads in run.reads.items():
            if failed := [read for read in reads if read.status not in READ]:
                kinds = Counter(_FAILURES[read.status] for read in failed).most_common()
                why = f": {failed[0].message[:_LONGEST_MESSAGE]}" if failed[0].message else ""
                detail = (
                    f"That is {len(failed):,} of {len(reads):,} "
                    f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds)}), scored as "
                    f"empty text{_part(failed, reads)}. "
                    f"The first is {failed[0].sample}{why.rstrip('.')}."
                )
                yield run.finding("failed", engine, names(failed), "failed on {}", detail, "")
            if cut := [read for read in reads if read.status == "truncated"]:
                detail = f"What came before the cut is scored{_part(cut, reads)}."
                advice = "Allow a longer answer, as with max_tokens."
                seen = "had the answer cut off on {}"
                yield run.finding("truncated", engine, names(cut), seen, detail, advice)


def _part(some: Sequence[Read], reads: Sequence[Read]) -> str:
    errors = all_errors(some)
    return f", with {share(errors, reads)} of its errors" if errors else ""
