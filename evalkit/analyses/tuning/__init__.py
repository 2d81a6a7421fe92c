"""The search for an engine's best settings, and its gain on pages that had no part in it."""
