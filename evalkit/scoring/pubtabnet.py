"""TEDS as PubTabNet's own scorer takes HTML, flaws and all, to compare with its figures."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from evalkit.errors import EvalkitError
from evalkit.scoring.teds import Node, distance

_PARSER_OPTIONS: dict[str, Any] = {"remove_comments": True, "encoding": "utf-8"}
_FIRST_TAG_TOKEN = 0xF0000
"""A tag in a cell counts as one character, so it is given one from a private-use plane."""


def pubtabnet_teds(truth: str, output: str, *, structure_only: bool) -> float:
    tables = [_first_table(html) for html in (truth, output)]
    if any(table is None for table in tables):
        return 0.0
    tags: dict[str, str] = {}
    first, second = (list(_nodes(table, tags)) for table in tables)
    if not (size := max(int(table.xpath("count(.//*)")) for table in tables)):
        raise EvalkitError("both tables are empty, and PubTabNet's rules then give no value")
    return 1 - distance(first, second, structure_only=structure_only) / size


def _first_table(html: str) -> Any:
    # Its parser takes anything but a whole page for a fragment, in which it finds no table.
    if not html.lstrip()[:9].lower().startswith(("<html", "<!doctype")):
        return None
    page = etree.fromstring(html.encode(errors="replace"), etree.HTMLParser(**_PARSER_OPTIONS))
    return None if page is None else page.find("body/table")


def _nodes(parent: Any, tags: dict[str, str]) -> Iterator[Node]:
    for element in parent.iterchildren(etree.Element):
        if element.tag == "td":
            content = "".join(_tokens(element, tags)) if len(element) else element.text or ""
            yield Node(_spans(element), 0, content)
        else:
            yield from (below := list(_nodes(element, tags)))
            yield Node(element.tag, len(below))


def _spans(cell: Any) -> tuple[int, int]:
    try:
        return int(cell.get("rowspan", 1)), int(cell.get("colspan", 1))
    except ValueError:
        raise EvalkitError("PubTabNet's rules need whole numbers as rowspan and colspan") from None


def _tokens(parent: Any, tags: dict[str, str]) -> Iterator[str]:
    def token(tag: str) -> str:
        return tags.setdefault(tag, chr(_FIRST_TAG_TOKEN + len(tags)))

    yield parent.text or ""
    for element in parent.iterchildren(etree.Element):
        yield from (token(element.tag), *_tokens(element, tags))
        if element.tag != "unk":
            yield token(f"/{element.tag}")
        if element.tag != "td":
            yield element.tail or ""
