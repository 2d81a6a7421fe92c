"""Tables, by their tree-edit-distance similarity (TEDS)."""

from evalkit.measures.base import StructureMeasure, share
from evalkit.scoring.score import Score

RATES = {
    "teds": share("table_similarity", "tables", "table similarity (TEDS)"),
    "teds_structure": share("table_structure_similarity", "tables", "table structure similarity"),
}


class TableMeasure(StructureMeasure):
    name, subject, offered, rates = "tables", "Tables", "output_tables", RATES
    reading = (
        "How much of a table needs no editing: its rows, cells and their text, or the rows and "
        "cells alone. A table that is missing or extra counts as 0."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        truth, output = pair.truth_document.tables, pair.output_document.tables
        if not truth:
            if not (output and pair.truth_document.regions):
                return None
            # Without `offered`, these extra tables count only in a run whose truth has some.
            return {
                "table_similarity": 0.0,
                "table_structure_similarity": 0.0,
                "tables": len(output),
            }
        from evalkit.scoring.teds import matched_similarity

        whole, structure = matched_similarity(truth, output, pair.rules)
        return {
            "tables": max(len(truth), len(output)),
            "output_tables": len(output),
            "table_similarity": whole,
            "table_structure_similarity": structure,
        }
