"""A model's or a converter's answer: Markdown, with any HTML, LaTeX, tags, JSON and chat."""

import re
from dataclasses import replace
from itertools import zip_longest

from evalkit.formats import remarks, tags
from evalkit.formats.draft import Draft
from evalkit.formats.markup import Reader
from evalkit.formats.signs import has_markup
from evalkit.formats.unwrapping import ASIDE, is_json, unwrapped
from evalkit.records import Document


def parse(source: str, is_truth: bool = False) -> Document:
    """Its likeliest reading. The one alternative is the source as it stands."""
    draft = Draft()
    whole = re.sub(r"\r\n?", "\n", source)
    ahead, answer, behind, language = remarks.parted(whole)
    if is_truth and language is None:  # A letter too may end "Let me know if you can come."
        ahead, answer, behind = ["", ""], whole, ["", ""]
    pieces = [answer]
    if is_json(answer) and (content := unwrapped(answer)) is not None:
        pieces, language = content.split(ASIDE), None
        answer = "".join(pieces[::2])
    is_plain = language in ("", "text", "txt", "plaintext", "plain") and not has_markup(answer)
    for part in filter(str.strip, ahead):
        draft.markup(f"{part.strip()}\n")
    if is_plain or (is_json(answer) and answer.rstrip()[-1] not in ".!?"):
        draft.write(answer)
    else:
        for piece, aside in zip_longest(pieces[::2], pieces[1::2]):
            _read(piece, draft)
            if aside:
                draft.markup(f"{aside.strip()}\n")
    draft.close_tables()
    for part in filter(str.strip, behind):
        draft.markup(f"{part.strip()}\n")
    chat = "\n".join(filter(None, (ahead[0].strip(), behind[1].strip())))
    grid, as_given = tags.grid_of(answer), (Document(source, respellings=()),)
    return replace(
        draft.document(), chat=chat, alternatives=as_given, page_size=grid, in_pixels=not grid
    )


def _read(source: str, draft: Draft) -> None:
    if front_matter := remarks.front_matter(source):
        draft.markup(f"{front_matter.strip()}\n")
    Reader(draft).read(tags.as_html(source[len(front_matter) :]))
