"""What every part of a study shares."""

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    """A part of a study. An unknown key is a mistake, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
