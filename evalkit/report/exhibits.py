"""What the explorer shows of a sample beside its text. page_files/exhibits.js sets it.

Exhibits are large, and need each answer parsed again. So the worst samples get them, for as long
as there is room: raw answers and structure each have their own.
"""

import codecs
import json
import zlib
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from evalkit.engines.scrubbing import discreet
from evalkit.records import Document, EngineInfo, Original
from evalkit.report import exhibits_boxes, exhibits_structure
from evalkit.results.run import Run, view
from evalkit.results.tallies import Scored
from evalkit.stats.intervals import divide

RAW_CHARACTERS = 20_000
"""Of one answer: the whole of a page's TSV, or enough hOCR to see what an engine does."""
RAW_BYTES = 750_000
STRUCTURE_BYTES = 3_000_000
MOST_SAMPLES = 500
_PAST_THE_CUT = 2000
"""So much more is scrubbed, lest the cut leave half of a path that no longer looks like one."""

Exhibit = dict[str, Any]


def exhibits(run: Run, sample: str, *, whole: bool = False) -> Exhibit:
    """JSON-ready, and empty for plain text with no raw answer. With `whole`, none is left out."""
    if whole:
        return _structure(run, sample) | _raw_answers(run, sample)
    (structured, of_structure), (raw, of_raw) = _kept(run)
    found = of_structure.get(sample, {}) | of_raw.get(sample, {})
    no_structure = structured and run.samples[sample].truth_file and sample not in of_structure
    if no_structure or (raw and sample not in of_raw):
        found["left_out"] = "structure" if no_structure else "raw"
    return found


@view
def _kept(run: Run) -> list[tuple[bool, dict[str, Exhibit]]]:
    """Of structure and of raw answers: whether there are any, and those that there is room for."""
    reads = run.reads.assign(wrong=divide(*run.rate.terms(run.reads)))
    worst = reads.groupby("sample", sort=False)["wrong"].mean().fillna(0)
    names = list(worst.sort_values(ascending=False, kind="stable").index)

    def while_room_lasts(make: Callable[[Run, str], Exhibit], room: int) -> dict[str, Exhibit]:
        made: dict[str, Exhibit] = {}
        for name in names[:MOST_SAMPLES]:
            made[name] = make(run, name)
            if (room := room - len(json.dumps(made[name], separators=(",", ":")))) < 0:
                break
        return made

    both = while_room_lasts(_structure, STRUCTURE_BYTES), while_room_lasts(_raw_answers, RAW_BYTES)
    return [(any(each.values()), each) for each in both]


@view
def _offered(run: Run, engine: str) -> set[str]:
    """The names of the counts that are not 0 on every sample."""
    return {name for read in run.counted[engine] for name, count in read.counts.items() if count}


def _structure(run: Run, name: str) -> Exhibit:
    sample = run.samples[name]
    if not sample.truth_file or sample.truth is None:
        return {}
    first: Scored | None = None
    reads: list[Exhibit] = []
    for engine in run.labels:
        outcome = run.outcome(name, engine)
        if not outcome:
            reads.append({})
            continue
        read = Scored(sample, outcome, run.rules, first)
        first = first or read
        boxes = exhibits_boxes.of_read(read, _offered(run, engine))
        reads.append(exhibits_structure.of_read(read) | boxes)
    if not first or not any(reads):
        return {}
    return {"truth": exhibits_structure.of_truth(first.truth_document), "reads": reads}


def _raw_answers(run: Run, sample: str) -> Exhibit:
    answers = [_raw_answer(run, sample, engine) for engine in run.engines]
    return {"raw": answers} if any(answers) else {}


def _raw_answer(run: Run, sample: str, engine: EngineInfo) -> Exhibit | None:
    """None where it would show nothing new: a plain file of the user's, or the text as scored."""
    given = outcome.recognition if (outcome := run.outcome(sample, engine.label)) else Document()
    if not (given.originals or run.samples[sample].is_read):
        return None
    encoding = engine.parsing.get("encoding")
    text = "\n".join(_decoded(each, encoding) for each in given.originals) or given.text
    if text.strip() == run.rules.normalise(given.text).strip():
        return None
    scrubbed = discreet(text[: RAW_CHARACTERS + _PAST_THE_CUT])
    packed = zlib.compress(scrubbed[:RAW_CHARACTERS].encode(errors="replace"))
    cut = {"cut": [RAW_CHARACTERS, len(text)]} if len(text) > RAW_CHARACTERS else {}
    return {"deflated": b64encode(packed).decode(), **cut}


def _decoded(original: Original, encoding: object) -> str:
    data = zlib.decompress(original.compressed)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):  # XML needs no one to say so.
        encoding = "utf-16"
    return data.decode(str(encoding or original.encoding), "replace").removeprefix("\ufeff")
