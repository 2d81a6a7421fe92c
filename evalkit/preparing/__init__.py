"""Preparing an image before an engine reads it."""
