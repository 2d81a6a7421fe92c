"""The command that repeats a run, from what its folder keeps. It has no secret or absolute path."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

import tomli_w

from evalkit.engines.disclosure import DIGEST, HIDDEN
from evalkit.engines.spec import BUILT_IN, EngineSpec, as_spec, default_label
from evalkit.engines.spec_text import joined_spec
from evalkit.errors import EvalkitError
from evalkit.formats.text import read_toml
from evalkit.measures import DEFAULT_RATE
from evalkit.results.run import Run
from evalkit.store.notes import Job
from evalkit.study.map import TEXTS
from evalkit.study.sources import suites
from evalkit.support import shell
from evalkit.support.paths import common_folder, pure_path

OUT, STUDY_FILE = "repeat", "repeat.toml"
_SCORING = ("rules", "fold", "equivalences", "stopwords", "rate", "measures")
_OF_TRUTH = ("truth", "zones", "truth_format", "level", "index", "encoding")
_READING = (*_SCORING, *_OF_TRUTH, "seed", "plugins", "images", "pages", "unit", "dpi")
_OF_NAMES = ("key_fields", "name_fields")
FLAGS = {
    "run": {*_READING, *_OF_NAMES, "text", "without_truth", "groups", "measure", "target", "loss"},
    "tune": {*_READING, *_OF_NAMES},
    "map": {*_READING, "text", "fonts", "without_truth", "target", "loss", "budget", "design"}
    | {"axes", "set", "mark", "defects"},
}
"""The keys of a study, its dataset and its map that each command has a flag for."""
_FLAG_NAMES = {"measures": "add-measure", "plugins": "plugin", "fonts": "font", "axes": "axis"}
_FLAG_NAMES |= {"defects": "defect", "engines": "engine"}
_DEFAULTS = {"rules": "default", "rate": DEFAULT_RATE, "encoding": "utf-8", "design": "adaptive"}
_PATHS = ("paths", "images", "truth", "text", "equivalences", "stopwords", "plugins", "measures")
HOME_DEPTH = 3
"""An absolute path of so many parts may be a home folder, whose name is its user's."""
_SCORED_AGAINST = "output scored against "
_LINE_WIDTH = 88

Settings = dict[str, Any]


class Repeat(NamedTuple):
    commands: str
    """Empty if there are none."""
    study: str
    """What STUDY_FILE must hold, where flags cannot say it."""
    cautions: list[str]


def job_of(run: Run) -> Job:
    """Earlier releases noted none, so theirs is made out from their other notes."""
    if job := run.notes.job:
        return job
    if found := run.notes.tuning.get("found"):
        return {"command": "tune", "engine": found["default"], "budget": found["budget"]}
    if run.notes.study.get("datasets") or run.notes.study.get("map"):
        return {"command": "run"}
    if run.notes.changes or not (sources := run.notes.claim["sources"]):
        return {"command": "compare"}
    paths = [source.removeprefix(_SCORED_AGAINST) for source in sources]
    if paths[0] == "no truth":
        return {"command": "score", "paths": paths[1:], "files": {"without_truth": True}}
    return {"command": "score", "paths": [] if paths[0] == "a table" else paths}


def repeat(run: Run) -> Repeat:
    job, study = job_of(run), run.notes.study
    if job["command"] in ("score", "compare") and not job.get("paths"):
        return Repeat("", "", [])
    own = {"measures": job.get("measures")}
    now = {"rules": run.rules.name, "fold": list(run.rules.fold), "rate": run.rate.name}
    # A map or a search chose its reads by the first rules, and `compare` has no flags for any.
    was_led = job["command"] in ("tune", "compare") or study.get("map")
    first = job.get("first_study") if was_led else None
    given: Settings = {"now": study | now | own, "first": first and first | own}
    given |= {"paths": job.get("paths"), "files": job.get("files")}
    shown, shortened = _shareable(given, study.get("folder"))
    settings, file = shown.get("first") or shown["now"], ""
    if job["command"] in ("score", "compare"):
        keys = (*_SCORING, "encoding", "groups") if job["command"] == "score" else _SCORING[-2:]
        flags = {key: settings.get(key) for key in keys} | shown.get("files", {})
        words = [job["command"], *shown["paths"]]
    else:
        words, flags, file = _reading(run, job, settings)
    # Unless told, `compare` takes the later run's rate.
    defaults = {} if job["command"] == "compare" else _DEFAULTS
    commands = [_command(words, flags | {"out": OUT}, defaults)]
    if first:
        rescoring = {key: shown["now"].get(key) for key in _SCORING}
        rescoring["fold"] = rescoring["fold"] or "none"
        commands.append(_command(["report", OUT], rescoring, defaults={}))
    text = "\n".join(commands)
    return Repeat(text, file, list(_cautions(run, job, text + file, shortened)))


def _reading(run: Run, job: Job, study: Settings) -> tuple[list[str], Settings, str]:
    """The first words and the flags of `run`, `map` or `tune`, and any study file that it needs."""
    study = {key: value for key, value in study.items() if key != "folder"}
    specs = [
        EngineSpec(e.label, e.name, {k: v for k, v in e.options.items() if k != DIGEST})
        for e in run.engines
    ]
    command, own = job["command"], dict[str, Any](engines=[*map(engine_text, specs)])
    if command == "tune":
        own = {"engine": job["engine"], "budget": job["budget"], "together": job.get("together")}
    source, keys = _suite(study) or _one_dataset(study)
    if command == "run" and not source and "budget" in keys:
        command = "map"
    elif "images" in keys:
        source = [keys.pop("images")]
    is_said = command == "tune" or all(map(_is_sayable, specs))
    if is_said and keys.keys() <= FLAGS[command]:
        return [command, *source], own | keys, ""
    if command == "tune":
        return [command, STUDY_FILE], own, tomli_w.dumps(study)
    tables = [{"label": spec.label, "name": spec.name, **spec.options} for spec in specs]
    return ["run", STUDY_FILE], {}, tomli_w.dumps(study | {"engines": tables})


