"""Runs whose numbers of errors are chosen by the test."""

from evalkit.records import EngineInfo, Outcome, Recognition, Sample, Word
from evalkit.results.run import Run
from evalkit.store import Store


def sample(name, length=100, source=None, **fields):
    return Sample(str(name), "a" * length, None, str(name if source is None else source), **fields)


def misreading(page, errors):
    return "b" * errors + page.truth[errors:]


def words(*pairs):
    found = tuple(Word(text, None, confidence) for text, confidence in pairs)
    return Recognition(" ".join(word.text for word in found), found, "word")


def run_of(samples, engines, seconds=None, folder=None, rules=None, **study):
    """Each engine has, for each sample, a number of errors, a text, a Recognition or None."""
    store = Store.create(folder) if folder else Store.in_memory()
    store.put_engines(EngineInfo(label, label) for label in engines)
    store.put_samples(samples)
    for label, reads in engines.items():
        time = (seconds or {}).get(label)
        store.put_outcomes(
            Outcome(page.id, label, "crash" if read is None else "ok", _read(page, read), time)
            for page, read in zip(samples, reads, strict=True)
        )
    store.keep_only([page.id for page in samples], list(engines))
    store.notes.study = study
    if rules:
        store.notes.rules = rules.to_json()
    if folder:
        store.__exit__()
        store = Store.open(folder)
    return Run(store)


def _read(page, read):
    if isinstance(read, Recognition):
        return read
    return Recognition(misreading(page, read) if isinstance(read, int) else read or "")
