from evalkit.support.characters import names


def test_look_alikes_and_invisible_characters_are_named_and_others_are_not():
    assert names("bad news, bаd\u200c۱١ \n—\ue000Ａ天") == {
        " ": "space",
        ",": "comma",
        "а": "Cyrillic small letter a",
        "\u200c": "zero width non-joiner",
        "۱": "Persian digit one",
        "١": "Arabic digit one",
        "\n": "line break",
        "—": "em dash",
        "\ue000": "private-use character U+E000",
        "Ａ": "full-width Latin capital letter a",
    }
