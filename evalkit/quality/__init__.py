"""From pixels to measures of their quality, without truth and without an engine."""
