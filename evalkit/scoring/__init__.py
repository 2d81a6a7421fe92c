"""From a truth and an output to additive counts, alignments and tables."""
