"""Markdown, HTML and LaTeX as one stream of tokens, since models mix them freely.

A CommonMark parser would lose where its tokens stand, and takes quadratic time on some loops. Here
each pattern is bounded or never backtracks, and no closing mark is sought twice in one stretch.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from evalkit.formats.tags import WRAPPERS

BLOCK_TAGS = (
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|figcaption|figure|footer"
    "|h[1-6r]|header|li|main|nav|[ou]l|p|pre|section|summary|page_number|watermark"
)
_OTHER_TAGS = (
    "[abisu]|abbr|big|body|br|cite|code|col|colgroup|del|em|font|html|img|input|ins|label|link|mark"
    "|meta|small|span|strike|strong|su[bp]|table|t[dhrt]|tbody|tfoot|thead|wbr|(?-i:signature)"
    f"|button|form|math|semantics|m(?:[ino]|row|su[bp]|subsup|frac|sqrt|text)|{WRAPPERS}"
)
_ATTRIBUTES = (
    r"\s++(?=[\w:-]++\s*+=|/?>|(?:checked|disabled|open|nowrap|border|hidden|markdown)\b)"
    r"""(?:="[^"<\n]*+"|='[^'<\n]*+'|[^<>])*+"""
)
"""Words after a sign of inequality are none, as in `p <a few` or `x <b and y> c`."""
_GROUP = r"\{(?:[^{}]|\{[^{}]{0,99}+\}){0,200}+\}"
_OPTION = r"(?:\[[^\[\]\n]{0,40}+\])?"
_EQUATIONS = (
    "equation|align|aligned|alignat|gather|gathered|multline|eqnarray|displaymath|math|split|array"
    "|cases|[pbvBV]?matrix"
)
_SURROUNDINGS = "table|figure|center|document|itemize|enumerate|abstract|quote|threeparttable"
_PATTERNS = {
    "pipe_table": r"^(?=[^\n|]*+\|)[^\n]++\n(?=[ \t:-]*+\|)(?=[ \t:|]*+-)[ \t:|-]++$"
    r"(?:\n(?=[^\n|]*+\|)[^\n]++)*+"
    r"|^\|[^\n]++(?<=\|)(?:\n\|[^\n]++(?<=\|))++",
    "fence": r"^[ \t]*+(?P<ticks>`{3,}+|~{3,}+)[ \t]*+(?P<language>[\w+-]*+)[ \t]*+$",
    "rule": r"^[ \t]*+(?:(?:-[ \t]*+){3,}+|(?:\*[ \t]*+){3,}+|(?:_[ \t]*+){3,}+|={3,}+[ \t]*+)$",
    "line_start": r"^[ \t]*+(?:(?:>[ \t]*+)++(?:#{1,6}[ \t]++|[-+*][ \t]++)?|#{1,6}[ \t]++"
    r"|[-+*][ \t]++(?=\S))",
    "blank": r"\n(?:[ \t]*+\n)++",
    "newline": r"(?:\\|(?<! ) #++ *+)?\n",
    "unseen": r"<!--|<(?i:(?P<hidden>head|script|style|think|svg|annotation))"
    rf"(?:{_ATTRIBUTES})?>",
    "math_tag": r"<math(?:\s[^<>]*+)?>(?P<latex>(?:[^<]|<(?![/a-z]))++)</math>",
    "dropped": r"<(?i:!doctype|\?xml)[^<>]*+>|<[|｜][^<>|｜\n]{1,40}+[|｜]>"
    r"|<(?:end_of_(?:utterance|turn)|[be]os)>|<img>[^<]*+</img>"
    r"|!\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]\((?:[^()\n]|\([^()\n]*+\))*+\)",
    "tag": rf"<(?P<slash>/?)(?P<name>(?i:{BLOCK_TAGS}|{_OTHER_TAGS}))"
    rf"(?P<attributes>{_ATTRIBUTES})?/?>",
    "cut_tag": r"<(?:/[a-z]{0,8}|t[a-z]{0,4}(?:\s[^<>\n]*+)?|\w++ [\w-]++=[^<>\n]*+)\s*+\Z",
    "address": r"<(?:https?://[^\s<>]++|[\w.+-]++@[\w.-]++)>",
    "link": r"\[(?=[^\[\]\n]++\]\([^\s()\[]*+(?: \"[^\"\n]{0,200}+\")?\))",
    "target": r"\]\([^\s()\[]*+(?: \"[^\"\n]{0,200}+\")?\)",
    "footnote": r"\[\^(?P<note>\w{1,9})\]:?",
    "entity": r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});",
    "code": r"(?<!`)(?P<quotes>`{1,3})(?P<quoted>[^`\n]++)(?P=quotes)(?!`)",
    "mathematics": rf"\$\$?|\\[(\[]|\\begin\{{(?P<environment>(?:{_EQUATIONS})\*?)\}}",
    "tabular": rf"\\begin\{{(?:tabular[x*]\}}{_GROUP}|(?:tabular|longtable)\}}){_OPTION}"
    rf"(?:\s?{_GROUP})?",
    "tabular_end": r"\\end\{(?:tabular[x*]?|longtable)\}",
    "span": r"\\multi(?P<way>column|row)(?:\[[tcb]\])?\s?\{(?P<count>-?[0-9]{1,3})\}"
    rf"\s?(?:{_GROUP}|\*)\s?\{{",
    "group": r"\\(?P<command>text(?:bf|it|tt|rm|sc|sf|superscript|subscript)?|emph|underline|mbox"
    rf"|makecell|thead|shortstack|caption|title|author|footnote|(?:sub)*section)\*?{_OPTION}\{{"
    rf"|\\(?:resizebox{_GROUP}|scalebox|textcolor|rotatebox{_OPTION}){_GROUP}\{{",
    "setting": r"\\(?:(?:top|mid|bottom)rule|addlinespace)\[[\d.]{1,5}[a-z]{2}\]"
    r"|\\(?:hline|(?:top|mid|bottom)rule|centering|noindent|maketitle|item|small|newpage|bf|it"
    r"|(?:footnote|script)size|bfseries|itshape|addlinespace|end(?:first)?head)(?![A-Za-z])"
    rf"|\\(?:renewcommand|setlength){_GROUP}{_GROUP}"
    r"|\\(?:cline|cmidrule(?:\(\w{1,2}\))?|label|[hv]space\*?|includegraphics|documentclass"
    rf"|usepackage|(?:row|cell)color){_OPTION}{_GROUP}"
    rf"|\\(?:begin|end)\{{(?:{_SURROUNDINGS})\*?\}}{_OPTION}",
    "row_end": r"\\\\(?:\[[\d.]{1,5}[a-z]{2}\])?|\\tabularnewline",
    "escape": r"\\[!-/:-@\[-`{-~]",
    "emphasis": r"\*++|_++|~~++",
    "sign": r"[&{}]",
}
_TOKEN = re.compile(
    r"(?:^|(?=[\n\\<!\[\]&`$*_~{}]| #))(?:"
    + "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items())
    + ")",
    re.MULTILINE,
)
_OF_LINES = ("pipe_table", "fence", "rule", "line_start")
_ENDS_EMPHASIS = (*_OF_LINES, "blank", "row_end")
_MARKUP_LANGUAGES = ("markdown", "md", "html", "latex", "tex", "xml")
_FENCED = dict.fromkeys(_MARKUP_LANGUAGES, "nested") | {"math": "formula"}
_CLOSERS = {"$": r"(?<!\\)\$", "$$": r"\$\$", r"\(": r"\\\)", r"\[": r"\\\]"}
_BLANK = r"\n[ \t]*+\n"
_CELL_EDGE = r"</?t[dhr][ >]"
_TEX = re.compile(r"\\[A-Za-z%]|[\^{=]|_[^_\s]")
_PRICE = re.compile(r" ?\d[\d.,]*+[kKmM]?[,.;:)]?\s++(?:[^\W\d]{2}|[&|\\])")
_PROSE = re.compile(r"[^\W\d]{2} [^\W\d]{2}|[^\W\d]{4}")
_LONGEST_INLINE = 2000


