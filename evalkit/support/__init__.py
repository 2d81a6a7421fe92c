"""What has nothing to do with OCR: threads, progress, output files and wording."""
