"""The read-only view of a run."""
