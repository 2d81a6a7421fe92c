"""List the engines, or check one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalkit.engines.registry import Availability, available
from evalkit.engines.spec import EngineLike, parse_engines

if TYPE_CHECKING:
    from evalkit.running.conformance import Check


def list_engines() -> list[Availability]:
    """Every built-in and plug-in engine, with its version or how to install it."""
    return available()


def check_engine(engine: EngineLike, *, timeout: float = 120) -> list[Check]:
    """Put ten test images through an engine. It conforms if no check's result is "fail"."""
    from evalkit.running.conformance import check_conformance

    return check_conformance(parse_engines([engine])[0], timeout)
