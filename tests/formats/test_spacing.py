"""Spaces between listed words, in scripts that have few."""

import pytest

from evalkit.formats.documents import parse_document


def hocr(between, words):
    spans = (f"<span class='ocrx_word' title='bbox {box}'>{text}</span>" for text, box in words)
    return f"<div class='ocr_page'><span class='ocr_line'>{between.join(spans)}</span></div>"


def text_of(source, name):
    return parse_document(source.encode(), name).text.strip()


@pytest.mark.parametrize(
    ("between", "words", "text"),
    [
        ("", [("今日", "0 0 80 40"), ("は", "84 0 120 40")], "今日は"),
        ("\n  ", [("今日", "0 0 80 40"), ("は", "84 0 120 40")], "今日は"),
        (" ", [("今日", "0 0 80 40"), ("は", "84 0 120 40")], "今日 は"),
        ("\n", [("一章", "0 0 80 40"), ("序", "122 0 160 40")], "一章 序"),
        ("\n", [("今日", "0 0 40 80"), ("は", "0 84 40 120"), ("序", "0 170 40 210")], "今日は 序"),
        ("\n", [("25", "0 0 40 40"), ("年", "43 0 80 40"), ("OCR", "95 0 170 40")], "25年 OCR"),
        ("", [("low", "0 0 80 40"), ("tide", "80 0 160 40")], "low tide"),
    ],
)
def test_hocr(between, words, text):
    assert text_of(hocr(between, words), "a.hocr") == text


def test_alto_has_a_space_where_it_says_so():
    line = '<String CONTENT="今日"/><String CONTENT="は"/><SP/><String CONTENT="晴れ"/>'
    block = f"<TextBlock><TextLine>{line}</TextLine></TextBlock>"
    assert text_of(f"<alto><Layout><Page>{block}</Page></Layout></alto>", "a.xml") == "今日は 晴れ"
