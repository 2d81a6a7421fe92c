"""Lists of labels: a line for each image, with its name and then its text."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.formats.tabular import Row
from evalkit.formats.text import read_text

LABEL_FORMATS = ("labels", "iam", "kaldi", "pylaia")

_IMAGE = r"\.(?i:png|jpe?g|tiff?|bmp|gif|webp|jp2|p[bgpn]m|pdf)(?:#page=\d+)?"
_NAME_AND_TAB = re.compile(rf'"?([^\t]+{_IMAGE})"? *\t(.*)')
_NAME_AND_TEXT = re.compile(rf'"?([^\s",;]+{_IMAGE})"?(?: +\| +|[ ,;|]|$)(.*)')
_ID_AND_TEXT = re.compile(r"([^\t]+(?=\t)|\S+)\s?(.*)")
_ICDAR_WORD = re.compile(r', +"(.*)"\s*')
_IAM = re.compile(r"(\S+) (?:\d+ )?(ok|err?) \d+((?: -?\d+){4,5}) (.*)")
_IAM_WORD = re.compile(r"\w+-\w+-\d+-\d+")
_MADE_UP_ID = re.compile(
    r"(?=.*\d)(?:[\w./-]*_[\w./-]*|[a-z][a-z/-]*(?:\d[a-z/-]*){3,}"
    r"|(?:[\w-]+/)*(?:line|utt|img?|image|crop|word|sample)-?\d+)"
)
"""What a program calls a sample, unlike the `A1`, `12.` or `SKU-104` that start printed lines."""
_SPACE_SYMBOL = re.compile(r"[<{⟨](?:space|sp)[>}⟩]", re.IGNORECASE)
_CONFIDENCE = r"(?:[01]\.\d+(?:e-\d+)?|nan)"
_STRUCTURE = re.compile(
    r"""\s*(?:\[\s*[\[({]|\[["'].*["']\]$|\{\s*["'].*["']\s*:"""
    r"""|[\[(]["'].*["'], *[\d.]+[\])]$)"""
)
_UNREADABLE = ("###", "*")
"""How PaddleOCR marks a box that is not to be read."""
_MOST = 0.8


def label_format(text: str) -> str:
    """The kind of list that this text plainly is, or nothing if it could be prose."""
    lines = [line for _, line in _lines(text)]

    def most(*patterns: re.Pattern[str]) -> bool:
        fitting = sum(any(each.fullmatch(line) for each in patterns) for line in lines)
        return fitting >= max(_MOST * len(lines), 1)

    if most(_IAM):
        return "iam"
    if most(_NAME_AND_TAB):
        return "labels"
    pairs = [(*line.split(None, 1), "")[:2] for line in lines]
    if len(lines) > 1 and most(_NAME_AND_TAB, _NAME_AND_TEXT) and any(text for _, text in pairs):
        return "labels"
    texts = [text for _, text in pairs]
    if any(map(_SPACE_SYMBOL.search, texts)) and _is_spelt_out(texts, _MOST):
        return "pylaia"
    if len(lines) > 1 and any(texts) and all(_MADE_UP_ID.fullmatch(name) for name, _ in pairs):
        return "kaldi"
    return ""


def is_row(line: str) -> bool:
    """Neither a comment, nor empty as a spreadsheet or an editor leaves it."""
    return not re.fullmatch(r"#.*|[\s,;]*", line)


def names_image(line: str) -> bool:
    return bool(re.search(_IMAGE, line))


def leading_names(text: str) -> set[str]:
    """The first word of each line, if they all differ and have a digit, as ids would."""
    names = [line.split()[0] for _, line in _lines(text)]
    distinct = {name for name in names if re.search(r"\d", name)}
    return distinct if len(distinct) == len(names) else set()


def read_labels(path: Path, format: str, encoding: str = "utf-8") -> list[Row]:
    """Rows with an `image` and a `text`, as a manifest would have them."""
    rows = []
    for number, line in _lines(read_text(path, encoding)):
        cells = _iam(line) if format == "iam" else _named(line, format, path.suffix.lower())
        if cells is None:
            raise EvalkitError(f"{path}, line {number}: expected an image's name and then its text")
        rows.append(row := Row(cells))
        row.line, row.delimiter = number, "\t"
    if format != "iam":
        for row, text in zip(rows, _plain([row["text"] for row in rows], format), strict=True):
            row["text"] = text
    if rows and sum("\t" in row["text"].strip() for row in rows) > len(rows) / 2:
        raise EvalkitError(
            f"{path} has more columns than a name and a text: add a first line that names them, "
            "starting with 'image', with 'text' above the text"
        )
    if rows and all(re.match(r"\s*\[\s*(?:\{|\]\s*$)", row["text"]) for row in rows):
        for row in rows:
            _take_boxes(path, row)
    return rows


def refuse_structure(path: Path, rows: Sequence[Row]) -> None:
    """JSON or a printed list in place of each text would be scored as prose."""
    odd = [row for row in rows if _STRUCTURE.match(row.get("text", ""))]
    if len(odd) >= max(_MOST * len(rows), 1):
        raise EvalkitError(
            f"{path}, line {odd[0].line}: the label is JSON or a printed list, in a form that is "
            "not read: give each image its plain text"
        )


def _lines(text: str) -> list[tuple[int, str]]:
    numbered = enumerate(text.split("\n"), 1)
    return [(n, line.lstrip(" ")) for n, line in numbered if is_row(line)]


def _iam(line: str) -> dict[str, str] | None:
    if not (found := _IAM.fullmatch(line.rstrip())):
        return None
    name, segmentation, _, text = found.groups()
    is_word = _IAM_WORD.fullmatch(name)
    return {
        "image": name,
        # A word follows its grammatical tag.
        "text": text.split(" ", 1)[-1] if is_word else text.replace("|", " "),
        "source": "-".join(name.split("-")[:2]),
        "unit": "word" if is_word else "line",
        "segmentation": segmentation,
    }


def _named(line: str, format: str, suffix: str) -> dict[str, str] | None:
    found = _NAME_AND_TAB.fullmatch(line) or _NAME_AND_TEXT.fullmatch(line)
    if not found and (format != "labels" or "\t" in line):
        found = _ID_AND_TEXT.fullmatch(line)
    if not found:
        return None
    name, text = found.groups()
    # ICDAR's words: `word_1.png, "6\" pipe"`.
    if icdar := _ICDAR_WORD.fullmatch(line, found.end(1)):
        return {"image": name.strip(), "text": re.sub(r'\\(["\\])', r"\1", icdar[1])}
    # Quotes around a text are part of it, unless the line shows that a spreadsheet wrote it.
    if suffix == ".csv" or line[found.end(1) :].startswith((',"', ';"', '"')) or '""' in text:
        text = _unquoted(text)
    return {"image": name.strip(), "text": text}


def _unquoted(cell: str) -> str:
    quoted = re.fullmatch(r'\s*"((?:[^"]|"")*+)"[\s,;]*', cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _plain(texts: list[str], format: str) -> list[str]:
    """Without the confidence that PaddleOCR puts last and PyLaia first, nor spelt in symbols."""
    if all(re.search(rf"\t{_CONFIDENCE}\s*$", text) for text in texts):
        texts = [text.rstrip().rpartition("\t")[0] for text in texts]
    elif format != "labels" and all(re.match(r"(?:0\.\d\d|1\.00)(?: |$)", text) for text in texts):
        texts = [text.partition(" ")[2] for text in texts]
    if any(map(_SPACE_SYMBOL.search, texts)):
        return [_SPACE_SYMBOL.sub(" ", text.replace(" ", "")) for text in texts]
    # Single digits are as likely the words of a text.
    spelt = format == "pylaia" or any(re.search(r"[^\d\s]", text) for text in texts)
    if format != "labels" and spelt and _is_spelt_out(texts, 1):
        return [re.sub("[|▁]", " ", text.replace(" ", "")) for text in texts]
    return texts


def _is_spelt_out(texts: Sequence[str], share: float) -> bool:
    """Whether this share of its tokens are single symbols."""
    tokens = [token for text in texts for token in text.split()]
    single = sum(len(token) == 1 or bool(_SPACE_SYMBOL.search(token)) for token in tokens)
    return len(tokens) > len(texts) and single >= share * len(tokens)


def _take_boxes(path: Path, row: Row) -> None:
    """PaddleOCR's labels for detection: the text of each box is a line."""
    try:
        boxes = [box for box in json.loads(row["text"]) if box["transcription"] not in _UNREADABLE]
        row["text"] = "\n".join(box["transcription"] for box in boxes)
        for box in boxes:
            xs, ys = ([round(point[axis]) for point in box["points"]] for axis in (0, 1))
            row.boxes += ((box["transcription"], (min(xs), min(ys), max(xs), max(ys))),)
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
        raise EvalkitError(
            f"{path}, line {row.line}: expected a JSON list of boxes, each with its "
            "'transcription' and 'points'"
        ) from None
    row.delimiter = ""
