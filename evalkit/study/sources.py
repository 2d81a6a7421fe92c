"""From what the user names (a study file, a suite, a folder or a manifest) to a study."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalkit.bundled import DATASETS
from evalkit.corpus.structured import STRUCTURED_TEXTS
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.text import read_toml
from evalkit.study.base import listed, plain_keys
from evalkit.study.datasets import FOR_IMAGES, FOR_TEXT, DatasetPlan
from evalkit.study.study import Study, validate_study
from evalkit.synthesis.plugins import load_plugins

_DATASET_KEYS = DatasetPlan.model_fields.keys() - Study.model_fields.keys()
_STUDY_KEYS = Study.model_fields.keys() - DatasetPlan.model_fields.keys()
_PATHS = {"truth", "equivalences", "stopwords", "plugins", "fonts"}


def suites() -> dict[str, Path]:
    """The ready-made studies, by name."""
    return {file.stem: file for file in sorted(DATASETS.glob("*.toml"))}


def find_study(source: str | Path | Mapping[str, Any], settings: Mapping[str, Any]) -> Study:
    """The study for `source`. `settings` override its keys, or those of all its datasets."""
    table, origin = _table(source)
    try:
        table = _tidy(table, typed=bool(origin))
        if isinstance(datasets := table.get("datasets"), list):
            table["datasets"] = [_dataset(each, typed=bool(origin)) for each in datasets]
    except EvalkitError as error:
        raise EvalkitError(f"{origin or 'the study'}: {error}") from None
    for key, value in settings.items():
        if key == "measures" and "folder" in table:
            value = [str(Path(v).absolute()) if ".py:" in str(v) else v for v in listed(value)]
        if key in _PATHS:
            value = _from_here(value, table)
        if key not in _DATASET_KEYS:
            table[key] = value
        elif isinstance(datasets := table.get("datasets"), list):
            table["datasets"] = [_with(dataset, key, value) for dataset in datasets]
    # Users' defects must be known before the parameters that name them are checked.
    if isinstance(plugins := listed(table.get("plugins")), list | tuple):
        folder = Path(table.get("folder", ""))
        load_plugins([str(folder / p) if str(p).endswith(".py") else str(p) for p in plugins])
    study = validate_study(table, origin)
    if not study.datasets and not study.map:
        raise EvalkitError(f"{origin or 'the study'} has no [[datasets]]: see `evalkit init`")
    unused = [key for key in sorted(FOR_IMAGES) if settings.get(key)]
    if unused and not any(dataset.images for dataset in study.datasets):
        flag = "--" + unused[0].replace("_", "-")
        raise EvalkitError(f"{flag} is for images, but {origin or 'the study'} only typesets text")
    return study


def _table(source: str | Path | Mapping[str, Any]) -> tuple[Mapping[str, Any], str]:
    if isinstance(source, Mapping):
        return source, ""
    path = Path(source)
    if not path.exists():
        if len(path.parts) > 1 or path.suffix:
            raise EvalkitError(f"{source}: no such file or folder")
        if (name := path.name.lower()) in STRUCTURED_TEXTS:
            return {"name": f"OCR engines on {name}", "datasets": [{"text": name}]}, name
        if name not in suites():
            raise EvalkitError(
                f"no such file or folder, and {unknown('suite', path.name, suites())}"
            )
        path = suites()[name]
    if path.suffix.lower() == ".toml" and path.is_file():
        written = read_toml(path)
        named = {} if "name" in map(str.lower, written) else {"name": path.stem}
        return {**named, "folder": path.parent.resolve(), **written}, str(source)
    return {
        "name": f"OCR engines on {path.resolve().name}",
        "datasets": [{"images": str(path)}],
    }, ""


def _tidy(table: Mapping[str, Any], *, typed: bool) -> dict[str, Any]:
    """With plain keys and, if it was `typed` into a file, with paths that work on any system."""
    paths = (*_PATHS, "images", "text") if typed else ()
    return {k: _portable(k, v) if k in paths else v for k, v in plain_keys(table).items()}


def _portable(key: str, path: Any) -> Any:
    if isinstance(path, list):
        return [_portable(key, each) for each in path]
    if not isinstance(path, str):
        return path
    if any(character < " " for character in path):
        raise EvalkitError(
            f"{key} = {path!r} should be a path: write it with / or in single quotes"
        )
    return os.path.expanduser(path.replace("\\", "/"))  # noqa: PTH111 (Path's raises for ~draft)


def _dataset(table: Any, *, typed: bool) -> Any:
    if not isinstance(table, dict):
        return table
    table = _tidy(table, typed=typed)
    if astray := sorted(table.keys() & _STUDY_KEYS):
        raise EvalkitError(f"`{astray[0]}` is for the whole study: move it above the [[datasets]]")
    return table


def _from_here(value: Any, table: Mapping[str, Any]) -> Any:
    """A path among the settings starts from the working folder, not from the study file's."""
    if isinstance(value, list | tuple):
        return [_from_here(item, table) for item in value]
    return str(Path(value).resolve() if "folder" in table and Path(value).exists() else value)


def _with(dataset: Any, key: str, value: Any) -> Any:
    if not isinstance(dataset, dict):
        return dataset
    applies = key not in FOR_IMAGES if "text" in dataset else key not in FOR_TEXT
    return dataset | {key: value} if applies else dataset


def read_study(study: str | Path | Mapping[str, Any], *keys: str) -> Study:
    """Only these keys of a study, so that its datasets and plug-ins need not be at hand."""
    if isinstance(study, Mapping):
        table, origin = dict(study), ""
    else:
        table, origin = {"folder": Path(study).parent, **read_toml(study)}, str(study)
    table = {str(key).lower(): value for key, value in table.items()}
    if strange := sorted(table.keys() - Study.model_fields.keys()):
        cause = unknown("key", strange[0], Study.model_fields)
        raise EvalkitError(f"{origin or 'the study'}: {cause}")
    return validate_study({k: v for k, v in table.items() if k in (*keys, "folder")}, origin)
