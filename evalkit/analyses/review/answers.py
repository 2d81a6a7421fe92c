"""The files that the review page saves, and the answers that a store has from them."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.formats.text import read_settings
from evalkit.store.notes import Notes

_LONGEST_ANSWER = 2000
_HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")


class AnswerFile(NamedTuple):
    review: str | None
    answers: dict[str, str | None]


def read_answers(path: Path) -> AnswerFile:
    advice = "give the file that the review page saves"
    try:
        saved = json.loads(read_settings(path))
    except (ValueError, RecursionError) as error:
        raise EvalkitError(f"{path} is not JSON ({error}): {advice}") from None
    if not isinstance(saved, dict) or not isinstance(saved.get("answers"), list):
        raise EvalkitError(f"{path} has no list of `answers`: {advice}")
    answers: dict[str, str | None] = {}
    for number, entry in enumerate(saved["answers"], 1):
        match entry:
            case {"id": str(name), "text": str() | None as text}:
                if len(text or "") > _LONGEST_ANSWER:
                    raise EvalkitError(
                        f"{path}: answer {number} is over {_LONGEST_ANSWER:,} characters long"
                    )
                if _HALF_A_CHARACTER.search(name + (text or "")):
                    raise EvalkitError(f"{path}: answer {number} has a broken character: retype it")
                if answers.setdefault(name, text) != text:
                    raise EvalkitError(f"{path} has two different answers for {name}: keep one")
            case _:
                raise EvalkitError(
                    f"{path}: answer {number} needs an `id` and a `text` in quotes, or null as "
                    'the text for "cannot tell"'
                )
    if not answers:
        raise EvalkitError(f"{path} holds no answers yet")
    return AnswerFile(None if saved.get("review") is None else str(saved["review"]), answers)


def standing(notes: Notes) -> dict[str, str | None]:
    """The latest answer for each spot. "Cannot tell" does not displace a reading."""
    found: dict[str, str | None] = {}
    for given in notes.answers:
        found |= {name: t for name, t in given.items() if t is not None or name not in found}
    return found


def take(notes: Notes, path: Path) -> list[str]:
    """Add a file's answers to the store, and give the ids of the spots that it changed."""
    review, answers = read_answers(path)
    asked = {name for names in notes.reviews.values() for name in names}
    if not asked:
        raise EvalkitError(f"{path} is from another review: none has been drawn from this folder")
    if (review is not None and review not in notes.reviews) or not asked & answers.keys():
        raise EvalkitError(f"{path} is from another review: give it to the folder that drew it")
    if strange := [name for name in answers if name not in asked]:
        raise EvalkitError(f"{path} answers {strange[0]}, which no review of this folder asked")
    if answers in notes.answers:
        return []
    before = standing(notes)
    notes.answers += [answers]
    return [name for name, text in standing(notes).items() if (name, text) not in before.items()]
