"""Score OCR output that is already in files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalkit.corpus.outputs import pair_outputs
from evalkit.errors import EvalkitError, unknown
from evalkit.guard import check_keywords
from evalkit.store import Store
from evalkit.study.census import take_design
from evalkit.study.rules import load_rules

if TYPE_CHECKING:
    from evalkit.results.results import Results


def score_files(truth: str | Path, *outputs: str | Path, **settings: Any) -> Results:
    """Score files or folders against the truth, each as one engine.

    `settings` are the flags of `evalkit score`: `out` for a report, `rules`, `fold`, `encoding`…
    """
    from evalkit.jobs.report import finish

    check_keywords(settings, signature(store_outputs).parameters.keys() - {"outputs"})
    return finish(store_outputs(truth, outputs, **settings))


def store_outputs(
    truth: str | Path,
    outputs: Sequence[str | Path],
    *,
    out: str | Path | None = None,
    rules: str = "default",
    fold: Iterable[str] = (),
    equivalences: str | Path | None = None,
    stopwords: str | Path | None = None,
    encoding: str = "utf-8",
    truth_encoding: str | None = None,
    name_fields: str | None = None,
    groups: str | None = None,
) -> Store:
    """The outputs in a store, as if engines had just read them; in memory without `out`."""
    if not outputs:
        raise EvalkitError("name at least one output file or folder to score")
    chosen = load_rules(rules, fold, equivalences, stopwords)
    stored = pair_outputs(
        Path(truth),
        [Path(path) for path in outputs],
        encoding=encoding,
        truth_encoding=truth_encoding,
        name_fields=name_fields,
    )
    if groups and groups not in (known := {name for s in stored.samples for name in s.metadata}):
        advice = "Fields come from subfolders, --name-fields or a manifest's columns"
        raise EvalkitError(f"groups: {unknown('field', groups, known)}. {advice}")
    design, samples = take_design(Path(truth), stored.samples, truth_encoding or encoding)
    labels = [engine.label for engine in stored.engines]
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store.create(Path(out)) if out else Store.in_memory())
        sources = [f"output scored against {Path(truth).resolve()}"]
        sources += [str(Path(path).resolve()) for path in outputs]
        store.claim(
            sources,
            labels,
            lambda: all(store.held(o.engine, o.sample)[1] == o for o in stored.outcomes),
        )
        store.put_engines(stored.engines)
        store.put_samples(samples)
        store.put_outcomes(stored.outcomes)
        store.keep_only((sample.id for sample in stored.samples), labels)
        name = f"Stored output against {Path(truth).resolve().name}"
        store.set_note("study", {"name": name, "encoding": encoding, "groups": groups})
        store.set_note("census", design)
        store.set_note("rules", chosen.to_json())
        store.set_note("remarks", stored.remarks)
        on_failure.pop_all()
    return store
