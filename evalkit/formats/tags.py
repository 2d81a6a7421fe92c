"""DocTags and grounding tags, rewritten as HTML whose blocks say their kind and their box."""

import re

_CELL = "fcel|ecel|ched|rhed|srow|lcel|ucel|xcel|nl"
_KINDS = (
    "text|paragraph|title|sub_title|section_header|caption|footnote|formula|equation|code|list_item"
    "|(?:page_)?(?:header|footer)|page_number|picture|image|figure|chart|table|list|reference"
    "|(?:image|figure|table)_(?:caption|footnote|title)|checkbox_(?:un)?selected|document_index"
    "|key_value_region|form|smiles"
)
_PICTURES = (
    "logo|other|icon|signature|stamp|screenshot|map|heatmap|remote_sensing|picture_group"
    "|[a-z_]{1,20}_(?:chart|code|image|structure|drawing|diagram|map)"
)
DOCTAGS = r"<doctag>|<otsl>|<loc_\d|<[fe]cel>|<ched>"
GROUNDING = r"<\|(?:ref|det|object_ref_start)\|>|</ref><(?:box|quad)>"
WRAPPERS = "answer|output|result|response|transcription|ocr|markdown"
"""Tags in which a model is asked to put its answer."""
_LOCATION = r"(?:<loc_[0-9]{1,9}>)*+"
_DOCTAG = (
    rf"(?P<cells>(?:<(?:{_CELL})>(?:[^<]|<(?!/?(?:{_CELL}|otsl|caption|chart|doctag|text)>))*+)++)"
    rf"|<formula>(?P<formula_at>{_LOCATION})(?P<latex>(?:[^<]|<(?![/a-z_]++>))*+)(?:</formula>)?"
    rf"|<(?P<slash>/?)(?P<kind>{_KINDS}|otsl)(?:_level_\d)?>(?P<at>{_LOCATION})"
    rf"(?:<(?:_[\w+#]++_|{_PICTURES})>)?"
    r"|(?P<field></(?:key|value)_\d++>)|<(?:key|value|link)_\d++>"
    r"|</?(?:doctag|(?:un)?ordered_list|page_break|inline|group|loc_\d++)>|<[/\w]*+\Z"
)
_GROUNDED = (
    r"<\|?(?:ref|object_ref_start)\|?>(?P<said>(?:[^<]|<(?![|/]|ref>))*+)"
    r"(?:<\|?(?:/ref|object_ref_end)\|?>)?"
    r"(?:<\|?(?:det|box|quad|box_start|quad_start)\|?>(?P<at>[^<]*+)(?:<[|/][\w/|]*+>?)?)?"
)


def block(content: str, kind: str, box: str) -> str:
    return f"{_opening(kind, box)}\n{content}\n</div>\n"


def _opening(kind: str, box: str) -> str:
    numbers = " ".join(re.findall(r"[\d.]+", box))
    label = re.sub(r'["<>]', "", kind)
    return f'\n<div data-label="{label}" data-bbox="{numbers}">'


def grid_of(source: str) -> tuple[int, int] | None:
    """Tags place their boxes on a square grid, whatever the page's shape."""
    if "<loc_" in source:
        return 500, 500
    return (1000, 1000) if re.search(GROUNDING, source) else None


def as_html(source: str) -> str:
    if re.search(DOCTAGS, source):
        source = re.sub(_DOCTAG, _doctag, source)
    return re.sub(_GROUNDED, _grounded, source) if re.search(GROUNDING, source) else source


def _grounded(found: re.Match[str]) -> str:
    """The reference is the kind of the block that follows, or else the very text in the box."""
    said, box = found["said"], found["at"] or ""
    follows = found.string[found.end() : found.end() + 9].strip()
    is_kind = re.fullmatch(_KINDS, said) or (
        re.fullmatch("[a-z_]+", said) and follows and not re.match(r"<\|?(?:ref|obj)", follows)
    )
    return f"{_opening(said, box)}\n" if is_kind else block(said, "line", box)


def _doctag(found: re.Match[str]) -> str:
    if found["cells"]:
        return _table(re.sub(r"<loc_\d++>|<[/\w]*+\Z", "", found["cells"]))
    if found["latex"] is not None:
        return block(f"$${found['latex']}$$", "formula", found["formula_at"])
    if not found["kind"]:
        return " " if found["field"] else ""
    kind = "table" if found["kind"] == "otsl" else found["kind"]
    return "</div>" if found["slash"] else _opening(kind, found["at"])


def _table(otsl: str) -> str:
    """OTSL has a token for every square of the grid, and some only continue a neighbour."""
    grid = [
        re.findall(rf"(?s)<({_CELL})>((?:(?!<(?:{_CELL})>).)*+)", row) for row in otsl.split("<nl>")
    ]
    kinds = {(r, c): kind for r, row in enumerate(grid) for c, (kind, _) in enumerate(row)}
    parts = ["<table>"]
    for r, row in enumerate(grid):
        if row:
            parts.append("<tr>")
        for c, (kind, text) in enumerate(row):
            if kind in ("lcel", "ucel", "xcel"):
                parts.append(text)
                continue
            rows = columns = 1
            while kinds.get((r + rows, c)) == "ucel":
                rows += 1
            while kinds.get((r, c + columns)) == "lcel":
                columns += 1
            parts.append(f"<td rowspan={rows} colspan={columns}>{text}")
    after = "" if grid[-1] else otsl.rpartition("<nl>")[2]
    return f"{''.join(parts)}</table>{after}"