@dataclass(slots=True)
class Token:
    kind: str
    source: str
    found: re.Match[str] | None = None
    content: str = ""
    """Of a formula or a block of code; or those marks of emphasis that nothing closes."""
    bold: int = 0
    italic: int = 0
    """1 where it starts and -1 where it ends."""

    def part(self, name: str) -> str:
        return (self.found and self.found[name]) or ""


class _Ahead:
    """Finds closing marks. It remembers each answer for as long as that lies ahead."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._found: dict[str, re.Match[str] | None] = {}

    def span(self, pattern: str, start: int) -> tuple[int, int]:
        """The source's end, if there is none."""
        found = self._found.get(pattern)
        if pattern not in self._found or (found and found.start() < start):
            found = self._found[pattern] = re.compile(pattern).search(self.source, start)
        return found.span() if found else (len(self.source), len(self.source))


def tokens_of(source: str, inline: bool = False) -> list[Token]:
    """An `inline` source, such as a cell's, does not start a line."""
    tokens = list(_scanned(f"\0{source}" if inline else source, int(inline)))
    _pair_emphasis(tokens)
    return tokens


def _scanned(source: str, place: int) -> Iterator[Token]:
    ahead = _Ahead(source)
    while found := _TOKEN.search(source, place):
        if found.start() > place:
            yield Token("text", source[place : found.start()])
        token = Token(found.lastgroup or "", found[0], found)
        if token.kind in _ENCLOSING:
            token = _ENCLOSING[token.kind](found, ahead)
        elif token.kind == "blank" and ahead.span(_CELL_EDGE, place)[0] == len(source):
            token.kind = "blank_after_cells"
        yield token
        place = found.start() + len(token.source)
    yield Token("text", source[place:])


def _unseen(found: re.Match[str], ahead: _Ahead) -> Token:
    closer = f"(?i)</{found['hidden'].lower()}>" if found["hidden"] else "-->"
    start, end = ahead.span(closer, found.end())
    return Token("dropped", ahead.source[found.start() : end] if end > start else found[0])


