"""FUNSD's forms: entities with their words, and links from questions to answers."""

from typing import Any

from evalkit.formats.outlines import box_of, in_lines, polygon_of, text_of
from evalkit.records import Document, Region, Shape, Word


def claims(source: Any) -> bool:
    form = source.get("form") if isinstance(source, dict) else None
    return isinstance(form, list) and all(isinstance(e, dict) and "box" in e for e in form)


def parse(source: Any) -> Document:
    """The file's order is not the page's, so entities are put in lines."""
    form = [entity for entity in source["form"] if text_of(entity.get("text"))]
    outlines = [Shape(polygon_of(e["box"]), kind=text_of(e.get("label")).lower()) for e in form]
    lines = in_lines(outlines)
    order = [place for line in lines for place in line]
    texts = [" ".join(text_of(entity["text"]).split()) for entity in form]
    words: list[Word] = []
    shapes: list[Shape] = []
    for place in order:
        own = [
            Shape(polygon_of(w["box"]), text_of(w["text"])) for w in form[place].get("words", ())
        ]
        boxed = [Word(token, box_of(word)) for word in own for token in word.text.split()]
        tokens = texts[place].split()
        words += boxed if [word.text for word in boxed] == tokens else map(Word, tokens)
        shapes += (word._replace(ignored=not word.text) for word in own)
    places = {entity.get("id"): place for place, entity in enumerate(form)}
    # Both ends list each link.
    links = dict.fromkeys(
        (places[start], places[end])
        for place in order
        for link in form[place].get("linking") or ()
        for start, end in (link, link[::-1])
        if start in places and end in places
    )
    return Document(
        "".join(" ".join(texts[place] for place in line) + "\n" for line in lines),
        tuple(words),
        regions=tuple(Region(texts[n], box_of(outlines[n]), outlines[n].kind) for n in order),
        key_fields=tuple(
            (texts[question].rstrip(" :") or texts[question], texts[answer])
            for question, answer in links
            if (outlines[question].kind, outlines[answer].kind) == ("question", "answer")
        ),
        shapes=(*shapes, *(outlines[place] for place in order if outlines[place].kind)),
    )
