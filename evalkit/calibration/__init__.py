"""Fitting defect models to scans, and testing whether they fit."""
