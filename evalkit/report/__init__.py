"""Charts and pages from results. Computes no statistics."""
