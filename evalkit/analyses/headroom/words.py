"""The headroom in sentences, which call a level safe only if its whole interval is."""

from __future__ import annotations

from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.limits import headroom, ladders_of, losses, pages_of
from evalkit.analyses.headroom.losses import page_of
from evalkit.analyses.headroom.pages import BILEVEL, DPI
from evalkit.analyses.headroom.stored import baseline
from evalkit.records import ImageFile
from evalkit.report.cells import known, number, percent
from evalkit.report.figures import Row, records
from evalkit.results.run import Run
from evalkit.support.wording import as_text, capitalised, listing, plural, points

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
_PARTS = {3: "third", 4: "quarter", 5: "fifth", 6: "sixth", 7: "seventh", 8: "eighth", 9: "ninth"}


def level(ladder: Ladder, value: float) -> str:
    return f"{number(value * ladder.scale)}{ladder.unit}"


def bounds(ladder: Ladder, row: Row) -> str:
    ends = [number(row[end] * ladder.scale) if known(row[end]) else "?" for end in ("low", "high")]
    return " to ".join(ends) if ends != ["?", "?"] else ""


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
    sentences = [f"For {engine} {aim}, with one change at a time: {'; '.join(safe)}."] * bool(safe)
    unsafe = [row for row in rows if not known(row["safe"]) and row["verdict"] != "not read"]
    if names := [_guess(found[row["defect"]], row) for row in unsafe]:
        whom = "" if safe else f" for {engine} {aim}"
        sentences.append(f"No change of {listing(names, 'or')} is shown to be safe{whom}.")
    if names := [found[row["defect"]].title for row in rows if row["verdict"] == "not read"]:
        sentences.append(f"{capitalised(listing(names))} could not be tried with {engine}.")
    return " ".join(sentences)


def _safe(run: Run, ladder: Ladder, row: Row) -> str:
    is_thresholded = run.study.map and "thrs" in run.study.map.set
    grey = " in black and white" if is_thresholded else " in grey" * _has_bilevel(run)
    dpi = number(_USUAL_DPI * row["safe"] / ladder.clean) if ladder.parameter == "size" else ""
    example = f" ({dpi} dpi, if that is {_USUAL_DPI})"
    return _SAFE[ladder.parameter].format(
        level(ladder, row["safe"]), grey=grey, example=example, space=space_taken(row["space"])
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
    parts = round(1 / share)
    part = f"a{'n' * (parts == 8)} {_PARTS[parts]}" if parts in _PARTS else percent(share, 0)
    return f", and takes about {part} of the space"


def _has_bilevel(run: Run) -> bool:
    return any(page.metadata[BILEVEL] for page in pages_of(run))


def basis(run: Run) -> list[str]:
    """What the advice rests on, and what it cannot tell."""
    plan, pages = run.study.map_plan, pages_of(run)
    assert plan
    count = len({page_of(page) for page in pages})
    noun = run.noun
    notes = [
        f"This rests on {plural(count, noun)}, drawn at random. A level is safe if the whole 95% "
        "interval of its loss is within the limit. Changes made together can cost more."
    ]
    limits = headroom(run).query("verdict != 'unreadable'")
    if len({page.source for page in pages}) == 1:
        notes.append("One page gives no interval, so no level can be called safe: add pages.")
    elif (limits["safe"].isna() | (limits["verdict"] == "undecided")).any():
        notes.append("A larger --budget reads more pages, if there are any, and may settle more.")
    if plan.set:
        fixed = listing([f"{name}={as_text(value)}" for name, value in plan.set.items()])
        notes.append(f"Every degraded page also has {fixed}, whose cost counts in the loss.")
    if plan.without_truth:
        notes.append(
            "There is no truth: a loss is how far an engine moves from its own reading of the page "
            "as it is, less what a harmless change moves it. That says nothing of its accuracy."
        )
    for engine in run.labels:
        start = baseline(run, engine)
        if plan.without_truth and start.rate > (plan.loss or 0) and not start.obstacle(engine):
            notes.append(
                f"A harmless change alters {percent(start.rate, 1)} of {engine}'s reading, which "
                "is more than the loss looked for, so its limits are rough."
            )
        if left_out := count - len(start.pages):
            notes.append(
                f"{engine} failed on {plural(left_out, noun)} before any defect: left out."
            )
        if failed := losses(run).query("engine == @engine")["failed"].sum():
            notes.append(
                f"{plural(int(failed), 'failed read')} of {engine} count as all text lost."
            )
    if "resolution" in ladders_of(run) and isinstance(pages[0].image, ImageFile):
        if not all(page.metadata[DPI] for page in pages):
            notes.append("The resolution is unknown: give it with --dpi to get an answer in dpi.")
        if _has_bilevel(run) and "thrs" not in plan.set:
            notes.append(
                "Black-and-white pages turn grey when they shrink or blur. For a scanner that "
                "stays black and white, add --set thrs=0.5."
            )
    return notes
