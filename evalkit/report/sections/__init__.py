"""One module for each section of the report: `section(results)` gives it, or None without data."""
