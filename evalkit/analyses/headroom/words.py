"""The headroom in sentences, which call a level safe only if its whole interval is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.limits import headroom, ladders_of, losses, pages_of
from evalkit.analyses.headroom.losses import page_of
from evalkit.analyses.headroom.pages import BILEVEL, DPI
from evalkit.analyses.headroom.stored import baseline
from evalkit.records import ImageFile
from evalkit.report.cells import known, number, percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, listing, plural, points
from evalkit.synthesis.plain import plain_setting

_SAFE = {
    "resn": "scan{grey} at {} or more",
    "size": "scan{grey} at {} of the present resolution or more{example}",
    "jpeg": "JPEG quality {} is safe{space}",
    "blur": "blur is safe up to {}",
    "sens": "noise is safe up to {}",
    "contrast": "contrast can fade to {} of what it is",
    "skew": "further skew is safe up to {}",
}
_USUAL_DPI = 300
_PARTS = {
    3: "a third",
    4: "a quarter",
    5: "a fifth",
    6: "a sixth",
    7: "a seventh",
    8: "an eighth",
    9: "a ninth",
}


def level(ladder: Ladder, value: float) -> str:
    return f"{number(value * ladder.scale)}{ladder.unit}"


def bounds(ladder: Ladder, row: Row) -> str:
    low, high = (level(ladder, row[end]) if known(row[end]) else "" for end in ("low", "high"))
    if low and high:
        return f"{low.removesuffix(ladder.unit)} to {high}"
    return f"{low} or more" if low else f"{high} or less" if high else ""


def headline(run: Run, engine: str) -> str:
    """The first thing that the engine is shown to bear: as a rule, a resolution."""
    for row in records(headroom(run)):
        if row["engine"] == engine and known(row["safe"]):
            said = _safe(run, ladders_of(run)[row["defect"]], row, briefly=True)
            return f"For {engine}, {said}."
    return (
        f"Keep the {run.noun}s as good as they are: nothing worse is shown to be safe for {engine}."
    )


def advice(run: Run, engine: str) -> str:
    """What the engine can bear."""
    plan, start = run.study.map_plan, baseline(run, engine)
    assert plan
    rows = [row for row in records(headroom(run)) if row["engine"] == engine]
    if obstacle := start.obstacle(engine):
        return obstacle
    found = ladders_of(run)
    safe = [_safe(run, found[row["defect"]], row) for row in rows if known(row["safe"])]
    aim = f"to lose no more than {points(plan.loss or 0)}"
    sentences = []
    if safe:
        sentences.append(f"For {engine} {aim}, with one change at a time: {'; '.join(safe)}.")
    unsafe = [row for row in rows if not known(row["safe"]) and row["verdict"] != "not read"]
    if names := [_guess(found[row["defect"]], row) for row in unsafe]:
        whom = "" if safe else f" for {engine} {aim}"
        sentences.append(f"No change of {listing(names, 'or')} is shown to be safe{whom}.")
    if names := [found[row["defect"]].title for row in rows if row["verdict"] == "not read"]:
        sentences.append(f"{capitalised(listing(names))} could not be tried with {engine}.")
    return " ".join(sentences)


def _safe(run: Run, ladder: Ladder, row: Row, *, briefly: bool = False) -> str:
    if run.study.map and "thrs" in run.study.map.set:
        grey = " in black and white"
    else:
        grey = " in grey" if _has_bilevel(run) else ""
    dpi = number(_USUAL_DPI * row["safe"] / ladder.clean) if ladder.parameter == "size" else ""
    example = "" if briefly else f" ({dpi} dpi, if that is {_USUAL_DPI})"
    space = "" if briefly else space_taken(row["space"])
    return _SAFE[ladder.parameter].format(
        level(ladder, row["safe"]), grey=grey, example=example, space=space
    )


def _guess(ladder: Ladder, row: Row) -> str:
    if not known(row["level"]):
        return ladder.title
    return f"{ladder.title} (the limit may be near {level(ladder, row['level'])})"


def space_taken(share: float) -> str:
    """A clause on the size of JPEG files, as a share of that of the present ones."""
    if not known(share):
        return ""
    if round(share, 1) == 1:
        return ", and takes about the same space"
    if share > 1:
        return f", but takes more space than these files ({share:.1f} times)"
    part = _PARTS.get(round(1 / share), percent(share, 0))
    return f", and takes about {part} of the space"


def _has_bilevel(run: Run) -> bool:
    return any(page.metadata[BILEVEL] for page in pages_of(run))


class Note(NamedTuple):
    text: str
    is_doubt: bool = False
    """Whether it must be read before any figure."""
    remedy: tuple[str, str] | None = None
    """What for, and the option to add."""


def basis(run: Run) -> list[str]:
    """The notes, for the terminal."""
    return [
        note.text + (" {}, add {}.".format(*note.remedy) if note.remedy else "")
        for note in notes(run)
    ]


def notes(run: Run) -> Iterator[Note]:
    """What the advice rests on, and what it cannot tell."""
    plan, pages, noun = run.study.map_plan, pages_of(run), run.noun
    assert plan
    count = len({page_of(page) for page in pages})
    yield Note(
        f"This rests on {plural(count, noun)}, drawn at random. A level is safe if the whole 95% "
        "interval of its loss is within the limit. Changes made together can cost more."
    )
    fixed = listing([plain_setting(*each) for each in plan.set.items()])
    yield Note(
        f"Every degraded {noun} also has {fixed}, whose cost counts in the loss."
        if fixed
        else f"Each defect is added alone, and the {noun}s are otherwise as they are."
    )
    limits = headroom(run).query("verdict != 'unreadable'")
    if len({page.source for page in pages}) == 1:
        text = f"One {noun} gives no interval, so no level can be called safe: add {noun}s."
        yield Note(text, is_doubt=True)
    elif (limits["safe"].isna() | (limits["verdict"] == "undecided")).any():
        remedy = f"To read more {noun}s, if there are any", f"--budget {2 * plan.budget}"
        yield Note("More reads may settle more.", remedy=remedy)
    if plan.without_truth:
        yield Note(
            f"There is no truth: a loss is how far an engine moves from its own reading of the "
            f"{noun} as it is, less what a harmless change moves it. That says nothing of its "
            "accuracy.",
            is_doubt=True,
        )
    for engine in run.labels:
        start = baseline(run, engine)
        if plan.without_truth and start.rate > (plan.loss or 0) and not start.obstacle(engine):
            yield Note(
                f"A harmless change alters {percent(start.rate, 1)} of {engine}'s reading, which "
                "is more than the loss looked for, so its limits are rough.",
                is_doubt=True,
            )
        if left_out := count - len(start.pages):
            yield Note(f"{engine} failed on {plural(left_out, noun)} before any defect: left out.")
        if failed := int(losses(run).query("engine == @engine")["failed"].sum()):
            yield Note(
                f"{engine} failed on {plural(failed, 'read')}, where all text counts as lost."
            )
    if "resolution" in ladders_of(run) and isinstance(pages[0].image, ImageFile):
        if not all(page.metadata[DPI] for page in pages):
            remedy = f"For an answer in dpi, if it is {_USUAL_DPI}", f"--dpi {_USUAL_DPI}"
            yield Note("The resolution is unknown.", remedy=remedy)
        if _has_bilevel(run) and "thrs" not in plan.set:
            remedy = "For a scanner that stays black and white", "--set thrs=0.5"
            yield Note("Black-and-white pages turn grey when they shrink or blur.", remedy=remedy)
