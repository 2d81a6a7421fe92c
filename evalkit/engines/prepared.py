"""Any engine, behind a chain of steps that prepare each image."""

import time
from collections.abc import Callable, Sequence

from evalkit.engines.base import Engine, EngineError, Offers
from evalkit.errors import EvalkitError
from evalkit.formats.way_back import moved_back
from evalkit.preparing.chain import Chain, function_of
from evalkit.records import Document, Original, Raster, Unit, WayBack

_BOXES_LOST = (
    "its function changed the shape of an image, so boxes there cannot be placed and are left out."
)


class Prepared(Engine):
    def __init__(self, engine: Engine, chain: Chain) -> None:
        self._engine, self._chain = engine, chain
        self.version, self.stamp, self.parsing = engine.version, engine.stamp, engine.parsing
        self.concurrency, self.batch = engine.concurrency, engine.batch
        vars(self).update(defaults=engine.defaults, revision=engine.revision, remote=engine.remote)
        for step in chain:
            if step.is_users:
                function_of(step)

    def offers(self, unit: Unit = "page") -> Offers:
        return self._engine.offers(unit)

    def load(self) -> None:
        from evalkit.preparing.apply import Preparer

        self._prepare = Preparer(self._chain)
        self._engine.pause = lambda seconds: self.pause(seconds)
        self._engine.remark = lambda sentence: self.remark(sentence)
        self._engine.load()

    def answer(self, raster: Raster, unit: Unit) -> Document | Original:
        return self._answers([(raster, unit)], lambda one: [self._engine.answer(*one[0])])[0]

    def answer_batch(self, images: Sequence[tuple[Raster, Unit]]) -> list[Document | Original]:
        return self._answers(images, self._engine.answer_batch)

    def _answers(
        self,
        images: Sequence[tuple[Raster, Unit]],
        read: Callable[[Sequence[tuple[Raster, Unit]]], list[Document | Original]],
    ) -> list[Document | Original]:
        try:
            rasters, ways = zip(*(self._prepare(raster) for raster, _ in images), strict=True)
        except EvalkitError as error:  # It costs this image, and not the run.
            raise EngineError(str(error)) from None
        given = read([(raster, unit) for raster, (_, unit) in zip(rasters, images, strict=True)])
        started = time.perf_counter()
        answers = list(map(self._placed, given, ways))
        self.waited = self._engine.waited + time.perf_counter() - started
        return answers

    def _placed(self, answer: Document | Original, way: WayBack | None) -> Document | Original:
        if way is None:
            return answer
        if not way.matrix:
            self.remark(_BOXES_LOST)
        if isinstance(answer, Original):
            return answer._replace(way_back=way)
        return moved_back(answer, way)
