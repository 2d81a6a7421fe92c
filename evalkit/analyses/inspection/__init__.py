"""The page on the quality of images."""
