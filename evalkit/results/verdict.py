"""Whether the findings leave the ranking standing."""

from collections import Counter
from collections.abc import Sequence

from evalkit.findings.base import ERRORS, Detector
from evalkit.results.run import Run, view
from evalkit.results.runaway import runaways
from evalkit.results.totals import ranking, totals
from evalkit.support.wording import listing

_SOME, _MOST = 0.1, 0.5
"""Shares of the samples in a script that every engine lacks, or that the leader alone does."""
_IN_ANY_ORDER = ("order_free_accuracy", "bag_of_words_error")


@view
def withheld(run: Run) -> str | None:
    """Why no engine may be called the best, if a finding or a runaway page could reverse that."""
    if not run.compared:
        return None
    leader, *rivals = ranking(run)
    against_truth = (finding for found in run.found.values() for finding in found)
    lacking = {f.engine: f.samples for f in against_truth if f.kind == "wrong_script"}
    every = len(lacking) == len(run.labels)
    if len(lacking.get(leader, ())) > len(run.compared) * (_SOME if every else _MOST):
        who = "every engine" if rivals and every else leader
        return f"No verdict: {who} lacks a script of the truth. Settle that first."
    raised = [
        detector
        for detector, found in run.found.items()
        if found and not (detector.name == "order" and run.rate.name in _IN_ANY_ORDER)
    ]
    for rival in rivals:
        alone = [detector for detector in raised if _overtakes(run, rival, leader, [detector])]
        if alone or (len(raised) > 1 and _overtakes(run, rival, leader, raised)):
            found = (finding for detector in alone or raised for finding in run.found[detector])
            kinds = list(dict.fromkeys(finding.kind.replace("_", " ") for finding in found))
            return (
                f"No verdict: what was found ({listing(kinds)}) could reverse the ranking of "
                f"{leader} and {rival}. Settle that first."
            )
    for runaway in runaways(run):
        if runaway.overtaken == leader:
            return f"No verdict: {leader} is ahead of {runaway.engine} only by runaway text."
    return None


def _overtakes(run: Run, rival: str, leader: str, detectors: Sequence[Detector]) -> bool:
    """Whether the lead is gone without the void samples, and the errors that are explained."""
    void = {
        sample
        for detector in detectors
        for finding in run.found[detector]
        # A file with two texts may have been scored by the wrong one.
        if (detector.voids or (finding.kind == "levels_disagree" and finding.engine))
        and finding.engine in (rival, leader, None)
        for sample in finding.samples
    }
    if void >= set(run.compared) and not any(
        f.engine != rival for detector in detectors for f in run.found[detector]
    ):
        return False  # The rival read nothing at all.
    if any(detector.name == "levels_disagree" for detector in detectors):
        files = filter(None, (run.samples[name].truth_file for name in run.compared))
        # Each character in doubt may be wrong for one engine and right for the other.
        in_doubt = 2 * sum(doubt.characters for file in files for doubt in file.doubts)
        ours, theirs = (totals(run)[e].counts["character_errors"] for e in (leader, rival))
        if 0 < theirs - ours <= in_doubt:
            return True
    (was, now), (rival_was, rival_now) = (_loss(run, e, detectors, void) for e in (leader, rival))
    return was < rival_was and rival_now <= now


def _loss(
    run: Run, engine: str, detectors: Sequence[Detector], void: set[str]
) -> tuple[float, float]:
    """By the run's rate, before and after. It is taken to shrink as the character errors do."""
    total, explained = totals(run)[engine], Counter[str]()
    value = total.rates[run.rate.name].value or 0
    loss = 1 - value if run.rate.higher_is_better else value
    for detector in detectors:
        for sample, evidence in run.evidence.of(detector, engine).items():
            explained[sample] += 0 if detector.voids else int(evidence.get(ERRORS, 0))
    counted = "order_free_errors" if run.rate.name in _IN_ANY_ORDER else "character_errors"
    errors = {read.sample: read.counts[counted] for read in run.plain_reads[engine] if read.counts}
    gone = sum(errors.get(sample, 0) for sample in void)
    gone += sum(min(n, errors.get(s, 0)) for s, n in explained.items() if s not in void)
    return loss, loss * (1 - gone / max(total.counts[counted], 1))
