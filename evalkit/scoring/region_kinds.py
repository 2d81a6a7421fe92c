"""One vocabulary for the kinds of region that formats and data sets name in their own ways."""

import re
from functools import lru_cache

TEXT = "text"
_NAMES = {
    TEXT: "paragraph par carea textblock plaintext body bodytext content main mainzone textregion "
    "list listitem orderedlist unorderedlist bulletlist reference references abstract other "
    "column block blockquote dropcapital dropcapitalzone tocentry",
    "heading": "title sectionheader sectionheading subtitle headline doctitle paragraphtitle",
    "caption": "figurecaption tablecaption imagecaption equationcaption formulacaption "
    "codetxtcaption figuretitle tabletitle",
    "footnote": "pagefootnote figurefootnote tablefootnote footnotecontinued endnote",
    "furniture": "header footer pageheader pagefooter pagenumber pageno abandon catchword "
    "signaturemark runningtitlezone numberingzone quiremarkszone topmargin bottommargin",
    "marginalia": "margintextzone asidetext",
    "table": "otsl tablezone tableregion documentindex",
    "figure": "picture image photo illustration graphic graphiczone chart linedrawing",
    "formula": "equation equationisolated isolateformula formulablock math maths display",
    "code": "codetxt algorithm fence codeblock",
}
_COMMON = {name: kind for kind, names in _NAMES.items() for name in (kind, *names.split())}


@lru_cache(maxsize=1024)
def common_kind(kind: str) -> str:
    """A kind that is not listed keeps its own name, and a region without one is text."""
    # SegmOnto puts a subtype after a colon, and DocTags a level after a heading.
    name = re.sub(r"[:#].*|level_?\d+$|[\W_]", "", kind.lower())
    return _COMMON.get(name, kind.lower()) if name else TEXT
