"""List the engines, or check one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalkit.engines.lists import expand_engines
from evalkit.engines.registry import Availability, available
from evalkit.engines.spec import EngineLike
from evalkit.errors import EvalkitError

if TYPE_CHECKING:
    from evalkit.running.conformance import Check


def list_engines() -> list[Availability]:
    """Every built-in and plug-in engine, with its version or how to install it."""
    return available()


def check_engine(engine: EngineLike, *, timeout: float = 120) -> list[Check]:
    """Put ten test images through an engine. It conforms if no check's result is "fail"."""
    from evalkit.running.conformance import check_conformance

    spec, *others = expand_engines([engine])
    if others:
        raise EvalkitError("a check is of one engine: give one value in place of the list")
    return check_conformance(spec, timeout)
