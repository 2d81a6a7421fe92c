"""Accuracy by metadata."""