def _suite(study: Settings) -> tuple[list[str], Settings] | None:
    for name, file in suites().items():
        if (suite := read_toml(file)).get("datasets") == study.get("datasets"):
            same = {"name", *(key for key in suite if suite[key] == study.get(key))}
            return [name], {k: v for k, v in study.items() if k not in same}
    return None


def _one_dataset(study: Settings) -> tuple[list[str], Settings]:
    """With the keys of its dataset and its map among its own, if it is so simple."""
    keys = {key: value for key, value in study.items() if key != "name"}
    if len(keys.get("datasets", ())) != 1:
        return [], keys
    dataset = {key: value for key, value in keys["datasets"][0].items() if key != "name"}
    if plan := keys.get("map"):
        is_as_the_command = dataset.pop("read", True) is False and "set" not in dataset
        if not is_as_the_command or dataset.pop("count", None) != (dataset.get("text") and TEXTS):
            return [], keys
        del keys["map"]
        dataset |= {"budget": 300} | plan
    del keys["datasets"]
    return [], keys | dataset


def engine_text(spec: EngineSpec) -> str:
    """Its SPEC, with its label. Its options must be fit to show."""
    label = "" if spec.label == default_label(spec) else f"{spec.label}="
    return label + joined_spec(spec.name, spec.options)


def _is_sayable(spec: EngineSpec) -> bool:
    with suppress(EvalkitError):
        read = as_spec(engine_text(spec))
        label = read.label or default_label(read)
        return (label, read.options.keys()) == (spec.label, spec.options.keys())
    return False


def _command(words: list[str], flags: Settings, defaults: Mapping[str, Any]) -> str:
    lines = [shell.join(["evalkit", *words])]
    for key, value in flags.items():
        if value is None or value is False or value == defaults.get(key):
            continue
        name = "--" + _FLAG_NAMES.get(key, key.replace("_", "-"))
        for each in [None] if value is True else _values(key, value):
            flag = name if each is None else f"{name} {shell.quote(each)}"
            if len(lines[-1]) + len(flag) < _LINE_WIDTH:
                lines[-1] += f" {flag}"
            else:
                lines.append(flag)
    return shell.join_lines(lines)


def _values(key: str, value: Any) -> list[str]:
    if isinstance(value, dict):
        return [f"{name}={':'.join(_values(name, each))}" for name, each in value.items()]
    if key == "loss":
        return [f"{100 * value:.10g}%"]
    listed = value if isinstance(value, list) else [value]
    return [
        str(each).removesuffix(".0") if isinstance(each, float) else str(each) for each in listed
    ]


def _shareable(given: Settings, folder: str | None) -> tuple[Settings, bool]:
    """Absolute paths start from the folder that holds them all. Also tells if there were any."""
    found: list[PurePath] = []
    _changed(given, found.append)
    holders = [path.parent for path in found]
    if folder and all(path.is_relative_to(folder) for path in found):
        holders, found = [pure_path(folder)], []
    base = common_folder(holders)

    def shortened(path: PurePath) -> str:
        is_safe = base and len(base.parts) >= HOME_DEPTH
        return path.relative_to(base).as_posix() if base and is_safe else path.name

    return _changed(given, shortened), bool(found)


def _changed(value: Any, change: Callable[[PurePath], Any], key: str = "") -> Any:
    """Without what is empty, and with each absolute path changed. A font keeps only its name."""
    if isinstance(value, dict):
        kept = {name: each for name, each in value.items() if each not in (None, [], {})}
        return {name: _changed(each, change, name) for name, each in kept.items()}
    if isinstance(value, list):
        return [_changed(each, change, key) for each in value]
    if isinstance(value, str) and key != "name_fields" and (path := pure_path(value)).is_absolute():
        return change(path) if key in _PATHS else path.name
    return value


def _cautions(run: Run, job: Job, text: str, shortened: bool) -> Iterator[str]:
    if shortened:
        yield "Paths are shortened: run it in the folder that holds them, or complete them."
    elif any(PurePath(source).suffix.lower() == ".toml" for source in run.notes.claim["sources"]):
        yield "Run it in the folder of the study file."
    fonts = (font for plan in run.study.datasets for font in plan.fonts)
    if any(pure_path(font).is_absolute() for font in fonts):
        yield "Put back the folder of each font's file."
    if HIDDEN in text:
        yield f"Where it says {HIDDEN}, put back the value, which might have been a secret."
    if job["command"] in ("run", "tune") and any(e.name not in BUILT_IN for e in run.engines):
        yield "An engine of your own must be installed, or else named with its file: FILE.py:NAME."
    if len(run.notes.measures) > len(job.get("measures", ())):
        yield "It lacks a measure of your own, which must be added from its file."
    if not run.notes.job and job["command"] != "run":
        yield "An earlier release made these results and did not note every option: add any others."
