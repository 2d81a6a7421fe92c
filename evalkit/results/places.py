"""Where on the image each difference lies, by the boxes of the output's words or the truth's."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from math import isclose

from evalkit.records import Box, Document, ImageFile, Sample
from evalkit.results.tallies import Scored
from evalkit.scoring.alignment import sources
from evalkit.scoring.pair import Pair
from evalkit.scoring.written import Stretch, as_written, error_spans

_SAME_ASPECT = 0.03
_NARROW, _WIDE = frozenset(" .,:;!'’‘|()-fijlrtI"), frozenset("mwMW—")
_PLAUSIBLE_WIDTH = (0.15, 1.0)
"""Of a letter, in heights of its line. Beyond it the line has gaps, or is no single line."""

Size = tuple[int, int]


def difference_boxes(read: Scored, pair: Pair, size: Size | None) -> list[Box | None]:
    """For each of the pair's runs of errors. `pair` has the read's output, and `size` its image."""
    spans, sample = error_spans(pair), read.sample
    document = read.outcome.recognition if sample.truth is None else read.output_document
    output = _Words(pair.given_output, document, scale_of(document, sample, size, sample.is_read))
    drawn = read.truth_document if sample.truth_file and is_as_drawn(sample) else Document()
    truth = _Words(pair.given_truth, drawn, scale_of(drawn, sample, size, False))
    compared = "".join(pair.alignment.truth)
    lost = as_written(pair.given_truth, compared, [span[:2] for span in spans], pair.rules)
    put = as_written(pair.given_output, pair.output, [span[2:] for span in spans], pair.rules)
    boxes = []
    for in_truth, in_output in zip(lost, put, strict=True):
        is_omitted = in_output[0] == in_output[1]
        first = truth.holding(in_truth) if is_omitted else output.holding(in_output)
        boxes.append(first or output.beside(in_output) or truth.beside(in_truth))
    return boxes


def is_as_drawn(sample: Sample) -> bool:
    """Whether boxes in its truth can still be where the print is."""
    return isinstance(sample.image, ImageFile) and not (sample.defects or sample.image.following)


def has_zones(sample: Sample) -> bool:
    return isinstance(sample.image, ImageFile) and bool(sample.image.zones)


def scale_of(
    document: Document, sample: Sample, size: Size | None, was_read: bool
) -> tuple[float, float] | None:
    """From a document's units to the pixels of an image of `size`, or None if nothing says how."""
    if size and document.page_size and all(document.page_size) and not has_zones(sample):
        across, down = size[0] / document.page_size[0], size[1] / document.page_size[1]
        is_cropped = document.in_pixels and not isclose(across, down, rel_tol=_SAME_ASPECT)
        return None if is_cropped else (across, down)
    # A PDF has no pixels of its own, so boxes count in ours only if read on or moved to them.
    is_pdf = isinstance(sample.image, ImageFile) and sample.image.path.lower().endswith(".pdf")
    is_ours = was_read or any(original.way_back for original in document.originals)
    return (1, 1) if document.in_pixels and (is_ours or not is_pdf) else None


def lines_of(boxes: Sequence[Box]) -> list[Box]:
    """The boxes, with those that follow each other on a line made one."""
    lines = [boxes[0]]
    for box in boxes[1:]:
        last = lines[-1]
        shared = min(last[3], box[3]) - max(last[1], box[1])
        if 2 * shared > min(last[3] - last[1], box[3] - box[1]):
            lines[-1] = around([last, box])
        else:
            lines.append(box)
    return lines


def around(boxes: Sequence[Box]) -> Box:
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def part_of_line(box: Box, line: str, start: int, end: int) -> Box:
    """About where a stretch of a line is printed; the whole box where that cannot be judged."""
    left, top, right, bottom = box
    edges = [0, *accumulate(map(_width, line))]
    directions = {unicodedata.bidirectional(character) for character in line}
    leftward = bool(directions & {"R", "AL"})
    letter = (right - left) / (edges[-1] or 1)
    is_even = _PLAUSIBLE_WIDTH[0] <= letter / max(bottom - top, 1) <= _PLAUSIBLE_WIDTH[1]
    if not is_even or "\n" in line or (leftward and "L" in directions):
        return box
    # A letter more on each side allows for the error of the estimate.
    near, far = max(edges[start] - 1, 0) * letter, min(edges[end] + 1, edges[-1]) * letter
    low, high = (right - far, right - near) if leftward else (left + near, left + far)
    return round(low), top, round(high), bottom


def _width(character: str) -> float:
    """In widths of a common small letter."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    if character in _WIDE or unicodedata.east_asian_width(character) in "WF":
        return 1.7
    return 0.6 if character in _NARROW else 1.35 if character.isupper() else 1


class _Words:
    """The runs of a text between white space, with their boxes."""

    def __init__(self, text: str, document: Document, scale: tuple[float, float] | None) -> None:
        self._text, self._scale = text, scale or (1, 1)
        words = document.words if scale and any(word.box for word in document.words) else ()
        found = list(re.finditer(r"\S+", text)) if words else []
        self._starts, self._ends = [m.start() for m in found], [m.end() for m in found]
        if found and len(found) != len(words):
            owners = [word for word in words for _ in f"{word.text} "]
            places = sources("".join(f"{word.text} " for word in words), text)
            words = tuple(owners[places[start]] for start in self._starts)
        self._boxes = [b if (b := w.box) and b[0] < b[2] and b[1] < b[3] else None for w in words]

    def holding(self, stretch: Stretch) -> Box | None:
        """The words that have a character of the stretch."""
        start, end = stretch
        return self._box(bisect_right(self._ends, start), bisect_left(self._starts, end), stretch)

    def beside(self, stretch: Stretch) -> Box | None:
        """The words that hold it, or else touch it, or else the one before it."""
        start, end = stretch
        first, last = bisect_left(self._ends, start), bisect_right(self._starts, end)
        before = max(min(first, len(self._ends)) - 1, 0)
        return (
            self.holding(stretch)
            or self._box(first, last, stretch)
            or self._box(before, min(before + 1, len(self._ends)), stretch)
        )

    def _box(self, first: int, last: int, stretch: Stretch) -> Box | None:
        if not (boxes := [box for n in range(first, last) if (box := self._own(n, stretch))]):
            return None
        # The two ends of a line break lie far apart, and all between them was read right.
        lines = lines_of(boxes)
        left, top, right, bottom = lines[0] if len(boxes) == 2 else around(lines)
        across, down = self._scale
        return round(left * across), round(top * down), round(right * across), round(bottom * down)

    def _own(self, word: int, stretch: Stretch) -> Box | None:
        """Where a source has only boxes of lines, each word repeats its line's."""
        if not (box := self._boxes[word]):
            return None
        first = last = word
        while first and self._boxes[first - 1] == box:
            first -= 1
        while last + 1 < len(self._ends) and self._boxes[last + 1] == box:
            last += 1
        start, end, offset = self._starts[word], self._ends[word], self._starts[first]
        if any(unicodedata.east_asian_width(c) == "W" for c in self._text[start:end]):
            # Chinese and Japanese have no spaces, and their characters are all of one width.
            start, end = (min(max(place, start), end) for place in stretch)
        elif first == last:
            return box
        return part_of_line(
            box, self._text[offset : self._ends[last]], start - offset, end - offset
        )
