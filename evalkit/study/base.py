"""What every part of a study shares."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from evalkit.errors import EvalkitError, unknown

_MOST_LOSS = 0.5


def listed(value: object) -> Any:
    """Let one string, or one measure, stand for a list of one."""
    return [value] if isinstance(value, str) or hasattr(value, "rates") else value


def parse_loss(given: object) -> float | None:
    if given is None:
        return None
    text = str(given).strip().replace(",", ".")
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < _MOST_LOSS:
        raise EvalkitError(
            f"write it as 2% or 0.02, over 0 and under {_MOST_LOSS:.0%}, not {given!r}"
        )
    return round(share, 12)


Points = Annotated[float | None, BeforeValidator(parse_loss)]
"""Points of accuracy that may be lost, as a share."""
Names = Annotated[tuple[str, ...], BeforeValidator(listed)]


def plain_keys(table: Mapping[Any, Any]) -> dict[str, Any]:
    """Keys may be written in any letter case, and with hyphens as flags are."""
    plain: dict[str, Any] = {}
    for written, value in table.items():
        if (key := str(written).lower().replace("-", "_")) in plain:
            raise EvalkitError(f"the key '{key}' is given twice, in different spellings")
        plain[key] = value
    return plain


class Strict(BaseModel):
    """A part of a study. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        table = plain_keys(table)
        for key in table:
            if key not in keys:
                raise unknown("key", key, keys)
        return table


def is_stored(info: ValidationInfo) -> bool:
    """Whether the study comes from a results folder, where users' defects are not loaded."""
    return bool(info.context and info.context.get("stored"))
