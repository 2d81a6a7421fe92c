"""The quick ways of splitting text give what Unicode's rules give."""

import random
import sys
import unicodedata

import pytest
import regex

from evalkit.scoring.rules import Rules
from evalkit.scoring.segments import composed, split_characters, split_words, unicode_words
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


SCRIPTS = {
    "Devanagari and Bengali": "कषि़्ं\u200c\u200dকেো্াৗ।.9 ",
    "Tamil, Malayalam and Sinhala": "கொா்ൎക്ක්ා\u200d, ",
    "Thai and Lao": "กเำั่้ກຳ່" * 30 + "๑ ។，",
    "Khmer, Myanmar and Balinese": "ករ្ាុំ\u200bက္်ေᬓ᭄",
    "Hebrew and Arabic": "אבַּ'\"׳.بأَّ\u0600\u06dd٣\u200f ",
    "Korean": "한하\u1112\u1161\u11ab\u302e a",
    "Vietnamese and Greek": "aeơ\u0302\u0323\u0301αἀ\u0345\u0313ά’\xad\x01\u2000\x1c\n  ",
    "Japanese": "今ひカｶﾞー\u3099。a1\ufe00",
    "emoji": "👩💻🏽❤\ufe0f\u200d\u200d🇫🇷1\u20e3aℹ.\u0903 ",
    "rare": "a\u0301\0\ud800𝐀🏴\U000e0067𑀓𑁆क\u1cf5 ",
}


@pytest.mark.parametrize("script", SCRIPTS)
def test_pages_in_each_script(script):
    rng = random.Random(2)
    for _ in range(60):
        text = "".join(rng.choices(SCRIPTS[script], k=300))
        nfc = unicodedata.normalize("NFC", text.replace("\u200f", ""))
        assert Rules().normalise(text) == " ".join(nfc.split())
        check(" ".join(text.split()))


def test_every_code_point_beside_each_kind_of_neighbour():
    codes = [*range(sys.maxunicode >> 4), *range(0x1F000, 0x1FB00)]
    plain = [c for c in map(chr, codes) if not c.isspace()]
    # Ideographs, Hangul syllables and private-use characters are all alike.
    varied = [c for n, c in enumerate(plain) if not "\u3400" < c < "\uf8ff" or n % 9 == 0]
    assert len(varied) > 10_000
    for c in varied:
        check(f"{c}{c} a{c}a 1{c}1 カ{c} {c}.{c} 今{c}")


def test_a_page_of_every_decomposed_letter_is_composed():
    letters = (unicodedata.normalize("NFD", chr(code)) for code in range(0x500, 0xAC00))
    text = "".join(letter for letter in letters if len(letter) > 1 and min(letter) > "\u0500")
    assert composed(text) == unicodedata.normalize("NFC", text) != text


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
