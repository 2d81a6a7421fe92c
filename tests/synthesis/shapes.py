"""Plain shapes whose degraded form theory predicts."""

import numpy as np

LINE = "Sphinx of black quartz, judge my vow: 1926"


def blank(height=200, width=200, grey=255):
    return np.full((height, width), grey, np.uint8)


def bar(width, height=200, margin=40):
    image = blank(height, width + 2 * margin)
    image[:, margin : margin + width] = 0
    return image


def slanted_edge(slope, height=200):
    """Ink on the left of a straight edge, each pixel as dark as the share that the ink covers."""
    width = 60 + round(slope * height)
    edge = 30 + slope * (np.arange(height * 16) + 0.5) / 16
    covered = np.clip(edge[:, None] - np.arange(width), 0, 1).reshape(height, 16, width).mean(1)
    return np.rint(255 * (1 - covered)).astype(np.uint8)


def ink(image):
    """In whole black pixels."""
    return (255 - image.astype(float)).sum() / 255


def centroid(image):
    darkness = 255 - image.astype(float)
    y, x = np.indices(image.shape) + 0.5
    return np.array([(x * darkness).sum(), (y * darkness).sum()]) / darkness.sum()


def ink_box(image):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(image < 128)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1
