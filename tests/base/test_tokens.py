import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from honcho_memory.helpers.base import tokens
from honcho_memory.helpers.base.paths import PLUGIN_DIR

TOKENIZER = tokens.load()
PARTS = [*" \t\n\r\x1c\x85\xa0\u2028'’.,!-=aeſKé字ก١7😀", "'LL", "'ve", "ing", " the", "2026", "пароль", "  "]


@pytest.fixture
def loads(mocker):
    """Acts as a process that has not loaded the tokenizer, and records whether it then does."""
    tokens._count_word.cache_clear()
    mocker.patch.object(tokens, "_loaded", return_value=None)
    return mocker.patch.object(tokens, "load", return_value=TOKENIZER)


def test_any_text_has_the_same_count_without_the_tokenizer(loads):
    @settings(max_examples=500, derandomize=True, deadline=None)
    @given(st.lists(st.sampled_from(PARTS) | st.characters(exclude_categories=["C"])).map("".join))
    def check(text):
        assert tokens.count(text) == len(TOKENIZER.encode_ordinary(text))

    check()
    loads.assert_not_called()


def test_prose_has_the_same_count_without_the_tokenizer(loads):
    text = (PLUGIN_DIR / "README.md").read_text(encoding="utf-8")

    assert tokens.count(text) == len(TOKENIZER.encode_ordinary(text))
    loads.assert_not_called()


@pytest.mark.parametrize(
    "text",
    [
        "ab" * 5_000,
        "half \ud83d a pair",
        "a\ua7ceb \ua7ce's",
        " ".join(chr(0x4E00 + at) for at in range(4_000)),
    ],
    ids=["one long word", "a surrogate", "a new letter", "many words"],
)
def test_the_tokenizer_counts_what_cannot_be_looked_up_quickly(loads, text):
    assert tokens.count(text) == len(TOKENIZER.encode_ordinary(text))
    loads.assert_called_once()
