"""The inputs of benchmarks/commands.py. Each function writes to the working folder, at a scale."""

import json
import random
import textwrap
from functools import cache
from pathlib import Path

from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image

import evalkit
from evalkit.records import Document, EngineInfo, ImageFile, Outcome, Sample, Word
from evalkit.store import Store
from evalkit.synthesis.texts import read_paragraphs
from tests.simulations.reviewer import misread

SCANNER = {"blur": 1.2, "thrs": 0.45, "sens": 0.05}
SCANS, TEXTS, PDF_PAGES, TABLE_PAGES, CELLS, LINES = 30, 50, 4, 20, 200, 2000
SLIPS, BROADSHEET = 16, 1500
"""How many of each there are at a scale of 1. The last counts words."""
_ERROR_RATES = {"a": 0.005, "b": 0.02, "c": 0.05}
_COMMAS = """import evalkit
class Commas:
    name, version = "commas", 1
    rates = {"commas_kept": evalkit.Rate(["kept"], ["commas"], higher_is_better=True)}
    def count(self, pair):
        commas = pair.truth.count(",")
        return {"commas": commas, "kept": min(commas, pair.output.count(","))}
"""
_draw = random.Random(0)


@cache
def _words() -> list[str]:
    return " ".join(read_paragraphs("prose")).split()


def _prose(words: int) -> str:
    start = _draw.randrange(len(_words()) - words)
    return " ".join(_words()[start : start + words])


def _page() -> str:
    return textwrap.fill(" ".join(_prose(30) for _ in range(10)))


def _write(name: str, text: str) -> None:
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, "utf-8")


def make(name: str, scale: int) -> None:
    """Seeded by the name, so that an input is the same whichever others are made."""
    _draw.seed(f"{name} {scale}")
    globals()[name](scale)


def _typeset(images: str, truth: str, count: int, words: int) -> None:
    Path(images).mkdir()
    for number in range(count):
        text, defects = _prose(words), SCANNER | {"blur": _draw.uniform(0.5, 1.5)}
        page = Image.fromarray(
            evalkit.typeset(text, unit="page", defects=defects, seed=number).pixels
        )
        page.save(f"{images}/{number}.png", dpi=(300, 300))
        _write(f"{truth}/{number}.txt", text)


def scans(scale: int) -> None:
    """Pages of eight typeset lines."""
    _typeset("scans", "truth", SCANS * scale, words=100)
    for file in Path("truth").iterdir():
        _write(f"output/{file.name}", file.read_text("utf-8").replace("rn", "m").replace("li", "h"))
    _write("gate.toml", '[[requirements]]\nkind = "accuracy"\nat_least = 0.01\n')


def slips(scale: int) -> None:
    """Pages of three typeset lines."""
    _typeset("slips", "typed", SLIPS * scale, words=36)


def image(scale: int) -> None:
    """Of as many megapixels as the scale."""
    side = round(1000 * scale**0.5)
    tile = Image.fromarray(evalkit.typeset(_prose(100), unit="page", defects=SCANNER).pixels)
    large = Image.new("L", (side, side), 255)
    for top in range(0, side, tile.height):
        large.paste(tile, (0, top))
    large.rotate(2, fillcolor=255).save("large.png")


def texts(scale: int) -> None:
    """Full pages, and three engines' output."""
    for number in range(TEXTS * scale):
        _write(f"texts/{number}.txt", text := _page())
        for label, rate in _ERROR_RATES.items():
            _write(f"{label}/{number}.txt", misread(text, rate * _draw.uniform(0.2, 2), _draw))
    _write("commas.py", _COMMAS)


def lines(scale: int) -> None:
    """Lists of labels."""
    truths = [_prose(8) for _ in range(LINES * scale)]
    for name, rate in (("labels", 0), ("guesses", 0.03)):
        rows = (f"{n}.png\t{misread(text, rate, _draw)}\n" for n, text in enumerate(truths))
        _write(f"{name}.tsv", "".join(rows))


def reads(scale: int) -> None:
    """A run of three engines, with times and confidences, where the dearer is the better."""
    truths = {f"{number:05}": _page() for number in range(TEXTS * scale)}
    with Store.create(Path("reads")) as store:
        store.put_engines(EngineInfo(label, label) for label in _ERROR_RATES)
        store.put_samples(Sample(name, text, None, name) for name, text in truths.items())
        for name, truth in truths.items():
            hardness = _draw.random() ** 4
            for label, rate in _ERROR_RATES.items():
                text = misread(truth, 4 * rate * hardness, _draw)
                words = tuple(Word(w, None, 1 - hardness * _draw.random()) for w in text.split())
                read = Document(text, words, "word")
                store.put_outcomes([Outcome(name, label, "ok", read, 0.01 / rate)])
        store.notes.finished = True
    evalkit.write_report("reads")


