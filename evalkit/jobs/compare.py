"""Compare two result folders, such as those from before and after a change of model."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from evalkit.analyses.comparison.matching import match_engines, match_samples
from evalkit.analyses.results import Results
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import Stored, as_run
from evalkit.jobs.report import finish
from evalkit.measures.criterion import Rates
from evalkit.measures.own import MeasureLike, as_note, names_of, with_own
from evalkit.results.run import Run
from evalkit.store import Store
from evalkit.store.notes import Notes
from evalkit.support.wording import listing

_CARRIED_SETTINGS = ("target", "groups", "seed")


def compare(
    before: Stored,
    after: Stored,
    *,
    out: str | Path | None = None,
    rate: str | None = None,
    measures: Sequence[MeasureLike] = (),
) -> Results:
    """The engines of both, as `before/NAME` and `after/NAME`, on the samples that they share.

    `.changes()` tests each engine against its earlier self. Both are scored by the later rules.
    `rate` is by default the later one's; `measures` are your own.
    """
    old, new = as_run(before), as_run(after)
    own = with_own(measures) if measures else new.given_measures
    rate = rate or new.rate.name
    if not measures and any(rate in m.rates for m in new.measures if m not in own):
        raise EvalkitError(f"'{rate}' is of your own measure: name its code with --add-measure")
    rate = Rates(own, rate).chosen.name
    folders = [run.folder.resolve() for run in (old, new) if run.folder]
    if out and Path(out).resolve() in folders:
        raise EvalkitError(f"{out} is one of the folders to compare: choose another --out")
    shared, remarks = match_samples(old, new)
    if not shared:
        raise EvalkitError(
            f"{old.folder or 'before'} and {new.folder or 'after'} have no sample with the same "
            "truth that all their engines read (a map's reads do not count): run both on the same "
            "dataset"
        )
    sides = {"before": (old, shared), "after": (new, {name: name for name in shared})}
    engines = [
        replace(engine, label=f"{side}/{engine.label}")
        for side, (run, _) in sides.items()
        for engine in run.engines
    ]
    labels = [engine.label for engine in engines]
    with ExitStack() as on_failure:
        store = on_failure.enter_context(Store.create(Path(out)) if out else Store.in_memory())
        store.claim([f"a comparison of {listing(list(map(str, folders)))}"], labels)
        store.put_engines(engines)
        store.put_samples(new.samples[name] for name in shared)
        for side, (run, own_names) in sides.items():
            store.put_outcomes(
                replace(outcome, sample=name, engine=f"{side}/{label}")
                for label in run.labels
                for name, own_name in own_names.items()
                if (outcome := run.outcome(own_name, label))
            )
        store.keep_only(shared, labels)
        _note(store.notes, old, new, remarks)
        store.notes.study |= {"rate": rate}
        given = [str(run.folder) for run in (old, new)]
        paths = given if len(folders) == len(sides) else []
        store.notes.job = {"command": "compare", "paths": paths, "measures": names_of(measures)}
        store.notes.measures = as_note(own)
        on_failure.pop_all()
    return Results(finish(store, own))


def _note(notes: Notes, old: Run, new: Run, remarks: list[str]) -> None:
    if old.rules != new.rules:
        remarks = [
            *remarks,
            f"The rules differ ({old.rules.signature} before). Both are scored again by the later "
            f"ones, {new.rules.signature}.",
        ]
    study = {key: v for key, v in new.notes.study.items() if key in _CARRIED_SETTINGS}
    names = [run.folder.resolve().name for run in (old, new) if run.folder]
    name = f"From {names[0]} to {names[1]}" if len(set(names)) == 2 else "Before and after"
    pairs = match_engines(old.labels, new.labels)
    notes.study, notes.rules = study | {"name": name}, new.rules.to_json()
    notes.features, notes.remarks = new.notes.features, remarks
    notes.changes = [(f"after/{later}", f"before/{earlier}") for later, earlier in pairs]
