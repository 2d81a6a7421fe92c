"""Findings: reasons to doubt a figure. Each detector is one file and one line."""

from evalkit.findings.base import Detector
from evalkit.findings.convention import Convention
from evalkit.findings.empty_output import EmptyOutput
from evalkit.findings.empty_truth import EmptyTruth
from evalkit.findings.failures import Failures
from evalkit.findings.invented import Invented
from evalkit.findings.levels_disagree import LevelsDisagree
from evalkit.findings.loop import Loop
from evalkit.findings.omitted import Omitted
from evalkit.findings.order import Order
from evalkit.findings.partial_truth import PartialTruth
from evalkit.findings.private_use import PrivateUse
from evalkit.findings.refusal import Refusal
from evalkit.findings.reversed import Reversed
from evalkit.findings.spacing import Spacing
from evalkit.findings.wrong_script import WrongScript

DETECTORS: list[Detector] = [
    Failures(),
    EmptyOutput(),
    Refusal(),
    EmptyTruth(),
    Invented(),
    Loop(),
    WrongScript(),
    Reversed(),
    LevelsDisagree(),
    PartialTruth(),
    Omitted(),
    PrivateUse(),
    Order(),
    Spacing(),
    Convention(),
]
"""The gravest come first: they are said first, and may hide a read from the rest."""
