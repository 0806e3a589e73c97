"""The lines that people type, and the text that a handoff is kept as."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.base import handoff
from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.handoff import Part
from honcho_memory.helpers.work import lesson_rating
from honcho_memory.helpers.work import typed_lines as lines
from honcho_memory.helpers.work.handoffs import Change, Step

DASHES = [" - ", " – ", " — ", "—", "–", " -- ", " − ", " ‐ ", "\u00a0-\u00a0"]
phrases = st.lists(st.text("abcxyzäøж語", min_size=1, max_size=8), min_size=1, max_size=6).map(" ".join)
noise = st.lists(
    st.one_of(
        st.sampled_from(
            ["LESSON", "HANDOFF", " UPDATE", " COMPLETE", "PLAN MODE", ":", " ", "\n", "\r", "```"]
        ),
        st.sampled_from([" hf-3fa9c21", " tried", " fail", " next", " - ", "**", "<pre>", "\u2028", "\x85"]),
        st.text(max_size=5),
    ),
    max_size=14,
).map("".join)


def in_any_case(word):
    return st.tuples(*(st.sampled_from([c.lower(), c.upper()]) for c in word)).map("".join)


def only(text):
    (line,) = lines.find(text)
    return lines.parse(line)


@given(
    st.one_of(in_any_case("lesson"), in_any_case("system lesson")),
    st.one_of(st.just(""), *map(in_any_case, lesson_rating.CATEGORIES)),
    phrases,
    st.sampled_from(DASHES),
    phrases,
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_lesson_is_read_in_any_case_and_with_any_dash(keyword, category, title, dash, content, newline):
    order = only(
        newline.join(["Hello.", f"{keyword}: {category and category + ': '}{title}{dash}{content}", "Bye."])
    )

    named, text = lesson_rating.without_category(order.text)
    assert order.system == keyword.lower().startswith("system")
    assert (named, *lesson_rating.split(text)) == (category.lower(), title, content)


@given(noise)
def test_any_text_gives_orders_or_the_right_form(text):
    found = lines.find(text)
    assert lines.may_hold_any(text) or not found
    for line in found:
        assert "\n" not in line
        try:
            told = type(lines.parse(line)).__name__
        except BadInput as problem:
            told = str(problem)
        assert told in ("NewLesson", "NewHandoff", "Update") or "The form is" in told


@given(noise, st.sampled_from(["````\n{}\n````", "~~~ text\n{}"]))
def test_nothing_in_a_fence_counts(text, fence):
    assert not lines.find(fence.format(text.replace("`", "").replace("~", "") + "\nLESSON: x - y"))


@given(noise, st.sampled_from(["> ", "    ", "\t", "`", "# ", '"']))
def test_nothing_quoted_counts(text, mark):
    assert not lines.find("\n".join(mark + line for line in f"LESSON: a - b\n{text}".split("\n")))


@given(
    phrases,
    st.lists(
        st.builds(
            Part,
            st.sampled_from([*handoff.ATTEMPTS, "checkpoint", "next", "file", "note"]),
            phrases | st.just("Next: Tried (fail): x"),
        )
    ),
)
def test_a_handoff_survives_being_written_and_read(title, rest):
    parts = [Part("title", title), *rest]
    assert handoff.from_text(handoff.render(parts)) == parts


@given(st.sampled_from([*DASHES, ": ", " "]), st.sampled_from(["fail", "Failed", "FAILURE"]), phrases)
def test_an_attempt_is_read_with_any_dash(dash, outcome, what):
    order = only(f"handoff update HF-3FA9C21: tried {outcome}{dash}{what}")
    assert order.change == Change(tried=(Step("fail", what),))


@pytest.mark.parametrize(
    "text",
    [
        "Lesson 3 was hard",
        "LESSON 3: Fractions",
        "Lessons: none",
        "The LESSON: is this",
        "Handoff complete, thanks",
        "plan mode is what I like",
        "<pre>\nLESSON: a - b\n</pre>",
        "<html lang=en>\nLESSON: a - b",
        '"""\nLESSON: a - b\n"""',
        "````\n```\nLESSON: a - b\n```\n````",
    ],
)
def test_prose_and_quotations_are_no_orders(text):
    assert lines.find(text) == []


def test_a_line_after_a_quotation_counts():
    text = "```\ncode\n```\n<code>x</code>\n```inline```\nLESSON: close every <pre> tag\n- **Lesson:** a - b"
    assert [lines.parse(line).text for line in lines.find(text)] == ["close every <pre> tag", "a - b"]


@pytest.mark.parametrize(
    "text", ["use well-known ports 3–5", "pass --force to it", "- leading", "x" * 200 + " - y"]
)
def test_a_hyphen_or_a_range_makes_no_title(text):
    assert lesson_rating.split(text) == ("", text)


@pytest.mark.parametrize(
    ("rest", "change"),
    [
        ("checkpoint - half done", Change(checkpoint="half done")),
        ("next steps: a;b", Change(next_steps=("a", "b"))),
        ("next --force it", Change(next_steps=("--force it",))),
        ("files a.py,b.py", Change(files=("a.py", "b.py"))),
        ("phase Review", Change(phase="review")),
        ("status: blocked", Change(status="blocked")),
    ],
)
def test_the_other_parts_of_an_update(rest, change):
    assert only(f"HANDOFF UPDATE hf-3fa9c21: {rest}").change == change


@pytest.mark.parametrize(
    "text",
    [
        "LESSON use pnpm",
        "HANDOFF:",
        "PLAN MODE",
        "HANDOFF UPDATE",
        "HANDOFF UPDATE hf-3fa9c21",
        "HANDOFF UPDATE hf-3fa9c21: tried maybe - x",
        "HANDOFF UPDATE hf-3fa9c21: tried fail",
        "HANDOFF UPDATE: tried fail - x",
        "HANDOFF COMPLETE the thing",
    ],
)
def test_a_malformed_line_gets_the_right_form(text):
    with pytest.raises(BadInput, match="The form is"):
        only(text)


def test_a_hand_edited_handoff_keeps_its_odd_lines():
    parts = [Part("title", "Title"), Part("note", "ask Bo first"), Part("next", "ship")]
    assert handoff.from_text("Title\n\n  ask Bo first\nNext: ship") == parts


@pytest.mark.parametrize(
    ("typed", "change"),
    [
        ("checkpoint step 3 is done", Change(checkpoint="step 3 is done")),
        ("tried fail steps 1 to 4", Change(tried=(Step("fail", "steps 1 to 4"),))),
        ("next steps: ship it", Change(next_steps=("ship it",))),
    ],
)
def test_the_word_step_belongs_to_the_field_only_after_next(typed, change):
    assert lines.parse(f"HANDOFF UPDATE hf-3fa9c21: {typed}").change == change
