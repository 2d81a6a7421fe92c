"""From the arguments of a job that reads, to its study and how to run it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.bundled import DATASETS
from evalkit.corpus.memory import Images, rows_of, write_manifest
from evalkit.engines.spec import EngineSpec
from evalkit.running.runner import RunOptions
from evalkit.store import Store
from evalkit.study.sources import find_study
from evalkit.study.study import Study

_FOR_FIELDS: dict[str, dict[str, Any]] = {
    "cmd": {"format": "field_answer"},
    "openai": {"markdown": False},
}


class Request(NamedTuple):
    study: Study
    out: Path
    options: RunOptions
    file: Path | None
    """The user's own study file, if there is one."""


def request(
    source: str | Path | Mapping[str, Any] | Images,
    settings: Mapping[str, Any],
    out: str | Path | None,
) -> Request:
    """Without `out`, the results go to reports/ and the source's name."""
    given = {key: value for key, value in settings.items() if not _is_absent(value)}
    running = {field.name for field in fields(RunOptions)}
    options = RunOptions(**{key: given.pop(key) for key in running & given.keys()})
    if not isinstance(source, str | os.PathLike | Mapping):
        out = Path(out or "reports/images")
        manifest = keep_images(source, given.pop("truth", None), out)
        source = {"name": "OCR engines", "datasets": [{"name": "images", "images": str(manifest)}]}
    study = find_study(source, given)
    name = "study" if isinstance(source, Mapping) else Path(source).resolve().stem
    return Request(study, Path(out or Path("reports", name)), options, _own_file(source))


def answering(study: Study, spec: EngineSpec) -> EngineSpec:
    """In key fields, if the truth is. The options only say how to parse, so cost no new read."""
    if not any(d.key_fields or d.truth_format == "key_fields" for d in study.datasets):
        return spec
    return replace(spec, options={**_FOR_FIELDS.get(spec.name, {}), **spec.options})


def _is_absent(value: object) -> bool:
    return value is None or (isinstance(value, list | tuple) and not value)


def keep_images(images: Images, texts: Any, out: Path) -> Path:
    """The manifest of images from memory, which are kept with their results."""
    rows = rows_of(images, texts)
    with Store.create(out):
        return write_manifest(rows, out / "images")


def _own_file(source: str | Path | Mapping[str, Any]) -> Path | None:
    """The user's study file. A suite's moves with each installation, and so does not count."""
    if isinstance(source, Mapping):
        return None
    path = Path(source).resolve()
    is_study = path.suffix.lower() == ".toml" and path.is_file()
    return path if is_study and path.parent != DATASETS.resolve() else None
