"""Asking for truth to be taken as key fields."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document

_UNKNOWN_JSON = "is JSON or a printed list, but not"


def format_of_truth(format: str | None, key_fields: bool) -> str | None:
    if key_fields and format and format.lower() not in ("key_fields", "funsd"):
        raise EvalkitError(f"--key-fields reads JSON truth: leave out --truth-format {format}")
    return "key_fields" if key_fields else format


@contextmanager
def suggesting_key_fields(file: Path, format: str | None) -> Iterator[None]:
    """Add the flag to the refusal of JSON in no known format."""
    try:
        yield
    except EvalkitError as error:
        fields = None
        with suppress(EvalkitError):
            if not format and _UNKNOWN_JSON in str(error):
                fields = read_document(file, format="key_fields").key_fields
        if not fields:
            raise
        advice = "If that file is the truth, add --key-fields to score its fields"
        raise EvalkitError(f"{error}.\n{advice}, such as '{fields[0][0]:.40}'") from None
