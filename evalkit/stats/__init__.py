"""Intervals, paired tests and sampling, as pure functions."""
