"""Files to texts, tables and pixels."""
