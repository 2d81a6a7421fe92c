"""How well agreement orders engines and pages, judged by truth that it is not shown."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import pandas as pd

import evalkit
from benchmarks.harness import Row, data
from evalkit.analyses.agreement.drafts import drafts
from evalkit.analyses.prediction.saved_model import PageFeatures
from evalkit.analyses.prediction.views import fit_run
from evalkit.corpus.outputs import outputs_in_table
from evalkit.jobs.fit import features_of
from evalkit.jobs.paths import as_run
from evalkit.records import Outcome
from evalkit.results.run import Run
from evalkit.scoring.rules import make_rules
from evalkit.store import Store

ENGINES = ["tesseract", "ocrad", "gocr"]
FOLDS = ["hyphenation", "typography"]
CLEARLY = 1.5
"""Engines are clearly different if one makes this many times the errors of the other."""


def measure() -> Iterator[Row]:
    if cis := data("real", "cis-ocrtestset"):
        for book in sorted(cis.glob("*/*/")):
            stored = evalkit.score_files(book / "gt", *sorted(book.glob("*-*")))
            yield from _engines(book.name.split("-")[1], _texts(stored))
    if not (books := data("real", "old-books")) or not all(map(shutil.which, ENGINES)):
        yield Row("old-books, with Tesseract, Ocrad and GOCR", None)
        return
    truth, home = books / "groundtruth", books / "binarized_300dpi" / "minimum"
    with tempfile.TemporaryDirectory() as scratch:
        run = evalkit.run(home / "tiff", [*ENGINES, "rapidocr"], truth=truth, out=scratch)
        measures = features_of(as_run(run), run.samples)
        texts = _texts(run)
        own = [replace(o, sample=Path(o.sample).stem) for o in run.outcomes("tesseract")]
    stored = _texts(evalkit.score_files(truth, home / "tesseract", home / "ocropus"))
    texts[["stored tesseract", "ocropus"]] = stored[["tesseract", "ocropus"]]
    yield from _engines("old-books", texts)
    yield from _pages(texts, own, {Path(name).stem: page for name, page in measures.items()})


def _texts(results: evalkit.Results) -> pd.DataFrame:
    """A row for each page, with its truth as `text` and a column for each engine."""
    rows = results.export(texts=True)
    rows["sample"] = [Path(name).stem for name in rows["sample"]]
    texts = rows.pivot(index="sample", columns="engine", values="output")
    return texts.assign(text=rows.groupby("sample")["truth"].first())


def _engines(name: str, texts: pd.DataFrame) -> Iterator[Row]:
    labels = list(texts.columns.drop("text"))
    true = {e: evalkit.score(texts["text"], texts[e], fold=FOLDS).cer or 0 for e in labels}
    right, withheld = [], 0
    for chosen in dict.fromkeys([*combinations(labels, 3), tuple(labels)]):
        results = evalkit.score_files(texts, *chosen, without_truth=True)
        found = results.agreement().set_index("engine")["estimated_cer"].dropna()
        withheld += found.empty
        ordered = combinations(sorted(found.index, key=true.__getitem__), 2)
        right += [found[a] < found[b] for a, b in ordered if CLEARLY * true[a] < true[b]]
        if list(chosen) in (labels, sorted(ENGINES)) and not found.empty:
            among = f"{name}, {len(chosen)} engines"
            for label, error in found.items():
                yield Row(f"{among}: {label} (true {true[str(label)]:.2%})", 100 * error, "%")
            voted = evalkit.score(texts["text"], dict(drafts(as_run(results))).values(), fold=FOLDS)
            yield Row(f"{among}: CER of the drafts", 100 * (voted.cer or 0), "%")
    yield Row(f"{name}: sets of engines with no estimate, as two are alike", withheld, "")
    if right:
        work = f"{name}: clearly different pairs in the right order, of {len(right)}"
        yield Row(work, sum(right), "", target="all")


def _pages(texts: pd.DataFrame, own: list[Outcome], measures: PageFeatures) -> Iterator[Row]:
    """Tesseract's own outcomes have its confidences, which a table of texts lacks."""
    companies = {
        "alone": [],
        "beside Ocrad and GOCR": ["ocrad", "gocr"],
        "beside RapidOCR and Ocrad": ["rapidocr", "ocrad"],
        "beside the stored Tesseract and OCRopus": ["stored tesseract", "ocropus"],
    }
    table = texts.assign(book=texts.index.str[0]).reset_index()
    for (company, peers), fold in product(companies.items(), ([], FOLDS)):
        stored = outputs_in_table(table, ["tesseract", *peers])
        store = Store.in_memory()
        store.put_engines(stored.engines)
        store.put_samples(stored.samples)
        store.put_outcomes([*own, *(o for o in stored.outcomes if o.engine != "tesseract")])
        fit = fit_run(Run(store, rules=make_rules(fold=fold)), measures, "book")
        ranked = fit.quality.set_index(["engine", "model"])["spearman"]["tesseract", "full"]
        work = f"old-books, Tesseract {company}, {'folded' if fold else 'no folds'}"
        yield Row(f"{work}: Spearman on held-out books", ranked, "", target="0.85" * bool(peers))
