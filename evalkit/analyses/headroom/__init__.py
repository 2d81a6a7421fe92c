"""How much worse pages can get before an engine loses some points."""
