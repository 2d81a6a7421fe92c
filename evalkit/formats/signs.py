"""Whether a text that came as plain is a model's markup. An engine's specks must not pass."""

import re

from evalkit.formats.remarks import PREAMBLE
from evalkit.formats.tags import DOCTAGS, GROUNDING, WRAPPERS

_OPENING = re.compile(
    r'\s*+(?:#{1,6} \w[^\n]*+\n\r?\n|```|(?:\[\s*+)?\{\s*+"\w++"\s*+:|---\n[a-z_]++: )'
)
_INTRODUCTION = 250
_SIGNS = {
    "#": r"(?ms)\A(?=.*?^#{2,6} \w)(?>.*?^#{1,6} \w){2}",  # One heading may be a speck.
    "*": r"(?<!\*)\*\*\w[^*\n]*+(?<! )\*\*(?!\*)",
    "|": r"(?m)^\|? ?:?-++:? ?(?:\| ?:?-++:? ?)++\|?\r?$",
    "<": rf"</(?:t[dhr]|table|p|h[1-6]|div|li|b|i|em|strong|su[bp])>|<table[ >]"
    rf"|</(?:think|math|page_number|watermark|signature|img|{WRAPPERS})>|<\|[a-z_]{{4,40}}\|>"
    rf"|<end_of_(?:utterance|turn)>|{DOCTAGS}|{GROUNDING}",
    "\\": r"\\begin\{\w|\\(?:frac|text\w\w|math\w\w|section\*?)\{|\\\([^()\n]{1,200}\\\)"
    r"|\\\[\s[^\[\]]{1,999}\\\]",
    "$": r"\$[^$\n]{0,99}(?:[\^_][{\w]|\\[a-z]{2})[^$\n]{0,99}\$|(?m:^\$\$\r?$)",
    "`": r"(?m)^```[a-z]++\r?$",
    "]": r"\]\(https?://|!\[[^\[\]\n]*+\]\(",
}
"""Each is sought only in a text that has its character, which takes next to no time to tell."""


def has_markup(text: str) -> bool:
    for sign, pattern in _SIGNS.items():
        if sign in text and re.search(pattern, text):
            return True
    start = text[:_INTRODUCTION]
    may_chat = ":" in start or "：" in start
    return bool(_OPENING.match(start) or (may_chat and re.match(PREAMBLE, text)))
