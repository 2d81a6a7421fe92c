"""A fitted model as a JSON file, and its use on pages without truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

import pandas as pd
from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from evalkit.analyses.prediction.features import image_features
from evalkit.analyses.prediction.stats import Kind, Model, unlike
from evalkit.errors import EvalkitError
from evalkit.formats.text import read_text
from evalkit.records import EngineInfo

PageFeatures = Mapping[str, Mapping[str, float]]


@dataclass(frozen=True)
class EngineModels:
    engine: EngineInfo
    models: dict[Kind, Model]
    like: dict[str, tuple[float, float]]
    """The limits of each feature within which a page is like those of the fit."""
    spearman: dict[Kind, float]
    """How well each model ranked held-out pages; 0 if that is undefined."""
    peers: tuple[EngineInfo, ...] = ()
    """The engines whose disagreement with this one the full model uses."""
    alone: tuple[Model, float] | None = None
    """The full model for a run that lacks one of them, and how well it ranked."""

    def among(self, engines: Sequence[EngineInfo]) -> Self:
        """The models that apply to a run of these engines."""
        if not self.alone or all(peer in engines for peer in self.peers):
            return self
        models, spearman = dict(self.models), dict(self.spearman)
        models["full"], spearman["full"] = self.alone
        return replace(self, models=models, spearman=spearman, peers=(), alone=None)

    def predict(
        self,
        samples: list[str],
        measures: PageFeatures,
        symptoms: PageFeatures | None = None,
        engine: EngineInfo | None = None,
    ) -> pd.DataFrame:
        """With the `symptoms` of what `engine` read, the full model; otherwise the image model."""
        kind: Kind = "full" if symptoms is not None and "full" in self.models else "image"
        images = [image_features(measures.get(sample, {})) for sample in samples]
        outputs = [symptoms[sample] if symptoms else {} for sample in samples]
        predicted = self.models[kind].predict(outputs if kind == "full" else images)
        changed = [] if engine in (None, self.engine) else ["engine version or options"]
        reasons = [
            changed
            + _missing(image)
            + self._unchecked(output)
            + unlike(image | dict(output), self.like)
            for image, output in zip(images, outputs, strict=True)
        ]
        table = pd.DataFrame({"sample": samples, "engine": self.engine.label, "model": kind})
        table = table.assign(predicted=predicted.error, low=predicted.low, high=predicted.high)
        if kind == "image":
            table.loc[[not image for image in images], ["predicted", "low", "high"]] = float("nan")
        table["model_spearman"] = self.spearman.get(kind, 0.0)
        return table.assign(
            unlike=list(map(bool, reasons)), unlike_in=list(map("; ".join, reasons))
        )

    def _unchecked(self, output: Mapping[str, float]) -> list[str]:
        is_alone = self.peers and output and "disagreement" not in output
        return ["no text from the other engines"] if is_alone else []


def _missing(image: Mapping[str, float]) -> list[str]:
    return [] if "text_height" in image else ["no text found" if image else "unreadable image"]


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class SavedModel:
    rules: str
    """The signature of the scoring rules under which error is predicted."""
    by: str
    """The field whose groups were held out."""
    leaves: bool
    """Whether pages are paired into leaves, for Rabeux's measures."""
    engines: dict[str, EngineModels]
    format: Literal["evalkit prediction 1"] = "evalkit prediction 1"

    def to_json(self) -> str:
        return TypeAdapter(SavedModel).dump_json(self, indent=1).decode() + "\n"


def load_model(path: str | Path) -> SavedModel:
    try:
        return TypeAdapter(SavedModel).validate_json(read_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))
        raise EvalkitError(
            f"{path} is not a model of this version of evalkit ({cause}): "
            "make one with `evalkit fit RESULTS --out FILE`"
        ) from None
