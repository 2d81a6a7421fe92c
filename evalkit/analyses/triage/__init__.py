"""Which pages to check."""
