"""A JSON file that wraps a page's text, or lists its blocks."""

import json
from typing import Any

from evalkit.formats import markdown
from evalkit.formats.unwrapping import content_of
from evalkit.records import Document


def claims(source: Any) -> bool:
    return content_of(source) is not None


def parse(source: Any) -> Document:
    return markdown.parse(json.dumps(source))
