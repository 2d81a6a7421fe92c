"""A digest of a run's data, which tells whether two reports are of the same."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from evalkit.records import Original, Sample
from evalkit.store.packing import unpack_answer
from evalkit.store.store import Store

_HEX_DIGITS = 16


class Digest(NamedTuple):
    digest: str
    of: list[str]
    """Some of "images", "truth" and "outputs"."""


def data_digest(store: Store, samples: Sequence[Sample]) -> Digest:
    """No name, path or order is in it. Outputs stand in for images of which nothing is known."""
    marks, labels = store.fingerprints(), [engine.label for engine in store.engines()]
    of_images = all(sample.is_read and marks.get(sample.id) for sample in samples)

    def facts(sample: Sample) -> Iterator[object]:
        yield sample.truth, _content(filter(None, [sample.truth_file]))
        if of_images:
            yield marks[sample.id]
            return
        for label in labels:
            row = store.stored(label, sample.id)
            answer = row and unpack_answer(row.answer, None)
            yield row and answer and (row.status, answer.text, _content(answer.originals))

    each = sorted(hashlib.sha256(ascii([*facts(sample)]).encode()).digest() for sample in samples)
    has_truth = any(sample.truth is not None for sample in samples)
    parts = {"images": of_images, "truth": has_truth, "outputs": not of_images}
    covered = [part for part, is_covered in parts.items() if is_covered]
    return Digest(hashlib.sha256(b"".join(each)).hexdigest()[:_HEX_DIGITS], covered)


def _content(files: Iterable[Original]) -> list[str]:
    """Of what they hold, since each version of zlib compresses in its own way."""
    return [hashlib.sha256(zlib.decompress(file.compressed)).hexdigest() for file in files]
