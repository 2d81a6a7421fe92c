"""Measures: from a truth and an output to counts that add up. Each is one file and one line."""

from evalkit.measures.base import Measure
from evalkit.measures.detection import DetectionMeasure
from evalkit.measures.error_kinds import ErrorKindMeasure
from evalkit.measures.formulae import FormulaMeasure
from evalkit.measures.key_fields import KeyFieldMeasure
from evalkit.measures.layout import LayoutMeasure
from evalkit.measures.order_free import OrderFreeMeasure
from evalkit.measures.search import SearchMeasure
from evalkit.measures.styles import StyleMeasure
from evalkit.measures.tables import TableMeasure
from evalkit.measures.text import TextMeasure

MEASURES: list[Measure] = [
    TextMeasure(),
    OrderFreeMeasure(),
    ErrorKindMeasure(),
    SearchMeasure(),
    TableMeasure(),
    FormulaMeasure(),
    DetectionMeasure(),
    LayoutMeasure(),
    StyleMeasure(),
    KeyFieldMeasure(),
]
DEFAULT_RATE = "character_accuracy"
