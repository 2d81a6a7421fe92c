"""Text to degraded pixels: typesetting, and models of the defects of printing and imaging."""
