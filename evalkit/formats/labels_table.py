"""Tables of labels, under the names that various tools give their columns."""

from collections.abc import Sequence
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.formats.tabular import Row, read_rows

OPTIONAL = ("truth", "text", "sample", "source", "unit", "dpi")
TRUTH_COLUMNS = ("text", "transcription", "transcript", "ground_truth", "gt", "sentence", "label")
OUTPUT_COLUMNS = ("prediction", "predicted", "pred", "hypothesis", "output", "ocr")
_NAME_COLUMNS = (
    *("image", "file_name", "filename", "image_path", "img_path", "image_name", "img_name"),
    *("path", "file", "image_id", "img_id", "id"),
)


def read_table(path: Path, encoding: str, output: bool, images: bool) -> list[Row]:
    """Its rows, with the columns that other tools call otherwise as `image` and `text`."""
    texts = (*OUTPUT_COLUMNS, *TRUTH_COLUMNS) if output else TRUTH_COLUMNS
    if is_parquet := path.suffix.lower() == ".parquet":
        from evalkit.formats.labels_parquet import read_parquet

        rows = read_parquet(path, unpack=images)
    else:
        rows = read_rows(path, optional=("image", *OPTIONAL), verbatim=("text",), encoding=encoding)
        if output or not any("image" in row for row in rows):
            known = (*_NAME_COLUMNS, *OPTIONAL)
            rows = read_rows(path, optional=known, verbatim=texts, encoding=encoding)
    columns = dict.fromkeys(name for row in rows for name in row)
    if not rows or ("image" in columns and not (output or is_parquet)):
        return rows
    name = next((c for c in _NAME_COLUMNS if any(row.get(c) for row in rows)), "")
    text = next((column for column in texts if column in columns), "")
    if embedded := any(row.embedded is not None for row in rows):
        # Images inside a table need have no names, or none of their own.
        name = next((c for c in _NAME_COLUMNS if _tells_apart(rows, c)), "")
    has_images = bool(name or embedded)
    if not has_images or (output and not text):
        lacking = "text" if has_images else "image"
        found = ", ".join(columns)[:200]
        raise EvalkitError(f"{path} needs a column called '{lacking}' (its columns: {found})")
    for number, row in enumerate(rows):
        row["image"] = row.pop(name, "") if name else str(number)
        row.renamed = True
        if text and (cell := row.pop(text, None)) is not None:
            row["text"] = cell
        elif text:
            row.pop("text", None)
        if output:
            row.pop("truth", None)
    return rows


def _tells_apart(rows: Sequence[Row], column: str) -> bool:
    return len({row.get(column) for row in rows} - {None, ""}) == len(rows)
