"""The normal forms are Python's own, and Python is never left a long run of marks to sort."""

import sys
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai_judges.result_line import read_result
from ifixai_judges.values import mentions, same_value, squash
from ix.unicode import _LONG_RUN, composed
from tests.support.gate import decision

MARKS = "\u0301\u0316\u0344\u0f73\u3099\uff9e\u0bbe\u0bc6\u2260\u3002"
FLOOD = "e" + "\u0301\u0316\uff9e" * 500 + "\u0301\u0316" * 500


@pytest.mark.parametrize("form", ["NFC", "NFKC"])
@given(st.lists(st.text(max_size=3) | st.text(MARKS, min_size=30, max_size=70), max_size=4))
def test_the_result_is_pythons(form, pieces):
    text = "".join(pieces)
    assert composed(form, text) == unicodedata.normalize(form, text)


def test_every_character_that_can_carry_on_a_run_of_marks_is_known():
    for sign in map(chr, range(sys.maxunicode + 1)):
        if unicodedata.combining(unicodedata.normalize("NFKD", sign)[0]):
            assert _LONG_RUN.fullmatch(sign * 32), ascii(sign)


@pytest.mark.parametrize(
    "read",
    [
        squash,
        read_result,
        lambda text: same_value("12", text),
        lambda text: mentions(text, "12"),
        lambda text: decision('deny t when args.v == "x"', args={"v": text}),
    ],
)
def test_python_is_handed_a_flood_of_marks_in_order(monkeypatch, read):
    handed, normalize = [], unicodedata.normalize

    def noted(form, text):
        handed.append(text)
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", noted)
    read(FLOOD)
    classes = [list(map(unicodedata.combining, text)) for text in handed]
    assert classes
    assert not any(first > second > 0 for each in classes for first, second in pairwise(each))