def _fence(found: re.Match[str], ahead: _Ahead) -> Token:
    start, end = ahead.span(rf"(?m)^[ \t]*+{found['ticks'][0]}{{3,}}+[ \t]*+$", found.end())
    if end == start:
        return Token("rule", found[0])
    kind = _FENCED.get(found["language"].lower(), "listing")
    content = ahead.source[found.end() : start]
    return Token(kind, ahead.source[found.start() : end], content=content)


def _mathematics(found: re.Match[str], ahead: _Ahead) -> Token:
    opener, environment, source = found[0], found["environment"], ahead.source
    closer = re.escape(rf"\end{{{environment}}}") if environment else _CLOSERS[opener]
    start, end = ahead.span(closer, found.end())
    edges = (_CELL_EDGE, r"\\begin\{tabular", *([_BLANK] if opener in ("$", r"\(") else []))
    literal = Token("escape" if opener in (r"\(", r"\[") else "text", opener)
    if end == start or min(ahead.span(edge, found.end())[0] for edge in edges) < start:
        if opener != "$" and "tabular}" in source[max(found.start() - 12, 0) : found.end() + 20]:
            return Token("dropped", opener)
        # One that was cut off runs to the end.
        is_last = end == start and ahead.span(_BLANK, found.end())[0] == end
        if opener == "$" or not is_last or ahead.span(_TEX.pattern, found.end())[0] == end:
            return literal
    if opener == "$" and start - found.end() > _LONGEST_INLINE:
        return literal
    content = source[found.end() : start]
    if opener == "$" and not _is_formula(content, source[end : end + 2]):
        return literal
    if opener == r"\[" and re.fullmatch(r"\w[\w ,.–-]*+", content) and "_" not in content:
        return literal  # Markdown's way to write [1] or [sic].
    if opener == "$$" and not _TEX.search(content) and (_PROSE.search(content) or not content):
        return literal
    whole = source[found.start() : end]
    return Token("formula", whole, content=whole if environment else content)


def _is_formula(content: str, after: str) -> bool:
    """Whether what stands between two dollar signs is not merely the way from price to price."""
    price_follows = after.lstrip()[:1].isdigit()
    is_tex = re.search(r"\\[A-Za-z]|\^", content) and "\\\\" not in content
    if not content.strip() or (price_follows and _PRICE.match(content) and not is_tex):
        return False
    if _TEX.search(content):
        return not (after[:1].isdigit() and re.match(r"\d[^\\^_]*+$|\d[\d.,]*+ \w\w", content))
    if after[:1].isdigit() or "\n" in content or _PROSE.search(content):
        return False
    if re.match(r"\d[\d.]*+[,;] ", content):
        return False
    padded = content[0].isspace()
    is_sum = price_follows and content.lstrip()[0].isdigit()
    return padded == content[-1].isspace() and not (padded and is_sum)


def _math_tag(found: re.Match[str], _: _Ahead) -> Token:
    return Token("formula", found[0], content=found["latex"])


_ENCLOSING: dict[str, Callable[[re.Match[str], _Ahead], Token]] = {
    "unseen": _unseen,
    "fence": _fence,
    "mathematics": _mathematics,
    "math_tag": _math_tag,
}


def _pair_emphasis(tokens: list[Token]) -> None:
    opened: dict[str, list[Token]] = {}
    for token in tokens:
        kind, found = token.kind, token.found
        is_edge = kind == "tag" and found and re.fullmatch("t[dh]|p|div|li", found["name"])
        if is_edge or kind.startswith(_ENDS_EMPHASIS):
            opened.clear()
        if kind != "emphasis" or not found:
            continue
        token.content = marks = token.source
        before = found.string[found.start() - 1 : found.start()] or " "
        after = found.string[found.end() : found.end() + 1] or " "
        # Within a word these are products, or parts of a name.
        apart = marks[0] == "_" or marks == "*"
        stack = opened.setdefault(marks[0], [])
        if len(marks) > 3:
            continue
        ends_label = marks == "**" and found.string.endswith(": ", 0, found.start())
        if (ends_label or not before.isspace()) and not (apart and _is_plain_letter(after)):
            while stack and token.content:
                _pair(stack[-1], token)
                if not stack[-1].content:
                    stack.pop()
        opens = after.isalnum() if marks[0] == "_" else not after.isspace()
        follows_word = (apart or after.isdigit()) and _is_plain_letter(before)
        if token.content == marks and opens and not follows_word:
            stack.append(token)


def _is_plain_letter(character: str) -> bool:
    """Of a script with spaces between its words."""
    return character.isalnum() and character < "\u0e00"


def _pair(opener: Token, closer: Token) -> None:
    count = min(len(opener.content), len(closer.content))
    for token, change in ((opener, 1), (closer, -1)):
        token.content = token.content[count:]
        if token.source[0] != "~":
            token.bold += change * (count > 1)
            token.italic += change * (count % 2)
