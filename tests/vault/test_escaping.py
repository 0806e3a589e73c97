import random
import re

import pytest
from markdown_it import MarkdownIt

from honcho_memory.helpers.vault.escaping import escape, unescape
from support.markdown import LIVE, active_in

PIECES = [
    *LIVE,
    *"\\`<>[]()!$&#%:~=^*_-+|;/.é語 \t\n",
    *("\n\n", "\n    ", "\n> ", "\n- ", "\n1. ", "```", "~~~", "`a b`", "<%", "&NoBreak;", "word", "\\<"),
]


def texts(count):
    chance = random.Random(23)
    return ("".join(chance.choices(PIECES, k=chance.randint(1, 12))).strip() for _ in range(count))


def test_any_text_comes_back_exactly_and_nothing_in_it_is_active():
    for text in texts(3_000):
        assert unescape(escape(text)) == text
        assert active_in(escape(text)) == [], text


@pytest.mark.parametrize("text", LIVE)
def test_each_example_is_active_until_it_is_escaped(text):
    assert active_in(text)
    assert not active_in(escape(text))


def test_a_line_is_shown_as_it_was_written():
    for text in texts(1_000):
        line = "A " + re.sub(r"\s", " ", text) + " z"
        (inline,) = MarkdownIt().parseInline(escape(line))
        shown = "".join(
            f"{part.markup}{part.content}{part.markup}" if part.tag else part.content
            for part in inline.children
        )
        assert shown.replace("\u2060", "") == line


@pytest.mark.parametrize(
    "text",
    [
        "Run `npm ci` in C:\\Users\\ada, then set retry_count = 3 (50% more) for R&D's C# code!",
        "Plan\n\n## Done\n- one\n  * two\n1. three\n\n> quoted\n\n---",
        "See https://example.com/a%20b/c_d?x=1&y=2#top at 12:30, ~5 min, 2 * 3 > 5",
    ],
)
def test_ordinary_text_is_left_as_it_is(text):
    assert escape(text) == text


def test_a_backslash_that_the_user_types_before_a_harmless_sign_is_kept():
    assert unescape(r"\d+\.\d+") == r"\d+\.\d+"
