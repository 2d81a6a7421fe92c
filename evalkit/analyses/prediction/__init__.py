"""Predicting a page's error without its truth."""
