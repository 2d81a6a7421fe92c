"""What every part of a study shares."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, model_validator

from evalkit.errors import unknown


def listed(value: object) -> object:
    """Let one string stand for a list of one."""
    return [value] if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]


class Strict(BaseModel):
    """A part of a study. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        lowered = {str(key).lower().replace("-", "_"): value for key, value in table.items()}
        for key in lowered:
            if key not in keys:
                raise unknown("key", key, keys)
        if len(lowered) < len(table):
            raise ValueError("a key is given twice, in different spellings")
        return lowered


def is_stored(info: ValidationInfo) -> bool:
    """Whether the study comes from a results folder, where users' defects are not loaded."""
    return bool(info.context and info.context.get("stored"))
