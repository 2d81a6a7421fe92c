"""The quick ways of splitting text give what Unicode's rules give."""

import random
import sys

import pytest
import regex

from evalkit.scoring.segments import is_plain, split_characters, split_words, unicode_words
from tests.scoring.texts import jumble

ALPHABETS = [
    "aZ09_.,:;'\"- ~",
    "aéя9٣_.,:·’'‘ 今ひカー²½\ue000한—٬",
    "aकि्\u0301\xad\u200c9_.,:’ 今，。ภัひ²",
    "aאב׳״\u05b8.9 カ\u3099",
    "aא'\".9_‿ カ\u0301\u200d\xadकि्ภั👍🏽🇫🇷ᄒ\u1161ⓐ゛\u0600𝐀",
]


def check(text):
    assert split_words(text) == unicode_words(text), ascii(text)
    clusters = [c for token in text.split(" ") for c in (*regex.findall(r"\X", token), " ")]
    assert list(split_characters(text)) == clusters[:-1], ascii(text)


@pytest.mark.parametrize("alphabet", ALPHABETS)
def test_random_texts(alphabet):
    rng = random.Random(1)
    for _ in range(5000):
        check(" ".join(jumble(rng, alphabet, 9).split()))


def test_every_plain_code_point_beside_each_kind_of_neighbour():
    plain = [c for c in map(chr, range(sys.maxunicode >> 4)) if is_plain(c) and not c.isspace()]
    # Ideographs, Hangul syllables and private-use characters are all alike.
    varied = [c for n, c in enumerate(plain) if not "\u3400" < c < "\uf8ff" or n % 9 == 0]
    assert len(varied) > 10_000
    for c in varied:
        check(f"{c}{c} a{c}a 1{c}1 カ{c} {c}.{c} 今{c}")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("it's 3.5, or 6:45 (well-known)", ["it's", "3.5", "or", "6", "45", "well", "known"]),
        ("今天コーヒー", ["今", "天", "コーヒー"]),
        ("हिन्दी भाषा।", ["हिन्दी", "भाषा"]),
        ('צה"ל — x', ['צה"ל', "x"]),
    ],
)
def test_known_words(text, words):
    assert split_words(text) == words
