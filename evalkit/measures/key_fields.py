"""Key fields, such as a receipt's total: given under the right key, or at least read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evalkit.measures.base import StructureMeasure, f1, share
from evalkit.records import NO_TRANSCRIPTION, Document, Doubt
from evalkit.scoring.score import Score

RATES = {
    "key_field_f1": f1("key_fields_matched", "key_fields", "output_key_fields", "key-field F1"),
    "key_fields_found": share("key_values_found", "key_fields", "key fields found"),
}
_COUNTS = ("key_fields", "output_key_fields", "key_fields_matched", "key_values_found")
_ONLY_FIELDS = Doubt(NO_TRANSCRIPTION, "key_fields")
_KEY_AND_VALUE = re.compile(r"[\s*-]*+([^:：]{1,80})[:：][\s*]*+(.+)")

Fields = Sequence[tuple[str, str]]


class KeyFieldMeasure(StructureMeasure):
    name, subject, offered, rates = "key_fields", "Key fields", "key_values_given", RATES
    part = "key"
    reading = (
        "F1 needs each value exactly right and under its key, and wrong or extra fields lower it. "
        "It is 0 for an engine that gives only a page's text, unless the page prints the keys. "
        "A field is found if its value stands anywhere in the output, as whole words or numbers."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        truth = pair.truth_document
        if not truth.key_fields and _ONLY_FIELDS not in truth.doubts:
            return None
        parts = self.parts(pair).values()
        counts = {name: sum(part[name] for part in parts) for name in _COUNTS}
        # Plain text has no fields, but is still judged by the values in it.
        return counts | {self.offered: max(counts["output_key_fields"], counts["key_values_found"])}

    def parts(self, pair: Score) -> dict[str, dict[str, float]]:
        truth, output, rules = pair.truth_document, pair.output_document, pair.rules
        keys_are_printed = _ONLY_FIELDS not in truth.doubts
        if keys_are_printed and not truth.key_fields:
            return {}
        from evalkit.formats.fields import Number
        from evalkit.scoring.values import Haystack, common_values

        def by_key(fields: Fields) -> dict[str, list[tuple[str, bool]]]:
            values: dict[str, list[tuple[str, bool]]] = {}
            for key, value in fields:
                if rules.normalise(value).strip():
                    values.setdefault(plain_key(key), []).append((value, isinstance(value, Number)))
            return values

        wanted = by_key(truth.key_fields)
        fields = given_fields(pair, set(wanted))
        in_prose = keys_are_printed and not fields
        given, in_cells = by_key(fields), by_key([*_in_tables(output)] if in_prose else [])
        labels = {plain_key(key): key for key, _ in reversed([*truth.key_fields, *fields])}
        text, page = Haystack(output.text, rules), Haystack(truth.text, rules)
        parts = {}
        for key in wanted | given:
            values, label = wanted.get(key, []), labels[key]
            offered = len(given.get(key, []))
            matched = common_values(values, given.get(key, []), rules)
            printed, found, beside = label.rstrip(" :："), 0, 0
            for (value, is_number), times in Counter(values).items():
                found += (seen := min(times, text.count(value, is_number=is_number)))
                if in_prose and seen:
                    # Only what the page sets just after its key has to follow it in the output.
                    apart = max(times - page.count(value, after=printed), 0)
                    beside += min(seen, text.count(value, after=printed) + apart)
            if in_prose:
                offered = len(values) if key in in_cells or text.count(printed) else 0
                tabled = common_values(values, in_cells.get(key, []), rules)
                matched = min(max(beside, tabled), offered)
            counts = (len(values), offered, matched, max(found, matched))
            parts[label] = dict(zip(_COUNTS, map(float, counts), strict=True))
        return parts


def given_fields(pair: Score, keys: set[str]) -> Fields:
    """Those that the output gives as fields. `keys` are the truth's, made plain."""
    from evalkit.formats.fields import fields_in

    output = pair.output_document
    if answered := output.key_fields or (fields_in(output.text) or output).key_fields:
        return _unwrapped(answered, keys)
    return _listed(output, keys) if _ONLY_FIELDS in pair.truth_document.doubts else []


def plain_key(key: str) -> str:
    """`Invoice No.:` and `invoice_no` are one key."""
    return re.sub(r"[\s_:：*-]+", "", key).strip(".").casefold() or key


def _unwrapped(fields: Fields, keys: set[str]) -> Fields:
    """Without an outer key, such as `result`, that all have and the truth lacks."""
    inner = fields
    while inner and keys.isdisjoint(plain_key(key) for key, _ in inner):
        outer = inner[0][0].partition(".")[0] + "."
        if not all(key.startswith(outer) for key, _ in inner):
            return fields
        inner = [(key.removeprefix(outer), value) for key, value in inner]
    return inner


def _listed(output: Document, keys: set[str]) -> Fields:
    """The fields of an answer that is a list of them. A page's own "Total: 9" is not one."""
    lines = [line for line in output.text.splitlines() if line.strip()]
    fields = [(m[1].strip(" *"), m[2]) for line in lines if (m := _KEY_AND_VALUE.match(line))]
    tabled = [(key, value) for key, value in _in_tables(output) if plain_key(key) in keys]
    known = sum(plain_key(key) in keys for key, _ in fields) + len(tabled)
    return fields + tabled if 2 * known >= len(lines) else []


def _in_tables(output: Document) -> Iterator[tuple[str, str]]:
    """Each cell under the name to its left or, unless rows are such pairs, atop its column."""
    for table in output.tables:
        texts = {(cell.row, cell.column): text for cell, text in table.items()}
        is_wide = any(column > 1 for _, column in texts)
        for (row, column), text in texts.items():
            if column % 2 and (row or not is_wide) and (row, column - 1) in texts:
                yield texts[row, column - 1], text
            if row and is_wide and (0, column) in texts:
                yield texts[0, column], text
