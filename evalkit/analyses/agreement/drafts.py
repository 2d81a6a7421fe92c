"""The vote's text, for a person to correct."""

from collections.abc import Iterator

from evalkit.analyses.agreement.views import alike, estimates
from evalkit.analyses.voting.stats import vote
from evalkit.results.disagreement import texts_of, written
from evalkit.results.run import Run
from evalkit.scoring.rules import Rules

_WORST_VOTER, _SLACK = 3, 0.01
"""An engine with this many times the errors of the first, and more, spoils a vote."""


def _error_where_read(run: Run, label: str) -> float:
    """The pages that an engine lost say nothing of its vote on the others."""
    error, number = estimates(run)[label], run.labels.index(label)
    pages = run.untranscribed.values()
    read = sum(page.size for page in pages if page.lengths[number])
    if error is None or not read:
        return 1
    return 1 - (1 - error) * sum(page.size for page in pages) / read


def drafts(run: Run) -> Iterator[tuple[str, str]]:
    """Each sample without truth, and its text in lines. No fold is applied to it."""
    errors = {label: _error_where_read(run, label) for label in run.labels}
    ranked, plain = sorted(run.labels, key=errors.__getitem__), Rules()
    for name in run.untranscribed:
        reads = {label: read for label in ranked if (read := run.scored(label, name))}
        voters: list[str] = []
        for label, text in texts_of(reads).items():
            is_fit = not voters or errors[label] <= _WORST_VOTER * errors[voters[0]] + _SLACK
            if text and is_fit and not any(alike(run, label, voter) for voter in voters):
                voters.append(label)
        yield name, vote(["\n".join(plain.lines(written(reads[v]))) for v in voters], plain)
