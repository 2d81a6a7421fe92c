"""The findings: a short sentence for each on the first screen, and the detail in a section."""

from collections.abc import Sequence

from evalkit.findings import DETECTORS
from evalkit.findings.base import Finding, Worded
from evalkit.report.blocks import Block, Cell, Examples, Paragraph, Section, Table
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, first_few, listing, plural

_EXAMPLES, _NAMED_ENGINES = 200, 3
_TITLES = {
    "failed": "Failed reads",
    "truncated": "Answers cut off",
    "loop": "Repeated text",
    "invented": "Extra text",
    "omitted": "Missing text",
    "reversed": "Reversed text",
    "levels_disagree": "Two texts in one file",
    "partial_truth": "Incomplete truth",
    "private_use": "Non-standard characters",
    "order": "Reading order",
    "convention": "Writing conventions",
}
"""Where a kind's own name is not plain."""


def section(run: Run) -> Section | None:
    if not (findings := _gravest_first(run)):
        return None
    kinds = dict.fromkeys(finding.kind for finding in findings)
    of_a_kind = ([each for each in findings if each.kind == kind] for kind in kinds)
    blocks = [block for alike in of_a_kind for block in _blocks(run, alike)]
    answer = Paragraph(f"Look at these {run.noun}s before you rely on the figures.")
    return Section("Findings", blocks, [answer], "errors", leads=False, doubts=doubts(run))


def doubts(run: Run) -> list[str]:
    """One sentence for each thing that was seen, however many engines it was seen in."""
    alike: dict[tuple[bool, str], list[Finding]] = {}
    for finding in _gravest_first(run):
        unworded = f"drew the finding “{_title(finding.kind)}” on {{}}"
        seen = finding.seen if isinstance(finding, Worded) else unworded
        alike.setdefault((finding.engine is None, seen), []).append(finding)
    return [_sentence(run, seen, findings) for (_, seen), findings in alike.items()]


def _gravest_first(run: Run) -> list[Finding]:
    """Those that void a read, by how many they void; then the rest, in their detectors' order."""
    ranks = {
        kind: 0 if detector.voids else place
        for place, detector in enumerate(DETECTORS, 1)
        for kind in detector.kinds
    }
    return sorted(run.findings, key=lambda each: (ranks.get(each.kind, 0), -len(each.samples)))


def _sentence(run: Run, seen: str, findings: Sequence[Finding]) -> str:
    engines = [label for label in run.labels if any(each.engine == label for each in findings)]
    who = listing(engines) or "The truth"
    if len(engines) > _NAMED_ENGINES:
        who = "Every engine" if engines == run.labels else plural(len(engines), "engine")
    samples = {sample for finding in findings for sample in finding.samples}
    where = f"{len(samples):,} of {plural(len(run.samples), run.noun)}"
    if len(samples) == len(run.samples):
        where = f"all {plural(len(samples), run.noun)}" if len(samples) > 1 else f"the {run.noun}"
    if any(len(finding.samples) < len(samples) for finding in findings):
        where += " between them"
    return f"{who} {seen.format(where)}."


def _title(kind: str) -> str:
    return _TITLES.get(kind) or capitalised(kind.replace("_", " "))


def _blocks(run: Run, findings: Sequence[Finding]) -> list[Block]:
    """Of one kind. Advice that holds for all its rows is given once, below them."""
    details = [each.detail if isinstance(each, Worded) else each.text for each in findings]
    advice = [each.advice if isinstance(each, Worded) else "" for each in findings]
    shared = len(set(advice)) == 1
    columns: dict[str, Sequence[Cell | str]] = {
        "About": [Cell(each.engine or "the truth", engine=each.engine) for each in findings],
        f"{run.noun.capitalize()}s": [_link(run, finding) for finding in findings],
        "Detail": details,
        "What to do": [] if shared else advice,
        "Which": [first_few(finding.samples) for finding in findings],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    rows = list(zip(*columns.values(), strict=True))
    table = Table(_title(findings[0].kind), list(columns), rows)
    return [table, Paragraph(advice[0])] if shared and advice[0] else [table]


def _link(run: Run, finding: Finding) -> Cell:
    examples = Examples(finding.engine or run.labels[0], finding.samples[:_EXAMPLES])
    return Cell(plural(len(finding.samples), run.noun), len(finding.samples), examples=examples)
