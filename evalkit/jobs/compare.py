"""Compare two result folders, such as those from before and after a change of model."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.jobs.report import finish, load
from evalkit.report.cells import listing
from evalkit.results.changes import NOTE
from evalkit.results.matching import match_engines, match_samples
from evalkit.results.results import Results
from evalkit.store import Store

_CARRIED_SETTINGS = ("target", "groups", "seed")


def compare(
    before: str | Path | Results, after: str | Path | Results, *, out: str | Path | None = None
) -> Results:
    """The engines of both, as `before/NAME` and `after/NAME`, on the samples that they share.

    `.changes()` tests each engine against its earlier self. Both are scored by the later rules.
    """
    old, new = (run if isinstance(run, Results) else load(run) for run in (before, after))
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
        for key, note in _notes(old, new, remarks).items():
            store.set_note(key, note)
        on_failure.pop_all()
    return finish(store)


def _notes(old: Results, new: Results, remarks: list[str]) -> dict[str, Any]:
    if old.rules != new.rules:
        remarks = [
            *remarks,
            f"The rules differ ({old.rules.signature} before). Both are scored again by the later "
            f"ones, {new.rules.signature}.",
        ]
    study = {key: v for key, v in (new.note("study") or {}).items() if key in _CARRIED_SETTINGS}
    names = [run.folder.resolve().name for run in (old, new) if run.folder]
    name = f"From {names[0]} to {names[1]}" if len(set(names)) == 2 else "Before and after"
    pairs = match_engines(old.labels, new.labels)
    return {
        "study": study | {"name": name},
        "rules": new.rules.to_json(),
        "measures": new.note("measures"),
        "remarks": remarks,
        NOTE: [(f"after/{later}", f"before/{earlier}") for later, earlier in pairs],
    }
