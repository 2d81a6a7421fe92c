"""The built-in demonstration."""

from pathlib import Path
from typing import Any

from evalkit.engines.registry import installed_engines
from evalkit.jobs.run import run
from evalkit.results.results import Results
from evalkit.study.sources import suites


def demo(out: str | Path = "reports/demo", **settings: Any) -> Results:
    """Run the demo suite on every engine that is installed. `settings` are those of `run`."""
    return run(suites()["demo"], installed_engines(), out=out, **settings)
