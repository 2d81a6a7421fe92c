"""What agreement allows one to say, for the terminal, a notebook and the report alike."""

from evalkit.analyses.agreement.stats import CLOSE, FEWEST_ENGINES
from evalkit.analyses.agreement.views import (
    alike,
    engine_rows,
    estimates,
    pair_distances,
    witnesses,
)
from evalkit.report.blocks import Cell
from evalkit.report.cells import count_cell, engine_cell, number_cell, percent, percent_cell
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, first_few, listing, plural

_FEW_CHARACTERS, _POOR = 2_000, 0.1


def columns(run: Run) -> dict[str, list[Cell]]:
    """Each has a cell for each engine."""
    rows = engine_rows(run)
    found = {"Engine": [engine_cell(row["engine"]) for row in rows]}
    if any(row["estimated_cer"] is not None for row in rows):
        found["Estimated CER"] = [percent_cell(row["estimated_cer"], 1) for row in rows]
    for name in ("samples", "failed", "empty", "characters"):
        heading = capitalised(name.replace("sample", run.noun))
        found[heading] = [count_cell(row[name]) for row in rows]
    if any(row["seconds"] is not None for row in rows):
        found[f"Seconds a {run.noun}"] = [number_cell(row["seconds"]) for row in rows]
    return found


def table(run: Run) -> list[list[str]]:
    """The header, and a row for each engine."""
    found = columns(run)
    return [list(found), *([c.text for c in row] for row in zip(*found.values(), strict=True))]


def hint(run: Run) -> str:
    pages = f"{plural(len(run.untranscribed), run.noun)} without truth"
    if len(run.labels) == 1:
        return (
            f"{run.labels[0]} read {pages}. With no other engine to compare, nothing can be said "
            f"of its error: add two more, or transcribe a few {run.noun}s."
        )
    if is_estimated(run):
        known = sorted((e, label) for label, e in estimates(run).items() if e is not None)
        figures = listing([f"{percent(error, 1)} for {label}" for error, label in known])
        return (
            f"On {pages}, agreement suggests a character error rate (CER) of about {figures}. "
            "This is a hint, not a measurement: mistakes that engines share go unseen, and count "
            "against an engine that avoids them."
        )
    needed = f"An estimate for each takes text from {FEWEST_ENGINES} unlike engines."
    if not (pairs := pair_distances(run)):
        return f"No two engines gave text for the same one of {pages}. {needed}"
    (one, other), apart = max(pairs.items(), key=lambda pair: pair[1])
    if not apart:
        return f"On {pages}, the texts are the same, which does not make them right. {needed}"
    return (
        f"On {pages}, {one} and {other} differ in {percent(apart, 1)} of their characters, so at "
        f"least one has about half that many errors or more. This hint cannot say which. {needed}"
    )


def is_estimated(run: Run) -> bool:
    """An engine that read no page with text is all errors, but agreement had no part in that."""
    pages = [page for page in run.untranscribed.values() if page.size]
    return any(
        error is not None and any(page.lengths[number] for page in pages)
        for number, error in enumerate(estimates(run).values())
    )


def _characters_compared(run: Run) -> float:
    groups = [[run.labels.index(label) for label in group] for group in witnesses(run)]
    return sum(
        page.size
        for page in run.untranscribed.values()
        if sum(any(page.lengths[n] for n in group) for group in groups) >= FEWEST_ENGINES
    )


def _lone_finds(run: Run) -> list[str]:
    """Numbers and single words cannot be told from what an engine makes of specks."""
    blank = {name: page for name, page in run.untranscribed.items() if not page.size}
    return [
        f"The estimates leave out {plural(len(names), run.noun)} where only {label} found "
        f"anything ({first_few(names)}). If that is real text, the others have more errors "
        f"than shown; if not, {label} has."
        for number, label in enumerate(run.labels)
        if (names := [name for name, page in blank.items() if page.lengths[number]])
    ]


def cautions(run: Run) -> list[str]:
    said = [
        f"{listing(group)} are one program or give nearly the same text, so they count as one "
        "engine: their agreement shows nothing."
        for group in witnesses(run)
        if len(group) > 1
    ]
    if is_estimated(run):
        pairs = {pair: d for pair, d in pair_distances(run).items() if not alike(run, *pair)}
        closest = min(pairs, key=pairs.__getitem__)
        to_rest = (d for pair, d in pairs.items() if len({*pair} & {*closest}) == 1)
        if pairs[closest] > _POOR:
            said.append(
                f"Even the closest two engines differ in {percent(pairs[closest], 0)} of their "
                "characters, so these figures are rough: a good engine beside poor ones looks "
                "worse than it is."
            )
        elif pairs[closest] <= CLOSE * min(to_rest, default=0):
            said.append(
                f"{listing(closest)} are far closer to each other than to the rest: either both "
                "read well, or they make the same mistakes."
            )
        if _characters_compared(run) < _FEW_CHARACTERS:
            said.append(
                f"There is little text that {FEWEST_ENGINES} unlike engines all read, so a few "
                "characters can change the order."
            )
        said += _lone_finds(run)
    if cached := [r["engine"] for r in engine_rows(run) if 2 * r["cached"] > r["samples"]]:
        said.append(f"Times of {listing(cached)} were mostly measured in an earlier run.")
    return said


def next_step(run: Run, folder: str | None) -> list[str]:
    """`folder` is the results folder as it is to be typed, if there is one."""
    if run.notes.answers or not any(pair_distances(run).values()):
        return []
    step = f"evalkit review {folder}" if folder else "add --out DIR, then run evalkit review DIR"
    return [f"To settle which engine to use, judge 100 places where they differ: {step}"]
