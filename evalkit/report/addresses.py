"""Links into the explorer. As plain addresses, they can be copied, and Back undoes them."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import quote, urlencode

from evalkit.report.blocks import Examples


class Addresses:
    def __init__(self) -> None:
        self._numbers: dict[tuple[str, ...], int] = {}

    @property
    def lists(self) -> list[tuple[str, ...]]:
        """The lists of samples that an address names by number, as they would not fit in it."""
        return list(self._numbers)

    def of(self, examples: Examples) -> str:
        state: dict[str, object] = {"view": "samples"}
        state |= {"engine": examples.engine, "against": examples.against}
        if examples.confusion:
            state["truth"], state["output"] = examples.confusion
        if examples.samples is not None and len(examples.samples) == 1:
            state["sample"] = examples.samples[0]
        elif examples.samples is not None:
            state["list"] = self._numbers.setdefault(tuple(examples.samples), len(self._numbers))
        given = {name: value for name, value in state.items() if value is not None}
        return "#" + urlencode(given, quote_via=quote, errors="replace")

    def in_chart(self, svg: str, examples: Sequence[Examples]) -> str:
        def link(found: re.Match[str]) -> str:
            return f'<a xlink:href="{escape(self.of(examples[int(found[1])]))}" tabindex="-1"'

        return re.sub(r'<a xlink:href="#examples-(\d+)"[^>]*', link, svg)
