"""Score OCR output that already exists."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from evalkit.corpus.outputs import outputs_in_table, pair_outputs
from evalkit.errors import EvalkitError, unknown
from evalkit.jobs.judging import Judging
from evalkit.jobs.report import finish, report_tallies
from evalkit.jobs.settings import Scoring
from evalkit.measures.criterion import Rates
from evalkit.measures.own import as_note, names_of, with_own
from evalkit.results.counting import Counting
from evalkit.results.run import Run
from evalkit.results.tallies import Tally, tallies_of
from evalkit.store import Store
from evalkit.store.notes import Job
from evalkit.study.rules import load_rules
from evalkit.study.worklist import take_design
from evalkit.support.garbage import collecting_seldom

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.analyses.results import Results
    from evalkit.corpus.paged import PageChoice


class Files(Scoring, total=False):
    """How stored files are read and paired, beside how they are scored."""

    encoding: str
    truth_encoding: str | None
    truth_format: str | None
    output_format: str | None
    level: str | None
    """Of PAGE or ALTO truth: region, line, word or glyph."""
    index: int | None
    """Of the TextEquiv to take from PAGE truth."""
    output_level: str | None
    output_index: int | None
    """The same for the outputs. They take the truth's if that is neither PAGE nor ALTO."""
    pages: PageChoice | None
    images: str | Path | None
    """Where the pictures for the report are."""
    zones: bool
    """Whether to score only the words within the truth's regions."""
    name_fields: str | None
    key_fields: bool
    """Whether the truth is JSON objects of fields."""
    without_truth: bool
    """Whether there is none: every path is then an output, and they are compared."""


_OF_TRUTH = ("truth_encoding", "truth_format", "level", "index", "zones", "key_fields")


def score_files(
    truth: str | Path | pd.DataFrame,
    *outputs: str | Path,
    out: str | Path | None = None,
    groups: str | None = None,
    **settings: Unpack[Files],
) -> Results:
    """Score files or folders against the truth, each as one engine. `out` gets a report.

    The truth may be a DataFrame with a column `text`; the outputs are then its columns' names.
    With `without_truth`, the first path is an output too, and a DataFrame needs no `text`.
    """
    from evalkit.analyses.results import Results

    return Results(score_outputs(truth, outputs, (), out=out, groups=groups, **settings))


@collecting_seldom()
def score_outputs(
    truth: str | Path | pd.DataFrame,
    outputs: Sequence[str | Path],
    tallies: Sequence[Tally],
    *,
    out: str | Path | None = None,
    groups: str | None = None,
    **settings: Unpack[Files],
) -> Run:
    """The outputs as if engines had just read them. `tallies` are counted at once."""
    without_truth = bool(settings.pop("without_truth", False))
    if not outputs and not (without_truth and isinstance(truth, str | Path)):
        raise EvalkitError("name at least one output file or folder to score")
    scoring: Any = {k: v for k, v in settings.items() if k in Scoring.__optional_keys__}
    files: dict[str, Any] = {k: v for k, v in settings.items() if k not in scoring}
    if strange := sorted(files.keys() - Files.__optional_keys__):
        raise unknown("setting", strange[0], Files.__optional_keys__)
    encoding = files.get("encoding", "utf-8")
    rules, measures = load_rules(scoring), with_own(settings.get("measures") or ())
    rates = Rates(measures, settings.get("rate"))
    for name in _OF_TRUTH if without_truth else ():
        if (value := files.pop(name, None)) is not None and value is not False:
            flag = name.replace("_", "-")
            raise EvalkitError(f"--{flag} is about the truth, and does not go with --without-truth")
    job: Job = {
        "command": "score",
        "paths": [str(path) for path in (truth, *outputs) if isinstance(truth, str | Path)],
        "files": {**_as_flags(files), "without_truth": without_truth},
        "measures": names_of(settings.get("measures")),
    }
    if without_truth and isinstance(truth, str | Path):
        from evalkit.corpus.untranscribed import pair_without_truth

        paths, place, design = [Path(path) for path in (truth, *outputs)], Path("no truth"), None
        stored = pair_without_truth(paths, **files)
        samples = stored.samples
    elif isinstance(truth, str | Path):
        paths, place = [Path(path) for path in outputs], Path(truth).resolve()
        stored = pair_outputs(Path(truth), paths, **files)
        truth_encoding = files.get("truth_encoding")
        design, samples = take_design(Path(truth), stored.samples, truth_encoding or encoding)
    elif needs_files := [name for name in ("images", "zones", "pages") if files.get(name)]:
        raise EvalkitError(f"{needs_files[0]} is for files, and does not go with a DataFrame")
    else:
        columns, key_fields = list(map(str, outputs)), bool(files.get("key_fields"))
        stored = outputs_in_table(truth, columns, key_fields, without_truth)
        paths, place, design, samples = [], Path("a table"), None, stored.samples
        # Its first text tells it from another table.
        first = stored.outcomes[0].recognition.text if without_truth else samples[0].truth
        paths = [place / f"{zlib.crc32(ascii(first).encode()):08x}"]
    if groups and groups not in (known := {name for s in samples for name in s.metadata}):
        advice = "Fields come from subfolders, --name-fields or a manifest's columns"
        raise EvalkitError(f"groups: {unknown('field', groups, known)}. {advice}")
    judging = Judging(samples, settings.get("rate"))
    outcomes = sorted(judging.watched(stored.outcomes), key=lambda outcome: outcome.sample)
    rate = rates.named(judging.rate)
    labels = [engine.label for engine in stored.engines]
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store.create(Path(out)) if out else Store.in_memory())
        store.claim(
            [f"output scored against {place}", *(str(path.resolve()) for path in paths)],
            labels,
            lambda: all(
                _text(store, o.engine, o.sample) == o.recognition.text for o in stored.outcomes
            ),
        )
        store.put_engines(stored.engines)
        store.put_samples(samples)
        store.put_outcomes(stored.outcomes)
        store.keep_only((sample.id for sample in samples), labels)
        notes = store.notes
        name = f"Stored output {'without truth' if without_truth else f'against {place.name}'}"
        notes.study = {"name": name, "encoding": encoding, "groups": groups, "rate": rate.name}
        notes.study |= {k: str(scoring[k]) for k in ("equivalences", "stopwords") if scoring.get(k)}
        notes.census, notes.rules, notes.remarks = design, rules.to_json(), stored.remarks
        notes.measures, notes.job = as_note(measures), job
        Counting(store, rules, measures).as_they_arrive(
            {sample.id: sample for sample in samples},
            outcomes,
            [*tallies_of(measures), *(report_tallies() if out else tallies)],
        )
        on_failure.pop_all()
    return finish(store, measures)


def _as_flags(files: dict[str, Any]) -> dict[str, Any]:
    if files.get("pages") is not None:
        from evalkit.corpus.paged import parse_pages

        files["pages"] = str(parse_pages(files["pages"]))  # An iterator can be read only once.
    return {k: v if isinstance(v, int | None) else str(v) for k, v in files.items()}


def _text(store: Store, engine: str, sample: str) -> str | None:
    _, held = store.held(engine, sample)
    return held.recognition.text if held else None
