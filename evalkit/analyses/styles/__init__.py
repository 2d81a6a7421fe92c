"""Pages grouped by the look of their type."""
