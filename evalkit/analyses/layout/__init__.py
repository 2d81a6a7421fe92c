"""COCO mean average precision, for engines that score the regions they detect."""
