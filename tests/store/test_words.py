"""The quick ways to a text's terms give what the slow ones give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import memo
from honcho_memory.helpers.base.patterns import any_of
from honcho_memory.helpers.store.terms import tells_a_wish, terms


@pytest.mark.parametrize(
    "text",
    ["Well,I’d really prefer tea", "i find it dull", "ICH MAG Tee", "(My preference)", "Please never do so"],
)
def test_each_wording_of_a_wish_passes_the_quick_test(text):
    assert tells_a_wish(text)


def test_punctuation_around_a_word_changes_no_term():
    assert terms('("Running"), **the** dogs... won\'t!') == terms("running dogs")


@given(st.lists(st.text("ek.ß ", min_size=1, max_size=3), min_size=1), st.text("ek.ß "))
def test_any_of_finds_exactly_the_texts_that_hold_a_word(words, text):
    assert bool(any_of(words).search(text)) == any(word in text for word in words)


def test_a_memo_keeps_a_bounded_number_of_short_texts(monkeypatch):
    monkeypatch.setattr(memo, "_MOST", 3)
    upper = memo.Memo(str.upper)
    assert [upper[text] for text in ("a", "b", "c", "d", "e" * 65)] == ["A", "B", "C", "D", "E" * 65]
    assert list(upper) == ["d"]
