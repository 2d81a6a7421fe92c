"""The built-in demonstration."""

from pathlib import Path
from typing import Unpack

from evalkit.analyses.results import Results
from evalkit.engines.registry import installed_engines
from evalkit.jobs.run import run
from evalkit.jobs.settings import Studying
from evalkit.study.sources import suites


def demo(out: str | Path = "reports/demo", **settings: Unpack[Studying]) -> Results:
    """Run the demo suite on every engine that is installed."""
    return run(suites()["demo"], installed_engines(), out=out, **settings)