def newspaper(scale: int) -> None:
    """One very long page without truth, whose words three engines gave with their boxes."""
    truth = "\n".join(_page() for _ in range(BROADSHEET * scale // 300))
    columns, width, height = 150, 20, 12
    size = columns * width, (BROADSHEET * scale // columns + 2) * height
    Image.new("L", size, 255).save("newspaper.png")
    with Store.create(Path("newspaper")) as store:
        store.put_engines(EngineInfo(label, label) for label in _ERROR_RATES)
        store.put_samples([Sample("1", None, ImageFile(str(Path("newspaper.png").resolve())), "1")])
        for label, rate in _ERROR_RATES.items():
            text, words = misread(truth, rate, _draw), []
            for place, word in enumerate(text.split()):
                x, y = place % columns * width, place // columns * height
                words.append(Word(word, (x, y, x + width - 2, y + height - 2)))
            store.put_outcomes([Outcome("1", label, "ok", Document(text, tuple(words)))])
        store.notes.finished = True
    evalkit.load("newspaper").agreement()


def pdf(scale: int) -> None:
    """Full pages that were born digital, and a text of them all."""
    pages = [_page() for _ in range(PDF_PAGES * scale)]
    with rc_context({"pdf.use14corefonts": True}), PdfPages("book.pdf") as file:
        for text in pages:
            figure = Figure((6, 8))
            figure.text(0.1, 0.9, text, va="top", weight="medium", parse_math=False)
            file.savefig(figure)
    _write("book.txt", "\n\f".join(misread(text, 0.02, _draw) for text in pages))


def _tables(rows: int, columns: int) -> tuple[str, str]:
    """In Markdown, and misread in HTML with a row missing."""
    cells = [[f"{_draw.random() * 1e4:.2f}" for _ in range(columns)] for _ in range(rows)]
    ruled = [cells[0], ["---"] * columns, *cells[1:]]
    del cells[rows // 2]
    read = ("".join(f"<td>{misread(c, _draw.random() / 10, _draw)}</td>" for c in r) for r in cells)
    return (
        "".join(f"| {' | '.join(row)} |\n" for row in ruled),
        f"<table>{''.join(f'<tr>{row}</tr>' for row in read)}</table>",
    )


def tables(scale: int) -> None:
    """Pages with prose, a formula and two tables; and one large table."""
    for number in range(TABLE_PAGES * scale):
        text = f"{_prose(100)}\n\n$$x_{{{number}}} = \\frac{{a^2 + b}}{{{number + 2}}}$$"
        truth, output = zip(_tables(12, 5), _tables(6, 4), strict=True)
        _write(f"tables/{number}.md", "\n\n".join([text, *truth]))
        _write(f"tables-read/{number}.md", "\n\n".join([text.replace("rn", "m"), *output]))
    for name, table in zip(
        ("table.md", "table.html"), _tables(CELLS * scale // 10, 10), strict=True
    ):
        _write(name, table)


def boxes(scale: int) -> None:
    """ICDAR's files, of 100 sloping words each."""
    for number in range(TEXTS * scale):
        words = _prose(100).split()
        for name, slip in ((f"boxes/gt_{number}.txt", 0), (f"found/res_{number}.txt", 4)):
            rows = []
            for place, word in enumerate(words):
                x, y = (
                    round(v + _draw.gauss(20, slip)) for v in (place % 10 * 99, place // 10 * 50)
                )
                corners = f"{x},{y},{x + 80},{y + 3},{x + 79},{y + 33},{x - 1},{y + 30}"
                rows.append(f"{corners},{misread(word, slip / 50, _draw)}\n")
            _write(name, "".join(rows))


def regions(scale: int) -> None:
    """COCO's annotations and results, of 20 regions a page."""
    pages = range(TEXTS * scale)
    marks = [
        {"id": 20 * page + n, "image_id": page, "category_id": n % 3, "bbox": [50, 60 * n, 700, 50]}
        for page in pages
        for n in range(20)
    ]
    found = [
        mark | {"bbox": [abs(_draw.gauss(v, 6)) for v in mark["bbox"]], "score": _draw.random()}
        for mark in marks
    ]
    truth = {
        "images": [{"id": n, "file_name": f"{n}.png", "width": 800, "height": 1300} for n in pages],
        "categories": [
            {"id": n, "name": kind} for n, kind in enumerate(("text", "title", "table"))
        ],
        "annotations": marks,
    }
    _write("regions.json", json.dumps(truth))
    _write("detections.json", json.dumps(found))


def fields(scale: int) -> None:
    """Forms of twelve fields, answered in JSON and as a page's text."""
    for number in range(TEXTS * scale):
        truth = {f"field {key}": _prose(3) for key in range(12)}
        read = {key: misread(value, _draw.random() / 25, _draw) for key, value in truth.items()}
        _write(f"fields/{number}.json", json.dumps(truth))
        _write(f"as-json/{number}.json", json.dumps(read))
        _write(f"as-text/{number}.txt", "\n".join([_page(), *read.values()]))
