"""What benchmarks/commands.py times. Each work writes to `out`, if it writes."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import evalkit as api
from benchmarks.command_inputs import (
    BROADSHEET,
    CELLS,
    LINES,
    PDF_PAGES,
    SCANNER,
    SCANS,
    SLIPS,
    TABLE_PAGES,
    TEXTS,
)
from evalkit.jobs.review import Review

_AXES = {"blur": (0.5, 3), "thrs": (0.2, 0.8)}
_CONTRACT = {"share": 0.25, "error": 0.2}
_PRICES = {"keying": 0.01, "correction": 0.04, "checking": 0.002}
_CONTRACT_FLAGS = "--share 25% --error 20%"
_PRICE_FLAGS = "--keying 0.01 --correction 0.04 --checking 0.002"
_SCANNER_FLAGS = " ".join(f"--set {name}={value}" for name, value in SCANNER.items())
_CHAIN = "flatten+denoise+deskew+scale:1.5+sharpen+threshold:sauvola+pad"


class Work(NamedTuple):
    name: str
    size: str
    command: str
    """Empty if only Python can do it."""
    function: Callable[[], object]
    needs: str = ""
    """Functions of command_inputs, and other works, whose `out` is kept under their name."""
    changes: str = ""
    """The one of those that `out` starts as a copy of."""


def fixed() -> list[Work]:
    return [
        Work("engines", "", "engines", api.list_engines),
        Work("defects", "", "defects", api.defects),
        Work("init", "", "init out/study.toml", lambda: api.init("out/study.toml")),
        Work("target", "", "target --out out/t.png", lambda: api.target(out="out/t.png")),
    ]


def basic(n: int) -> list[Work]:
    pages, lines = f"{SCANS * n} pages", f"{20 * n} lines"
    model = {"blur": 1, "thrs": 0.5, "sens": 0.1}
    # fmt: off
    return [
        Work("synth", lines, f"synth --count {20 * n} {_SCANNER_FLAGS} --out out",
             lambda: api.synth(count=20 * n, set=SCANNER, out="out")),
        Work("degrade", f"{n} Mpx", f"degrade large.png out/worse.png {_SCANNER_FLAGS}",
             lambda: api.degrade_file("large.png", "out/worse.png", set=SCANNER), "image"),
        Work("run", pages, "run scans --truth truth --engine ocrad --measure --no-cache --out out",
             lambda: api.run("scans", "ocrad", truth="truth", measure=True, cache=False, out="out"),
             "scans"),
        Work("score", pages, "score truth output",
             lambda: api.score_files("truth", "output").summary(), "scans"),
        Work("report", pages, "report out", lambda: api.write_report("out"), changes="run"),
        Work("export", pages, "export run", lambda: api.load("run").export(), "run"),
        Work("compare", pages, "compare run out",
             lambda: api.compare("run", "out").changes(), changes="run"),
        Work("check", pages, "check run --study gate.toml",
             lambda: api.check("run", study="gate.toml"), "run"),
        Work("inspect", pages, "inspect scans", lambda: api.inspect("scans"), "scans"),
        Work("fit", pages, "fit run --out out/model.json",
             lambda: api.fit("run", out="out/model.json"), "run"),
        Work("predict", pages, "predict fit/model.json run",
             lambda: api.predict("fit/model.json", "run"), "fit"),
        Work("census", pages, "census scans --pages 20 --out out/w.csv",
             lambda: api.census("scans", pages=20, out="out/w.csv"), "scans"),
        Work("triage", pages, f"triage run {_CONTRACT_FLAGS}",
             lambda: api.triage("run", **_CONTRACT), "run"),
        Work("cost", pages, f"cost out {_PRICE_FLAGS} {_CONTRACT_FLAGS}",
             lambda: api.cost("out", out="out/cost.html", **_PRICES, **_CONTRACT), changes="run"),
        Work("map", f"{100 * n} reads",
             f"map --engine ocrad --axis blur=0.5:3 --axis thrs=0.2:0.8 --budget {100 * n} "
             "--no-cache --out out",
             lambda: api.map(["ocrad"], axes=_AXES, budget=100 * n, cache=False, out="out")),
        Work("training", lines, f"training map --count {20 * n} --out out",
             lambda: api.training("map", count=20 * n, out="out"), "map"),
        Work("calibrate", lines, "calibrate synth", lambda: api.calibrate("synth"), "synth"),
        Work("validate", lines,
             "validate --model blur=1,thrs=0.5,sens=0.1 --reference blur=1,thrs=0.4,sens=0.1 "
             f"--count {20 * n}",
             lambda: api.validate(models={"m": model}, reference=model | {"thrs": 0.4},
                                  count=20 * n)),
        Work("bayes", f"{400 * n:,} glyphs", f"bayes e c --count {400 * n}",
             lambda: api.bayes(count=400 * n)),
    ]
    # fmt: on


def further(n: int) -> list[Work]:
    slips, texts, pdf = (f"{count * n:,} pages" for count in (SLIPS, TEXTS, PDF_PAGES))
    thrice, ocrad = f"{texts} × 3", "--engine ocrad --no-cache --out out"
    tables, lines = f"{TABLE_PAGES * n} pages", f"{LINES * n:,} lines"
    # fmt: off
    return [
        Work("tune", f"{40 * n} reads", f"tune slips --truth typed --budget {40 * n} {ocrad}",
             lambda: api.tune("slips", "ocrad", truth="typed", budget=40 * n, cache=False,
                              out="out"), "slips"),
        Work("headroom", f"{30 * n} reads",
             f"map --images slips --without-truth --loss 2% --defect blur,jpeg,noise "
             f"--budget {30 * n} {ocrad}",
             lambda: api.map(["ocrad"], images="slips", without_truth=True, loss="2%", cache=False,
                             defects=["blur", "jpeg", "noise"], budget=30 * n, out="out"), "slips"),
        Work("losses", f"{30 * n} reads", "", _views("headroom", "headroom", "losses"), "headroom"),
        Work("run-without-truth", slips, f"run slips --without-truth {ocrad}",
             lambda: api.run("slips", "ocrad", without_truth=True, cache=False, out="out"),
             "slips"),
        Work("styles", slips, "inspect slips --styles --out out",
             lambda: api.inspect("slips", styles=True, out="out"), "slips"),
        Work("census-styles", slips, "census slips --by style --pages 10 --out out/w.csv",
             lambda: api.census("slips", by="style", pages=10, out="out/w.csv"), "slips"),
        Work("census-extend", slips, "census slips --by style --pages 15 --extend --out out/w.csv",
             lambda: api.census("slips", by="style", pages=15, extend=True, out="out/w.csv"),
             changes="census-styles"),
        Work("prepare", f"{n} Mpx", "", lambda: api.prepare("large.png", _CHAIN), "image"),
        Work("run-pdf", pdf, f"run book.pdf {ocrad}",
             lambda: api.run("book.pdf", "ocrad", cache=False, out="out"), "pdf"),
        Work("score-pdf", pdf, "score book.pdf book.txt",
             lambda: api.score_files("book.pdf", "book.txt").summary(), "pdf"),
        Work("without-truth", thrice, "score a b c --without-truth --out out",
             lambda: api.score_files("a", "b", "c", without_truth=True, out="out"), "texts"),
        Work("agreement", thrice, "",
             _views("without-truth", "agreement", "disagreement"), "without-truth"),
        Work("drafts", thrice, "export without-truth --draft out",
             lambda: api.write_drafts("without-truth", "out"), "without-truth"),
        Work("review", f"{thrice}, {100 * n} places", f"review out --count {100 * n}",
             lambda: _answer(api.review("out", count=100 * n)), changes="without-truth"),
        Work("answers", f"{thrice}, {100 * n} places", "review out --answers out/answers.json",
             lambda: api.review("out", answers="out/answers.json"), changes="review"),
        Work("review-differences", f"{100 * n} answers", "",
             _views("answers", "review_differences", "truth_mistakes"), "answers"),
        Work("review-truth", thrice, "review out", lambda: api.review("out"), changes="reads"),
        Work("review-long", f"a page of {BROADSHEET * n:,} words × 3", "review out",
             lambda: api.review("out"), changes="newspaper"),
        Work("cascade", thrice, "", _views("reads", "cascade", "cascade_curve"), "reads"),
        Work("judged-by", thrice, "",
             lambda: api.load("reads").judged_by("wer").compare(), "reads"),
        Work("findings", thrice, "", lambda: api.load("reads").findings, "reads"),
        Work("cost-collection", thrice,
             f"cost out {_PRICE_FLAGS} {_CONTRACT_FLAGS} --collection reads",
             lambda: api.cost("out", collection="reads", out="out/c.html", **_PRICES, **_CONTRACT),
             changes="reads"),
        Work("report-fold", thrice, "report out --fold case",
             lambda: api.write_report("out", fold=["case"]), changes="reads"),
        Work("add-measure", texts, "score texts b --add-measure commas.py:Commas",
             lambda: api.score_files("texts", "b", measures=["commas.py:Commas"]).summary(),
             "texts"),
        Work("score-tables", tables, "score tables tables-read",
             lambda: api.score_files("tables", "tables-read").structure(), "tables"),
        Work("teds", f"{CELLS * n:,} cells", "score table.md table.html",
             lambda: api.teds(_text("table.md"), _text("table.html")), "tables"),
        Work("score-boxes", texts, "score boxes found",
             lambda: api.score_files("boxes", "found").structure(), "boxes"),
        Work("layout-map", texts, "score regions.json detections.json --json",
             lambda: api.score_files("regions.json", "detections.json").layout_map(), "regions"),
        Work("key-fields", f"{texts} × 2", "score fields as-json as-text --key-fields",
             lambda: api.score_files("fields", "as-json", "as-text", key_fields=True).structure(),
             "fields"),
        Work("labels", lines, "score labels.tsv guesses.tsv",
             lambda: api.score_files("labels.tsv", "guesses.tsv").summary(), "lines"),
        Work("lists", lines, "",
             lambda: api.score(_labels("labels.tsv"), _labels("guesses.tsv")).wer, "lines"),
    ]
    # fmt: on


def _views(folder: str, *names: str) -> Callable[[], object]:
    def call() -> object:
        results = api.load(folder)
        return [getattr(results, name)() for name in names]

    return call


def _text(name: str) -> str:
    return Path(name).read_text("utf-8")


def _labels(name: str) -> list[str]:
    return [row.split("\t")[1] for row in _text(name).splitlines()]


def _answer(review: Review) -> None:
    answers = [{"id": spot.id, "text": spot.readings[0]} for spot in review.spots]
    Path("out/answers.json").write_text(json.dumps({"answers": answers}), "utf-8")
