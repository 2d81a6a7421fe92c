"""Error against reject."""
