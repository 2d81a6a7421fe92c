"""Each output beside its truth, or else the nearest other output, as runs that match or differ."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.records import ImageFile, Sample
from evalkit.results.disagreement import lenient, side_by_side, written
from evalkit.results.places import Size, difference_boxes
from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.score import Score
from evalkit.scoring.written import as_written, error_spans
from evalkit.store.packing import pack

Difference = list[Any]


def _pair(read: Scored, siblings: Iterable[Scored]) -> Score | None:
    if read.sample.truth is not None:
        return read
    rules, text = lenient(read.rules), written(read)
    others = (written(other) for other in siblings if other is not read)
    pairs = (Score(other, text, rules) for other in others if text and other.strip())
    return min(pairs, key=lambda each: each.character_errors or math.inf, default=None)


def _runs(read: Scored, siblings: Mapping[str, Scored]) -> list[Any]:
    if (pair := _pair(read, siblings.values())) is None:
        return [read.outcome.recognition.text]
    text = pair.given_truth if read.sample.truth is None else read.sample.truth
    if not (spans := error_spans(pair)):
        return [text] if text else []
    rules, truth, output = pair.rules, "".join(pair.alignment.truth), pair.output
    lost = as_written(text, truth, [span[:2] for span in spans], rules)
    shown = put = [output[low:high] for _, _, low, high in spans]
    if rules.fold or rules.equivalences:
        given = pair.given_output
        places = as_written(given, output, [span[2:] for span in spans], rules)
        shown = [given[low:high].replace("\n", rules.line_break) for low, high in places]
    runs: list[Any] = []
    done = 0
    for span, (start, end), compared, wrote in zip(spans, lost, put, shown, strict=True):
        both, counted = (text[start:end], wrote), (truth[span[0] : span[1]], compared)
        runs += text[done:start], both if both == counted else (*both, {"counted": counted})
        done = end
    return list(filter(None, [*runs, text[done:]]))


def _count(batch: Batch) -> dict[str, dict[str, str]]:
    samples = side_by_side(batch)
    # Each stays packed until it is wanted: as lists, those of a large run would take gigabytes.
    return {
        e: {r.sample.id: pack(_runs(r, samples[r.sample.id])) for r in reads}
        for e, reads in batch.reads.items()
    }


DIFFERENCES = Tally("differences", 3, _count)


@view
def _packed(run: Run) -> dict[str, dict[str, str]]:
    packed: dict[str, dict[str, str]] = {label: {} for label in run.labels}
    for batch in run.tallied(DIFFERENCES):
        for label, reads in batch.items():
            packed[label] |= reads
    return packed


def marked(
    run: Run, engine: str, sample: str, boxes: bool = False
) -> list[str | Difference] | None:
    """The truth as it was written, cut into runs. None if there is no outcome.

    A run is a string that was read right, or a difference: `[truth, output]`, or
    `[truth, output, more]`, where `more` has either or both of

    - "counted": `[truth, output]` as the rules compared them, if that is not as written (a line
      break is a space; a capital is folded). A confusion in an address is this pair.
    - "box": `[left, top, right, bottom]` in the image's own pixels. Only with `boxes`, which
      parses and aligns the answer again. It does not say which of several pages it is on.

    Without truth, the nearest other engine's text stands for it.
    """
    if not (packed := _packed(run)[engine].get(sample)):
        return None
    runs: list[str | Difference] = json.loads(packed)
    found = [each for each in runs if not isinstance(each, str)] if boxes else []
    if found and (read := run.scored(engine, sample)):
        others = (run.scored(label, sample) for label in run.labels if label != engine)
        pair = _pair(read, filter(None, others)) or read
        places = difference_boxes(read, pair, _size(read.sample))
        for difference, box in zip(found, places, strict=True):
            if box:
                difference[2:] = [more(difference) | {"box": list(box)}]
    return runs


def more(difference: Difference) -> dict[str, Any]:
    return difference[2] if len(difference) > 2 else {}


def counted(difference: Difference) -> tuple[str, str]:
    """A difference as (truth, output) under the rules, which is how confusions are counted."""
    truth, output = more(difference).get("counted", difference[:2])
    return truth, output


def _size(sample: Sample) -> Size | None:
    from evalkit.formats import pdf
    from evalkit.formats.images import read_headers

    if isinstance(image := sample.image, ImageFile) and not sample.defects:
        with suppress(EvalkitError, OSError, IndexError):
            if pdf.is_pdf(image.path):
                return pdf.page_canvas(image.path, image.page or 1, image.dpi)[0]
            return read_headers(image.path)[(image.page or 1) - 1].size
    return None
