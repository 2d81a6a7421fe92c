"""The text that a Markdown page shows, as vision models and converters write it."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from evalkit.formats.layout import placed
from evalkit.records import Document, Region, TableCell

# An indented line or "[1]: Smith" is far likelier to be print than code or a link's definition.
_PARSER = MarkdownIt("js-default", {"html": True}).disable(["code", "reference"])
_WRAPPED = re.compile(r"\s*(`{3,})(?:markdown|md|html)[ \t]*\n(.*?)(?:\n\1)?\s*", re.DOTALL)
_FRONT_MATTER = re.compile(
    r"\A\s*---[ \t]*\n(?:[a-z_][\w-]*:(?: .*)?\n(?:[ -] .*\n)*)+---[ \t]*$", re.M
)
_CELL_TAGS = "td|th"
_LINE_TAGS = "blockquote|br|caption|center|div|figcaption|figure|h[1-6]|hr|li|ol|p|pre|table|tr|ul"
_OTHER_TAGS = "a|b|body|code|col|colgroup|del|em|font|html|i|img|ins|mark|s|small|span|strong"
_TAG = re.compile(
    r"<!--.*?-->|<(?P<unseen>head|script|style)\b.*?</(?P=unseen)>|<!doctype html>"
    rf"|</?(?:(?P<cell>{_CELL_TAGS})|(?P<line>{_LINE_TAGS})|{_OTHER_TAGS}"
    r"|sub|sup|tbody|tfoot|thead|u)(?:\s[^<>]*)?/?>",
    re.DOTALL | re.IGNORECASE,
)
_HTML_TABLE = re.compile(r"(?is)\s*<table\b(?:(?!<table\b|<caption\b).)*</table>\s*")
_HTML_CELL = re.compile(r"(?is)<t[dh]\b([^<>]*)>(.*?)(?=</?t[dhr]\b|</table|\Z)")


def parse(source: str) -> Document:
    """Markup goes, with bullets and pictures' descriptions. The numbers of a list stay."""
    if wrapped := _WRAPPED.fullmatch(source):
        source = wrapped[2]
    tokens = _parse(_FRONT_MATTER.sub("", source))
    text = _tidy(tokens)
    return Document(text and text + "\n", regions=tuple(_regions(tokens)))


def _tidy(tokens: Iterable[Token]) -> str:
    lines = "".join(_shown(tokens)).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def _regions(tokens: list[Token]) -> Iterator[Region]:
    table = row = column = -1
    for opening, token in pairwise([tokens[-1], *tokens] if tokens else []):
        if token.type == "table_open":
            table, row = table + 1, -1
        elif token.type == "tr_open":
            row, column = row + 1, -1
        elif opening.type in ("th_open", "td_open"):
            column += 1
            yield Region(_tidy([token]), cell=TableCell(table, row, column))
        elif token.type == "html_block" and (cells := _html_cells(token.content, table + 1)):
            table += 1
            yield from cells
        elif token.content and (text := _tidy([token])):
            kind = opening.type if token.type == "inline" else token.type
            yield Region(text, kind=kind.removesuffix("_open"))


def _html_cells(source: str, table: int) -> list[Region]:
    """Of a block that is one HTML table, and nothing else."""
    if not _HTML_TABLE.fullmatch(source):
        return []
    rows = (_HTML_CELL.findall(row) for row in re.split(r"(?i)<tr\b", source)[1:])
    return [
        Region(" ".join(html.unescape(_TAG.sub(_gap, content)).split()), cell=cell)
        for (_, content), cell in placed(table, rows, _spans)
    ]


def _spans(cell: tuple[str, str]) -> tuple[int, int]:
    given = dict(re.findall(r"""(row|col)span\s*=\s*["']?([1-9]\d{,2})""", cell[0].lower()))
    return int(given.get("row", 1)), int(given.get("col", 1))


def _parse(source: str) -> list[Token]:
    """Markdown drops a row's cells beyond the header's, though they were read: so widen it."""
    tokens, lines = _PARSER.parse(source), source.split("\n")
    for start, end in (t.map for t in tokens if t.type == "table_open" and t.map):
        header, _, *rows = (line.strip(" \t|").count("|") for line in lines[start:end])
        if (extra := max(rows, default=0) - header) > 0:
            for n in (start, start + 1):
                cell = " |" if n == start else "-|"
                lines[n] = lines[n].rstrip().removesuffix("|") + "|" + cell * extra
    widened = "\n".join(lines)
    return tokens if widened == source else _PARSER.parse(widened)


def _shown(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type == "inline":
            yield from _shown(token.children or ())
        elif token.type in ("text", "code_inline", "fence"):
            yield token.content
        elif token.type in ("html_block", "html_inline"):
            yield html.unescape(_TAG.sub(_gap, token.content))
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info}{token.markup} "
        elif token.type in ("th_close", "td_close"):
            yield " "
        elif token.type.endswith("break") or (token.block and token.nesting < 0):
            yield "\n"


def _gap(tag: re.Match[str]) -> str:
    return "\n" if tag["line"] else " " if tag["cell"] else ""
