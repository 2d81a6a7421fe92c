"""Runs whose errors are known by construction."""

from evalkit.analyses.results import Results
from evalkit.records import EngineInfo, Outcome, Recognition, Sample
from evalkit.results.run import Run
from evalkit.store import Store

WORDS = 100


def text(wrong=0):
    """100 words and 499 characters, with one wrong character in each of the first words."""
    return " ".join(["wxrd"] * wrong + ["word"] * (WORDS - wrong))


def made_run(outputs, samples=None, **notes):
    """`outputs` has, for each engine, each page's wrong words, Recognition or Outcome's keys."""
    count = len(next(iter(outputs.values())))
    samples = samples or [Sample(f"p{n}", text(), None, f"p{n}") for n in range(count)]
    store = Store.in_memory()
    store.put_engines(EngineInfo(label, label) for label in outputs)
    store.put_samples(samples)
    for label, reads in outputs.items():
        for sample, read in zip(samples, reads, strict=False):
            read = Recognition(text(read)) if isinstance(read, int) else read
            keys = read if isinstance(read, dict) else {"status": "ok", "recognition": read}
            store.put_outcomes([Outcome(sample.id, label, **keys)])
    for key, note in notes.items():
        setattr(store.notes, key, note)
    return Results(Run(store))


def census_note(strata):
    """`strata` has each one's size and number drawn; the pages are in that order."""
    names = [name for name, (_, drawn) in strata.items() for _ in range(drawn)]
    pages = {f"p{n}": name for n, name in enumerate(names)}
    size = sum(size for size, _ in strata.values())
    return {"method": "stratified", "size": size, "strata": strata, "pages": pages}
