"""What changes the reading of a leaderboard, in sentences for the terminal and the report."""

from collections import Counter
from collections.abc import Iterator

from evalkit.engines.identity import discreet
from evalkit.records import READ
from evalkit.report.cells import listing, percent, plural
from evalkit.results.errors import error_rows
from evalkit.results.run import Run
from evalkit.results.totals import totals

FEW_SOURCES = 10
LARGE_SHARE = 0.15
"""Of an engine's errors: a cause that explains this much is pointed out."""
_FEW_ERRORS = 10
_GARBLED = 0.25

_FAILURES = {
    "error": "engine error",
    "crash": "crash",
    "timeout": "time-out",
    "bad_image": "unreadable image",
    "missing": "no output",
}
CAUSES = {
    "case": "letter case",
    "punctuation": "punctuation",
    "diacritics": "accents",
    "typography": "typography such as curly quotes",
    "hyphenation": "line-end hyphens",
    "reading order": "reading order",
}


def caveats(run: Run) -> list[str]:
    return [*_failures(run), *_conventions(run), *_few_sources(run)]


def _failures(run: Run) -> Iterator[str]:
    for label, reads in run.counted.items():
        if failed := [read for read in reads if read.status not in READ]:
            kinds = Counter(_FAILURES[read.status] for read in failed)
            first = run.outcome(failed[0].sample, label)
            why = f": {discreet(first.message)[:200]}" if first and first.message else ""
            yield (
                f"{label} failed on {len(failed):,} of {plural(len(reads), 'sample')} "
                f"({', '.join(f'{kind}: {count:,}' for kind, count in kinds.most_common())}), "
                f"scored as empty text. The first is {failed[0].sample}{why.rstrip('.')}."
            )
        if cut := sum(read.status == "truncated" for read in reads):
            yield f"{label}'s answer was cut off on {plural(cut, 'sample')}, so text was lost."


def _conventions(run: Run) -> Iterator[str]:
    for label in run.labels if run.compared else ():
        # Much of an unreadable page comes out as stray punctuation, which is no convention.
        least = LARGE_SHARE if (totals(run)[label].rates["cer"].value or 0) < _GARBLED else 0.5
        large = {
            row["cause"]: row["share"]
            for row in sorted(error_rows(run, "causes", label), key=lambda row: -row["errors"])
            if row["errors"] >= _FEW_ERRORS and row["share"] >= least
        }
        if not large:
            continue
        shares = [
            f"{percent(share, 0)} vanish with {CAUSES[cause]} ignored"
            for cause, share in large.items()
        ]
        folds = [cause for cause in large if cause != "reading order"]
        hint = f" (--fold {','.join(folds)})" if folds else ""
        found = ""
        if "reading order" in large:
            counts = totals(run)[label].counts
            share = 1 - counts.bag_of_words_errors / max(1, counts.words + counts.output_words)
            found = f" In any order, {percent(share, 0)} of the words match."
        kind = "convention" if folds else "layout"
        share_list = f"{listing(shares)}{hint}.{found}"
        yield f"Some of {label}'s errors may be {kind}, not misreading: {share_list}"


def _few_sources(run: Run) -> Iterator[str]:
    sources = len({run.samples[sample].source for sample in run.compared})
    if 1 < sources < FEW_SOURCES:
        yield f"These figures rest on only {sources} different pages or texts: mind the intervals."
