"""A review's verdict and its limits, in words."""

from evalkit.analyses.review.outcome import Difference, Reviewed
from evalkit.support.wording import listing, plural

WORTH_ASKING = 1000
"""Answers."""


def verdicts(found: Reviewed, truth_mistakes: int) -> list[str]:
    """What to do, and then the figures behind it."""
    said = list(_verdict(found)) if found.differences else []
    if found.truth_checked:
        said += [
            f"Correct {plural(truth_mistakes, 'likely mistake')} in the truth."
            if truth_mistakes
            else "The review found no mistake in the truth.",
            f"Of {plural(found.truth_checked, 'reviewed place')} where all engines agree against "
            f"the truth, the truth is likely wrong in {truth_mistakes:,}.",
        ]
    return said


def _points(share: float | None) -> str:
    size = abs(share or 0)
    digits = 3 if 0 < size < 1e-4 else 2
    return f"{100 * size:,.{digits}f}"


def _verdict(found: Reviewed) -> tuple[str, str]:
    if not (leader := found.leader):
        return "Review again.", "No verdict: no answer is about the present results."
    rivals = found.rivals(leader)
    by = f"By a review of {plural(found.answered - found.set_aside - found.truth_checked, 'place')}"
    if found.best:
        near = max(rivals, key=lambda each: each.value or 0)
        least, most = _points(near.high), _points(near.low)
        bounds = f" (95% interval {least} to {most})" if least != most else ""
        return f"Choose {leader}.", (
            f"{by}, {leader} is the most accurate on these pages: it makes {_points(near.value)} "
            f"fewer errors in 100 characters than {near.against}{bounds}."
        )
    if new := [each.against for each in rivals if each.value is None]:
        return "Review again.", (
            f"No verdict: no answer is about the present output of {listing(new)}. "
            "A new round adds to the answers so far."
        )
    close = [each for each in rivals if (each.high or 0) >= 0]
    names = [each.against for each in close]
    tied = listing([leader, *names])
    if all(each.low == each.high == 0 for each in close):
        return f"{tied} tie.", f"{by}, they make as many errors as each other on these pages."
    figures = (
        f"{by}, {leader} cannot yet be told from {listing(names)}: to choose {leader} costs at "
        f"most {_points(max(each.high or 0 for each in close))} errors in 100 characters."
    )
    more = found.answers_to_settle
    if more and more <= WORTH_ASKING:
        headline = f"No clear winner yet: review about {plural(more, 'more place')}."
        return headline, f"{figures} That many more would settle it, if they go as these did."
    return f"No clear winner: choose among {tied} by speed or price.", (
        f"{figures} Settling it would take about {more:,} more answers."
        if more
        else f"{figures} The answers so far show no lead that more of them would settle."
    )


def needed(difference: Difference) -> str:
    more = difference.answers_to_settle
    return "settled" if more == 0 else "no telling" if more is None else f"about {more:,}"


def cautions(found: Reviewed, samples: int, noun: str) -> list[str]:
    said = []
    if found.leader:
        said.append(
            "A review cannot see text that all engines missed, nor judge reading order. "
            "It takes the answers to be right."
        )
        if found.pages < samples:
            said.append(f"It was drawn from {found.pages:,} of the {samples:,} {noun}s.")
        if found.cannot_tell:
            said.append(
                f"The intervals allow for any reading at the {plural(found.cannot_tell, 'place')} "
                'answered "cannot tell", and at others like them.'
            )
    if found.passed_over:
        said.append(
            f"{plural(found.passed_over, 'place')} before the last one answered had no answer, "
            "which widens the intervals. The next round asks for them first."
        )
    if found.set_aside:
        said.append(
            f"Kept, but not used: {plural(found.set_aside, 'answer')} about other output, pages or "
            "rules than these. They count again if those return."
        )
    return said
