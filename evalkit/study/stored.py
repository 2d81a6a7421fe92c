"""A study as its results folder keeps it."""

from collections.abc import Mapping
from typing import Any

from evalkit.study.study import Study


def keep_study(study: Study) -> dict[str, Any]:
    """The keys that were given, but for code: an engine's options might hold a secret."""
    return study.model_dump(
        mode="json", exclude_unset=True, exclude={"engines", "measures"}, by_alias=True
    )


def restore_study(kept: Mapping[str, Any]) -> Study:
    """The study again. Its defects are not checked: opening results runs no plug-in."""
    return Study.model_validate(kept, context={"stored": True})
