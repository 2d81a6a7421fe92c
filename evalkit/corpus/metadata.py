"""What samples can be grouped by: their folder, parts of their names and a manifest's columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evalkit.errors import EvalkitError, unknown
from evalkit.formats.tabular import Row, column_numbers
from evalkit.records import SAMPLE_COLUMNS, Sample, Value
from evalkit.support.wording import NO_VALUE, as_text, counted

DOCUMENT = "document"
"""The field that names the PDF or TIFF that a page is from."""


def describe(
    samples: Sequence[Sample],
    names: Sequence[str],
    name_fields: str | None,
    rows: Sequence[Row] = (),
    columns: Sequence[str] = (),
) -> tuple[list[Sample], list[str]]:
    """The samples with their metadata, and remarks. `names` are those of their files."""
    fields: dict[str, Sequence[Value | None]] = {}
    remarks = []
    folders = [name.rpartition("/")[0] or "." for name in names]
    if len(set(folders)) > 1:
        fields["folder"] = folders
    sources = [sample.source for sample in samples]
    if name_fields:
        groups, matches = _name_groups(names, name_fields)
        unmatched = [name for name, found in zip(names, matches, strict=True) if not found]
        remarks += counted(unmatched, "name", "did not match the name fields")
        fields |= {group: _values(matches, group) for group in groups if group != "source"}
        sources = [found.get("source", s) for found, s in zip(matches, sources, strict=True)]
    fields |= {column: _values(rows, column) for column in columns}
    fields = {name: values for name, values in fields.items() if set(values) != {None}}
    for column in columns:
        texts = sorted({value for value in fields.get(column, ()) if isinstance(value, str)})
        spellings = Counter(map(str.casefold, texts))
        alike = [text for text in texts if spellings[text.casefold()] > 1]
        remarks += counted(alike, "value", f"of '{column}' differ only in letter case")
    if not fields and not name_fields:
        return list(samples), remarks
    described = [
        replace(
            sample,
            source=sources[n],
            metadata={**sample.metadata}
            | {k: value for k, values in fields.items() if (value := values[n]) is not None},
        )
        for n, sample in enumerate(samples)
    ]
    return described, remarks


def _name_groups(names: Sequence[str], name_fields: str) -> tuple[list[str], list[Row]]:
    example = "such as '(?P<book>[a-z]+)_(?P<year>\\d+)'"
    try:
        pattern = re.compile(name_fields)
    except re.error as error:
        raise EvalkitError(f"name fields: {error}; give a regular expression {example}") from None
    if not pattern.groupindex:
        raise EvalkitError(f"name fields need a named group, {example}")
    rows = []
    for name in names:
        found = pattern.search(name)
        groups = found.groupdict() if found else {}
        rows.append(Row({group: text for group, text in groups.items() if text}))
    if not any(rows):
        raise EvalkitError(f"the name fields '{name_fields}' match no name, such as {names[0]}")
    return list(pattern.groupindex), rows


def _values(rows: Sequence[Row], column: str) -> Sequence[Value | None]:
    return column_numbers(rows, column) or [row.get(column) or None for row in rows]


def values_of(samples: Sequence[Sample], field: str) -> list[str]:
    """Each sample's value of a defect, of metadata, or of `dataset` and its like, as text."""
    if field in SAMPLE_COLUMNS:
        return [getattr(sample, field) or NO_VALUE for sample in samples]
    known = {name for sample in samples for name in (*sample.metadata, *sample.defects)}
    if field not in known:
        raise unknown("field", field, [*known, *SAMPLE_COLUMNS])
    return [as_text(s.defects.get(field, s.metadata.get(field, NO_VALUE))) for s in samples]
