"""The `[[datasets]]` of a study, and their samples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from evalkit.errors import EvalkitError
from evalkit.records import Sample, Unit, Value
from evalkit.study.base import Names, Strict, is_stored


def _no_switch(value: object) -> object:
    """`bleed = true` would otherwise pass for 1, its strongest level."""
    if isinstance(value, bool):
        raise EvalkitError("give a level, not true or false: `evalkit defects` lists the ranges")
    return value


def _pages(choice: Any) -> str | None:
    from evalkit.corpus.paged import parse_pages

    return None if choice is None else str(parse_pages(choice))


Level = Annotated[Value, BeforeValidator(_no_switch)]
Levels = dict[str, Annotated[list[Level], Field(min_length=1)]]

MAX_SAMPLES = 10_000_000
FOR_IMAGES = {
    "truth",
    "zones",
    "dpi",
    "name_fields",
    "without_truth",
    "pages",
    "truth_format",
    "key_fields",
    "level",
    "index",
}
FOR_TEXT = {"fonts", "count", "columns"}


class DatasetPlan(Strict):
    name: str = ""
    images: str | None = None
    """A folder, one image or PDF, or a manifest."""
    truth: str | None = None
    zones: bool = False
    dpi: float | None = Field(None, ge=20, le=10_000)
    name_fields: str | None = None
    without_truth: bool = False
    pages: Annotated[str | None, BeforeValidator(_pages)] = None
    truth_format: str | None = None
    key_fields: bool = False
    """Whether the truth is JSON objects of fields."""
    level: Literal["region", "line", "word", "glyph"] | None = None
    index: int | None = Field(None, ge=0)
    text: str | None = None
    """A built-in text or a file, to typeset."""
    fonts: Names = ()
    count: int = Field(20, ge=1, le=MAX_SAMPLES)
    columns: int = Field(1, ge=1, le=2)
    unit: Unit | None = None
    set: dict[str, Level] = Field(default_factory=dict)
    sweep: Levels = Field(default_factory=dict)
    grid: Levels = Field(default_factory=dict)
    read: bool = True
    """False for a dataset that is there only for the map to degrade."""

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        from evalkit.synthesis.parameters import check_defects

        if is_stored(info):
            return self
        if bool(self.images) == bool(self.text):
            raise EvalkitError("give either `images` (a folder or manifest) or `text` (to typeset)")
        foreign, kind = (FOR_IMAGES, "images") if self.text else (FOR_TEXT, "text")
        for key in sorted(foreign):
            if getattr(self, key) != DatasetPlan.model_fields[key].default:
                raise EvalkitError(f"`{key}` applies only to a dataset that has `{kind}`")
        check_defects(self.set)
        for name, levels in (*self.sweep.items(), *self.grid.items()):
            for level in levels:
                check_defects({name: level})
        return self

    @property
    def label(self) -> str:
        return self.name or Path(self.images or self.text or "").resolve().stem

    def identity(self, folder: Path) -> str:
        """What tells its results from those of another dataset in the same results folder."""
        if not self.images:
            file = (folder / (self.text or "")).resolve()
            return str(file) if file.is_file() else f"text {self.text}"
        path = (folder / self.images).resolve()
        # A folder with such a manifest is read through it, so the two are one dataset.
        return str(path.parent if path.stem == "manifest" else path)


class Loaded(NamedTuple):
    plan: DatasetPlan
    bases: list[Sample]
    """Its samples before any defect."""
    remarks: list[str]

    def samples(self, seed: int) -> Iterator[Sample]:
        from evalkit.corpus.synthetic import vary

        plan = self.plan
        if not (plan.set or plan.sweep or plan.grid):
            return iter(self.bases)
        return vary(self.bases, fixed=plan.set, sweep=plan.sweep, grid=plan.grid, seed=seed)


def load_datasets(
    plans: Sequence[DatasetPlan], folder: Path, seed: int, encoding: str
) -> list[Loaded]:
    """Find each dataset's samples, with ids and sources that cannot clash between datasets."""
    loaded = []
    sources: dict[tuple[str, str | None], str] = {}
    for plan in plans:
        samples, remarks = _find(plan, folder, seed, encoding)
        label = plan.label
        prefix = f"{label}/" if len(plans) > 1 else ""
        bases = [
            replace(
                sample,
                id=prefix + sample.id,
                dataset=label,
                # The same page in two datasets, such as two binarisations, is still one source.
                source=sources.setdefault((sample.source, sample.truth), prefix + sample.source),
            )
            for sample in samples
        ]
        loaded.append(Loaded(plan, bases, [f"{label}: {r}" if prefix else r for r in remarks]))
    return loaded


def _find(
    plan: DatasetPlan, folder: Path, seed: int, encoding: str
) -> tuple[list[Sample], list[str]]:
    if plan.images:
        from evalkit.corpus.datasets import find_samples
        from evalkit.corpus.fields import format_of_truth

        found = find_samples(
            folder / plan.images,
            truth=folder / plan.truth if plan.truth else None,
            unit=plan.unit,
            zones=plan.zones,
            dpi=plan.dpi,
            encoding=encoding,
            name_fields=plan.name_fields,
            without_truth=plan.without_truth,
            pages=plan.pages,
            truth_format=format_of_truth(plan.truth_format, plan.key_fields),
            level=plan.level,
            index=plan.index,
        )
        return found.samples, found.remarks

    from evalkit.corpus.synthetic import synthetic_samples

    samples = synthetic_samples(
        text=_file_or_name(plan.text or "", folder),
        fonts=[_file_or_name(font, folder) for font in plan.fonts],
        unit=plan.unit or "line",
        count=plan.count,
        columns=plan.columns,
        seed=seed,
        encoding=encoding,
    )
    return samples, []


def _file_or_name(name: str, folder: Path) -> str:
    return str((folder / name).resolve()) if (folder / name).is_file() else name
