"""What each token of Markdown, HTML and LaTeX does to a draft."""

import html
import re
from collections.abc import Callable

from evalkit.formats.draft import Draft
from evalkit.formats.layout import bounds
from evalkit.formats.markup_tokens import BLOCK_TAGS, Token, tokens_of
from evalkit.formats.mathematics import printed_text, shifted, spellings
from evalkit.records import Box

_EMPHASIS = {
    **dict.fromkeys(("b", "strong", "textbf"), "bold"),
    **dict.fromkeys(("i", "em", "textit", "emph"), "italic"),
}
_KINDS = {
    **dict.fromkeys((*(f"h{n}" for n in range(1, 7)), "title"), "heading"),
    **dict.fromkeys(("section", "subsection", "subsubsection"), "heading"),
    **dict.fromkeys(("caption", "figcaption"), "caption"),
    **{name: name for name in ("header", "footer", "page_number")},
}
_BLOCK_TAG = re.compile(BLOCK_TAGS)
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++))""")
_PIPE_CELL = re.compile(r"((?:\\.|\$[^\s$|\d][^$]{0,200}+(?<![\s|])\$(?!\d)|[^|])*+)\|")
_WIDEST_PADDED = 100
"""Columns. The short rows of a wider table stay short, or a loop could cost its length squared."""
_DEEPEST = 4
"""Fences within fences."""


def box_of(numbers: str) -> Box | None:
    """Around its points, which may be two corners, four, or those of several boxes."""
    values = [round(float(n)) for n in re.findall(r"[0-9]{1,9}(?:\.[0-9]+)?", numbers)]
    xs, ys = values[::2], values[1::2]
    return bounds(xs, ys) if len(ys) > 1 and max(values) > 1 else None


def _span(given: str) -> int:
    digits = re.match(r"\s*([1-9][0-9]{0,2})", given)
    return int(digits[1]) if digits else 1


class Reader:
    """Each kind of token has the method of its name. One without shows nothing."""

    def __init__(self, draft: Draft, depth: int = 0) -> None:
        self._draft, self._depth = draft, depth
        self._groups: list[str] = []
        """The LaTeX commands whose braces are open."""
        self._lists: list[int | None] = []
        """The next number of each open HTML list."""
        self._tabulars = self._open_in_box = 0
        self._box_tag = ""
        self._in_heading = self._in_link = False
        self._raised_from = (0, "")

    def read(self, source: str, inline: bool = False) -> None:
        for token in tokens_of(source, inline):
            method: Callable[[Token], None] = getattr(self, f"_{token.kind}", self._dropped)
            method(token)
        if self._tabulars and not inline:
            self._draft.close_tables(has_placeholders=True)

    def _dropped(self, token: Token) -> None:
        self._draft.markup(token.source)

    def _text(self, token: Token) -> None:
        self._draft.write(token.source.replace("~", " ") if self._tabulars else token.source)

    def _escape(self, token: Token) -> None:
        self._draft.markup(token.source, token.source[1])

    def _entity(self, token: Token) -> None:
        self._draft.markup(token.source, html.unescape(token.source))

    def _code(self, token: Token) -> None:
        self._draft.markup(token.source, token.source.strip("`"))

    def _address(self, token: Token) -> None:
        self._draft.markup(token.source, token.source[1:-1])

    def _footnote(self, token: Token) -> None:
        note = token.part("note")
        self._draft.markup(token.source, note, shifted(note), f"[{note}]")

    def _link(self, token: Token) -> None:
        self._in_link = True
        self._dropped(token)

    def _target(self, token: Token) -> None:
        if self._in_link:
            self._dropped(token)
        else:
            self._text(token)
        self._in_link = False

    def _emphasis(self, token: Token) -> None:
        if token.content == token.source:
            self._text(token)
        else:
            self._draft.markup(token.source, token.content)
            self._draft.emphasis.update(bold=token.bold, italic=token.italic)

    def _newline(self, token: Token) -> None:
        if marks := token.source[:-1]:
            self._draft.markup(marks, "" if self._in_heading or marks == "\\" else marks)
        if self._in_heading:
            self._blank(token)
        self._draft.write(" " if self._draft.table_depth else "\n")

    def _blank(self, token: Token) -> None:
        self._in_heading = False
        self._draft.block()

    def _blank_after_cells(self, token: Token) -> None:
        if self._draft.table_depth and not self._tabulars:
            self._draft.close_tables()
        self._blank(token)

    def _rule(self, token: Token) -> None:
        if self._draft.cell:
            self._text(token)
            return
        self._draft.block()
        self._dropped(token)

    def _line_start(self, token: Token) -> None:
        if self._draft.cell:
            self._text(token)
            return
        self._in_heading = "#" in token.source
        is_item = token.source.rstrip()[-1] in "-+*"
        if self._in_heading or is_item:
            self._draft.block("heading" if self._in_heading else "paragraph")
        bullets = ["• "] if is_item else []
        self._draft.markup(token.source.lstrip(), "", *bullets)

    def _listing(self, token: Token) -> None:
        self._draft.block("fence")
        self._draft.markup(token.source, token.content)
        self._draft.block()

    def _nested(self, token: Token) -> None:
        if self._depth == _DEEPEST:
            self._listing(token)
            return
        Reader(self._draft, self._depth + 1).read(token.content)

    def _formula(self, token: Token) -> None:
        latex = html.unescape(token.content) if "&lt;" in token.content else token.content
        displayed = not re.match(r"\$[^$]|\\\(|<math(?![^>]*block)", token.source)
        margin, latex = " " if displayed else "", latex.strip()
        self._draft.write(margin)
        self._draft.formulae.append(latex)
        self._draft.markup(token.source, printed_text(latex), *spellings(latex))
        self._draft.write(margin)

    def _pipe_table(self, token: Token) -> None:
        draft, width = self._draft, 0
        draft.open_table()
        for number, line in enumerate(map(str.strip, token.source.split("\n"))):
            if number == 1 and "-" in line and not line.strip(" \t:|-"):
                draft.markup(f"{line}\n")
                continue
            draft.open_row()
            closed = line.endswith("|") and not line.endswith(r"\|")
            cells = _PIPE_CELL.findall(line.removeprefix("|") + ("" if closed else " |"))
            width = width or len(cells)
            for cell in cells + [""] * (width - len(cells) if width <= _WIDEST_PADDED else 0):
                draft.open_cell()
                draft.markup("| ")
                Reader(draft, self._depth).read(cell.strip(), inline=True)
            draft.markup(" |")
            draft.close_row()
        draft.close_table()

    def _tag(self, token: Token) -> None:
        draft, name, closes = self._draft, token.part("name").lower(), bool(token.part("slash"))
        pairs = _ATTRIBUTE.findall(token.part("attributes"))
        given = {key.lower(): "".join(values) for key, *values in pairs}
        self._dropped(token)
        if name in _EMPHASIS:
            style = _EMPHASIS[name]
            draft.emphasis[style] = max(draft.emphasis[style] + (-1 if closes else 1), 0)
        elif name == "br":
            draft.write("\n")
        elif name in ("sup", "sub"):
            self._script(token, closes)
        elif name in ("td", "th") and not closes:
            draft.open_cell(_span(given.get("rowspan", "")), _span(given.get("colspan", "")))
        elif name in ("td", "th"):
            draft.close_cell()
        elif name == "tr" and not closes:
            draft.open_row()
        elif name == "tr":
            draft.close_row()
        elif name == "table" and not closes:
            draft.open_table()
        elif name == "table":
            draft.close_table()
        elif _BLOCK_TAG.fullmatch(name):
            draft.block("paragraph" if closes else _KINDS.get(name, "paragraph"))
            self._box(name, closes, given)
            self._list(name, closes, given)

    def _script(self, token: Token, closes: bool) -> None:
        if not closes and token.found:
            content = token.found.string[token.found.end() : token.found.end() + 9]
            self._raised_from = self._draft.length, content.partition("<")[0]
        elif self._draft.length - self._raised_from[0] == len(content := self._raised_from[1]):
            way = "_" if token.part("name").lower() == "sub" else "^"
            self._draft.respell(self._raised_from[0], shifted(content, way))

    def _box(self, name: str, closes: bool, given: dict[str, str]) -> None:
        box = box_of(given.get("data-bbox", ""))
        if not self._draft.cell and (box or "data-label" in given):
            kind = given.get("data-label") or _KINDS.get(name) or given.get("class", "paragraph")
            self._draft.region(kind, box)
            self._box_tag, self._open_in_box = name, 1
        elif name == self._box_tag and self._draft.box:
            self._open_in_box += -1 if closes else 1
            if not self._open_in_box:
                self._draft.region()

    def _list(self, name: str, closes: bool, given: dict[str, str]) -> None:
        if name in ("ol", "ul") and closes:
            del self._lists[-1:]
        elif name in ("ol", "ul"):
            self._lists.append(_span(given.get("start", "")) if name == "ol" else None)
        elif name == "li" and not closes:
            if number := self._lists[-1] if self._lists else None:
                self._draft.markup("", f"{number}. ")
                self._lists[-1] = number + 1
            else:
                self._draft.markup("• ", "", "- ")

    def _tabular(self, token: Token) -> None:
        self._dropped(token)
        self._tabulars += 1
        self._draft.open_table()
        self._draft.open_cell()

    def _tabular_end(self, token: Token) -> None:
        self._dropped(token)
        self._tabulars = max(self._tabulars - 1, 0)
        self._draft.close_table(has_placeholders=True)

    def _row_end(self, token: Token) -> None:
        if not self._tabulars:
            self._draft.markup(token.source, "\\", "")
            return
        if self._groups[-1:] in (["makecell"], ["thead"], ["shortstack"]):
            self._draft.write(" ")
            return
        self._draft.open_row()
        self._draft.open_cell()

    def _span(self, token: Token) -> None:
        self._groups.append("span")
        if (cell := self._draft.cell) and self._tabulars == 1:
            setattr(cell, f"{token.part('way')}s", _span(token.part("count")))

    def _group(self, token: Token) -> None:
        self._groups.append(command := token.part("command") or "box")
        self._dropped(token)
        self._turn(command, 1)

    def _turn(self, command: str, change: int) -> None:
        if command in _EMPHASIS:
            self._draft.emphasis[_EMPHASIS[command]] += change
        elif command in _KINDS:
            self._draft.block(_KINDS[command] if change > 0 else "paragraph")

    def _sign(self, token: Token) -> None:
        if token.source == "&" and self._tabulars:
            self._draft.open_cell()
        elif token.source == "{" and (self._groups or self._tabulars):
            self._groups.append("")
        elif token.source == "}" and self._groups:
            self._dropped(token)
            self._turn(self._groups.pop(), -1)
        else:
            self._text(token)
