"""Reject curves are made from the counts at each confidence."""

from evalkit.results.confidences import JUDGED, KINDS

TALLIES = [*JUDGED.values(), KINDS]
