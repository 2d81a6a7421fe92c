"""Estimating a collection from a sample of its pages."""
