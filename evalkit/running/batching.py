"""Reading many images in one call. If a batch fails, its images are left to be read singly."""

import time
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from evalkit.engines.base import Engine, EngineError
from evalkit.records import Document, Original, Raster, Unit
from evalkit.running.messages import Remark, Stage

Answers = dict[tuple[str, int], tuple[Document | Original, float]]
"""By sample and page, each with its share of its batch's seconds."""


class Page(NamedTuple):
    sample: str
    number: int
    raster: Raster
    unit: Unit


def read_batches(
    engine: Engine,
    label: str,
    pages: Iterator[Page],
    size: int,
    send: Callable[[Remark | Stage], None],
) -> Answers:
    """Pages are drawn a batch at a time, so that a long document is never held whole."""
    answers: Answers = {}
    send(Stage("gathering"))
    while len(batch := list(islice(pages, size))) > 1:
        send(Stage("reading a batch"))
        started = time.perf_counter()
        try:
            given = engine.answer_batch([(page.raster, page.unit) for page in batch])
        except (Exception, SystemExit) as error:
            # Another's message may differ with each image, or hold a secret.
            cause = str(error) if isinstance(error, EngineError) else type(error).__name__
            send(failed_batch(label, cause))
        else:
            share = (time.perf_counter() - started - engine.waited) / len(batch)
            for page, answer in zip(batch, given, strict=True):
                answers[page.sample, page.number] = answer, share
        send(Stage("gathering"))
    return answers


def failed_batch(label: str, cause: str) -> Remark:
    return Remark(label, f"a batch failed ({cause}), so its images were read and timed one by one.")
