"""Requirements, and the verdict on each."""
