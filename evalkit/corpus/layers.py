"""Which pages of a PDF's text layer may be truth, and what the user should know of them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from evalkit.corpus.paged import Pages
from evalkit.records import Original
from evalkit.support.wording import first_few, plural

Truth = tuple[str | None, Original | None]

_OWN = "scored against the PDF's own text, for want of other truth: {}."
_ORDER = (
    "whose text layer may not be in reading order, which would count against engines: {}. "
    "Compare the order-free figures too."
)
_HIDDEN = (
    "with a hidden OCR layer, which was not taken for truth: {}. Give a transcription with "
    "--truth, and add --engine embedded to score the layer; or name the PDF itself with --truth "
    "if its layer has been corrected."
)
_HIDDEN_TAKEN = (
    "whose truth is a hidden OCR layer, as you asked: {}. Unless it has been corrected, the "
    "figures show agreement with that OCR, not accuracy."
)


class Layers:
    def __init__(self) -> None:
        self._noted: dict[str, dict[str, list[int]]] = {}

    def truths(
        self, path: Path, name: str, pages: Sequence[int], dpi: float | None, *, named: bool
    ) -> dict[int, Truth]:
        """A PDF that the user `named` as truth is taken at their word."""
        from evalkit.formats.pdf_text import text_layers

        truths: dict[int, Truth] = {}
        for layer in text_layers(path, sorted(pages), dpi):
            reason = layer.distrust.rstrip(".").replace("{", "{{").replace("}", "}}")
            if layer.kind == "none":
                notes, taken = [f"with no text to take for truth ({reason}): {{}}."], False
            elif layer.kind == "hidden":
                notes, taken = [_HIDDEN_TAKEN if named else _HIDDEN], named
            elif reason:
                fate = (
                    "taken for truth as you asked, though" if named else "not taken for truth, as"
                )
                notes, taken = [f"whose text was {fate} {reason}: {{}}."], named
            else:
                notes, taken = [] if named else [_OWN], True
            if taken:
                document = layer.document
                truths[layer.page] = document.text, next(iter(document.originals), None)
                if any(doubt.kind == "order" for doubt in document.doubts):
                    notes.append(_ORDER)
            for note in notes:
                self._noted.setdefault(note, {}).setdefault(name, []).append(layer.page)
        return truths

    def remarks(self) -> Iterator[str]:
        for note, files in self._noted.items():
            names = [f"{name} ({_spans(pages)})" for name, pages in files.items()]
            count = sum(map(len, files.values()))
            yield f"{plural(count, 'page')} {note.format(first_few(names))}"


def _spans(pages: list[int]) -> str:
    runs = (
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    )
    spans = Pages(tuple(range(run[0], run[-1] + 1) for run in runs))
    return f"{'page' if len(pages) == 1 else 'pages'} {spans}"
