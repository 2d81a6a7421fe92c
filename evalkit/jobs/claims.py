"""Whether a results folder is this study's. Another study never takes one over."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from evalkit.records import MAP_SERIES, Sample
from evalkit.running.fingerprints import Fingerprints
from evalkit.store import Store
from evalkit.study.datasets import DatasetPlan
from evalkit.study.stored import restore_study
from evalkit.study.study import Study

_COMPARED = 200
"""Stored samples enough to tell whether sources in a new place are the same ones."""


def claim_for_study(
    store: Store,
    study: Study,
    file: Path | None,
    labels: Sequence[str],
    samples: Sequence[Sample],
    map_bases: Sequence[Sample],
) -> None:
    """A study is known by its file, which may be edited, or else by its sources and defects."""
    by_id = {sample.id: sample for sample in samples}

    def same_content() -> bool:
        return _same_content(store, by_id, map_bases)

    if store.claimants() and not _is_same_file(store, study, file):
        earlier = restore_study(store.notes.study)
        if not _has_the_defects_of(study, earlier) and not (file and same_content()):
            raise store.taken("a study with other defects or fonts")
        # A folder that names no study file still knows where that file lay.
        if file and earlier.folder.is_absolute() and not same_content():
            raise store.taken(f"a study in {earlier.folder}")
    sources = [plan.identity(study.folder) for plan in study.datasets]
    store.claim([*sources, str(file)] if file else sources, labels, same_content)
    if len(study.datasets) > 1:
        store.rename(dict(_prefixed(store, by_id)))


def _is_same_file(store: Store, study: Study, file: Path | None) -> bool:
    claim = store.notes.claim
    if "place" not in claim:  # Written by a release that kept only the file's folder.
        earlier = store.notes.study
        return bool(file) and (earlier.get("folder"), earlier.get("name")) == (
            str(study.folder),
            study.name,
        )
    return str(file) in claim["sources"]


def _has_the_defects_of(study: Study, earlier: Study) -> bool:
    """Parameters may be added to a sweep, and its levels changed."""

    def fonts(plan: DatasetPlan) -> set[str]:
        return {Path(font).name for font in plan.fonts or ["the usual ones"]}

    def covers(new: DatasetPlan, old: DatasetPlan) -> bool:
        swept = new.sweep.keys() >= old.sweep.keys() and new.grid.keys() >= old.grid.keys()
        return swept and new.set == old.set and fonts(new) >= fonts(old)

    if (old := earlier.map) and not (
        study.map and (study.map.axes, study.map.set) == (old.axes, old.set)
    ):
        return False
    return all(any(covers(new, old) for new in study.datasets) for old in earlier.datasets)


def _same_content(store: Store, samples: dict[str, Sample], map_bases: Sequence[Sample]) -> bool:
    """Whether most of the samples that the folder has read are still there, pixel for pixel."""
    fingerprints, images = Fingerprints(), {base.source: base for base in map_bases}
    read = dict.fromkeys(name for label in store.claimants() for name in store.read_by(label))
    same = []
    for old, fingerprint in filter(None, map(store.sample, list(read)[:_COMPARED])):
        new = samples.get(old.id) or samples.get(f"{old.dataset}/{old.id}")
        if old.series == MAP_SERIES and (base := images.get(old.source)):
            new = replace(old, image=base.image, truth=base.truth)
        same.append(new is not None and fingerprints.of(new) == fingerprint)
    return 2 * sum(same) > len(same)


def _prefixed(store: Store, samples: dict[str, Sample]) -> Iterator[tuple[str, str]]:
    """Old and new ids: a second dataset puts the first one's name before those of its samples."""
    for name, sample in samples.items():
        bare = name.removeprefix(f"{sample.dataset}/")
        stored = None if bare in samples or store.sample(name) else store.sample(bare)
        if stored and stored.sample.dataset == sample.dataset:
            yield bare, name
