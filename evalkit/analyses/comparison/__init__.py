"""Which engine is best, whether its lead is real, and what changed between two runs."""
