"""Fitting defect models to scans."""
