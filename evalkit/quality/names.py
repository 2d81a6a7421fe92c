"""What each measure is called and what it means. Light to import."""

STYLE = "style"
"""The field that holds a page's style."""
FEATURES = {
    "quality": "all of the others in one figure, from 0 (worst) to 1",
    "black_specks": "specks of ink for each character",
    "white_specks": "pinholes in the ink for each character",
    "broken_characters": "share of marks that are well under a character's size both ways",
    "touching_characters": "share of the text in marks over twice as wide as tall",
    "ink_blots": "share of the area around the characters that is under solid ink",
    "text_skew": "angle of the lines, in degrees anticlockwise",
    "text_height": "commonest height of a character, in pixels",
    "text_amount": "rough number of characters",
    "stroke_width": "width of upright strokes, in pixels",
    "ink_contrast": "paper's grey less the ink's, from 0 to 1",
    "edge_width": "standard deviation of the blur across an edge, in pixels",
    "paper_noise": "standard deviation of the paper's grey, from 0 to 1",
    "paper_marks": "darkness of stains and bleed-through between the letters, with ink as 1",
}

BLEED_THROUGH = {
    "mi_ink": "how much lighter the bleed-through is than the ink, from 0 to 1",
    "mi_background": "how much darker the bleed-through is than the paper, from 0 to 1",
    "mq": "pixels of bleed-through for each pixel of ink",
    "ma": "share of the verso's components that touch no recto ink",
    "ms": "share of the recto's components that are touched",
    "msg": "area of a touched component with its bleed-through, over the mean component's",
}

HEADINGS = {
    "quality": ("Quality", ".2f"),
    "black_specks": ("Specks", ".2f"),
    "broken_characters": ("Broken", ".0%"),
    "touching_characters": ("Touching", ".0%"),
    "text_skew": ("Skew", "z.1f"),
    "text_height": ("Height", ".0f"),
    "stroke_width": ("Stroke", ".1f"),
    "ink_contrast": ("Contrast", ".2f"),
    "edge_width": ("Edge", ".1f"),
    "paper_noise": ("Noise", ".3f"),
    "paper_marks": ("Marks", ".2f"),
}
"""The measures that tables show, each with its heading and number format."""


def shown(name: str, value: float | None) -> str:
    return "–" if value is None else format(value, HEADINGS.get(name, ("", "z.3f"))[1])


def page_name(path: str, page: int) -> str:
    return path if page == 1 else f"{path}, page {page}"
