"""A review's verdict and its limits, in words."""

from evalkit.analyses.review.outcome import Difference, Reviewed
from evalkit.support.wording import listing, plural

_WORTH_ASKING = 1000


def verdicts(found: Reviewed, truth_mistakes: int) -> list[str]:
    said = [_verdict(found)] if found.differences else []
    if found.truth_checked:
        said.append(
            f"Of {plural(found.truth_checked, 'reviewed place')} where all engines agree against "
            f"the truth, the truth is likely wrong in {truth_mistakes:,}."
        )
    return said


def _points(share: float | None) -> str:
    return f"{100 * abs(share or 0):,.{3 if 0 < abs(share or 0) < 1e-4 else 2}f}"


def _verdict(found: Reviewed) -> str:
    if not (leader := found.leader):
        return "No verdict: no answer is about the present results. Review again."
    rivals = found.rivals(leader)
    by = f"By a review of {plural(found.answered - found.set_aside - found.truth_checked, 'place')}"
    if found.best:
        near = max(rivals, key=lambda each: each.value or 0)
        least, most = _points(near.high), _points(near.low)
        bounds = f" ({least} to {most})" * (least != most)
        return (
            f"{by}, {leader} is the most accurate on these pages: its character error rate is "
            f"{_points(near.value)} points{bounds} below that of {near.against}."
        )
    if new := [each.against for each in rivals if each.value is None]:
        return (
            f"No verdict: no answer is about the present output of {listing(new)}. "
            "Review again: the new round adds to the answers so far."
        )
    close = [each for each in rivals if (each.high or 0) >= 0]
    names = listing([each.against for each in close])
    if all(each.low == each.high == 0 for each in close):
        return f"{by}, {leader} makes as many errors as {names} on these pages."
    return (
        f"{by}, {leader} cannot yet be told from {names}: to choose {leader} costs at most "
        f"{_points(max(each.high or 0 for each in close))} points of character error rate. "
        + _next_step(found.answers_to_settle)
    )


def _next_step(more: int | None) -> str:
    if more and more <= _WORTH_ASKING:
        return (
            f"About {plural(more, 'more answer')} would settle it, if they go as these did: "
            f"review again, with --count {more}."
        )
    if more:
        return f"Settling it would take about {more:,} more answers: choose by speed or cost."
    return "The answers so far show no lead that more of them would settle."


def needed(difference: Difference) -> str:
    more = difference.answers_to_settle
    return "settled" if more == 0 else "no telling" if more is None else f"about {more:,}"


def cautions(found: Reviewed, samples: int) -> list[str]:
    said = []
    if found.leader:
        said.append(
            "A review cannot see text that all engines missed, nor judge reading order. "
            "It takes the answers to be right."
        )
        if found.pages < samples:
            said.append(f"It was drawn from {found.pages:,} of the {samples:,} samples.")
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
