"""Findings: reasons to doubt a figure. Each detector is one file and one line."""

from evalkit.findings.base import Detector
from evalkit.findings.conventions import Conventions
from evalkit.findings.failures import Failures

DETECTORS: list[Detector] = [
    Failures(),
    Conventions(),
]
