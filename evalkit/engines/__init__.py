"""OCR engines, one adapter a file, and the ways to name and find them."""
