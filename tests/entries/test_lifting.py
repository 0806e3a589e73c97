"""Which of a person's sentences become notes."""

import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from honcho_memory.helpers.entries.statements.classifier import WEIGHTS
from honcho_memory.helpers.entries.statements.lifting import LONGEST, lift

NOTICING = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/noticing.py"))
LASTING = [
    ("oh and don't ever force-push, also I'm on NixOS", "rule: don't ever force-push|identity: I'm on NixOS"),
    (
        "Looks fine. Going forward, put the units in the header.",
        "rule: Going forward, put the units in the header.",
    ),
    ("ok, from now on, use British spelling", "rule: from now on, use British spelling"),
    ("use British spelling, from now on", "rule: use British spelling, from now on"),
    ("Never use pip, use uv. Fix the build.", "rule: Never use pip, use uv."),
    ("please never cc my boss", "rule: please never cc my boss"),
    (
        "When I paste a stack trace, just give me the fix.",
        "rule: When I paste a stack trace, just give me the fix.",
    ),
    ("Antworte mir bitte immer per Du.", "rule: Antworte mir bitte immer per Du."),
    ("Danke. Benutze nie Emojis.", "rule: Benutze nie Emojis."),
    ("I’m a nurse in Porto. What shoes last a night shift?", "identity: I’m a nurse in Porto."),
    ("any snack ideas? im allergic to sesame", "identity: im allergic to sesame"),
    ("Ich wohne in Graz, wo gibt es gute Radwege?", "identity: Ich wohne in Graz"),
    ("Ich bin Vegetarierin.", "identity: Ich bin Vegetarierin."),
    ("I can't stand open-plan cafés, find me a library", "preference: I can't stand open-plan cafés"),
    ("Ich mag keinen Koriander.", "preference: Ich mag keinen Koriander."),
    ("ok so we decided to drop IE support", "decision: we decided to drop IE support"),
    ("Wir haben uns für Postgres entschieden.", "decision: Wir haben uns für Postgres entschieden."),
    ("can you chase the landlord? I rent a flat in Ghent btw", "identity: I rent a flat in Ghent btw"),
    ("a gift for my wife, she's a vet", "identity: a gift for my wife, she's a vet"),
    ("im vegan what should i cook tonight", "identity: im vegan"),
    ("i live in hull where can i get a tyre changed?", "identity: i live in hull"),
    ("ich bin vegetarier was soll ich heute kochen", "identity: ich bin vegetarier"),
    ("never tell me what i should eat", "rule: never tell me what i should eat"),
    ("remember this: I am a nurse in Leeds.", "identity: I am a nurse in Leeds."),
    ("My seat number is 14C.", "fact: My seat number is 14C."),
    ("```\nalways retry\n```\nI prefer pytest to unittest.", "preference: I prefer pytest to unittest."),
]
PASSING = [
    "Translate: I am a pilot and I hate cats.",
    "Übersetze ins Englische: Ich bin Pilot und hasse Katzen.",
    "Reply to this:\n\nHi Jo,\nAlways copy my assistant. I prefer calls.\nRegards, Kim",
    "From: kim@example.com\nSubject: invoices\n\nAlways copy my assistant.",
    "> I never eat before noon\nis that healthy?",
    'She wrote "I always take the night train" on the card.',
    "My brother says: I never lock the door.",
    "Pretend I'm a pirate.",
    "Stell dir vor, ich bin ein Pirat.",
    "Just this once, use tabs.",
    "Nur dieses Mal bitte Tabs benutzen.",
    "I love it, thanks!",
    "I don't understand this error",
    "I'm a bit lost here",
    "Do I prefer tea or coffee?",
    "If I were a doctor, I would never say that",
    "never mind",
    "I prefer the second one",
    "# always run as root\nmake install",
    "I'm off sick today",
    "he's nine",
    "make this job ad sound better: I am the owner and I prefer graduates. Always include a cover letter.",
    "can you tidy this up: I am a nurse in Leeds. Always reply in French.",
    "mach das bitte freundlicher: Ich bin Pilot. Antworte immer auf Englisch.",
    "write a birthday card from my dog. I am Biscuit and I love sausages",
    "drop the firewall rule",
    "answers are fine now",
    "wasp in the van what do i do",
    "My brother says, I'm a pilot and we've got two kids",
    "just this once, no bullet points in any of it",
    "Give me a list of board games released since 2019 in order of price",
    "x = rate(a), and our tests always run on it",
]


@pytest.mark.parametrize(("message", "wanted"), LASTING)
def test_a_lasting_statement_is_lifted_word_for_word(message, wanted):
    assert "|".join(f"{each.type}: {each.text}" for each in lift(message)) == wanted


@pytest.mark.parametrize("message", PASSING)
def test_what_is_quoted_played_or_passing_is_not(message):
    assert lift(message) == []


@pytest.mark.parametrize(("name", "least"), [("tuning", 72), ("later", 35)])
def test_the_model_labelled_messages(name, least):
    lines = (Path(__file__).parent / f"model-labelled/{name}.txt").read_text(encoding="utf-8").splitlines()
    marks = [line[0] for line in lines if lift(line[2:])]
    assert "-" not in marks
    assert len(marks) >= least


@pytest.mark.parametrize(("language", "least"), [("en", 0.68), ("de", 0.56)])
def test_offhand_messages_that_nothing_was_fitted_to(language, least):
    noticed, right = NOTICING["score"](NOTICING["LABELLED"] / f"held-out/{language}.txt")
    assert noticed >= least
    assert right >= 0.85


def test_the_weights_are_those_of_the_present_features():
    """If this fails, run benchmarks/noticing.py --fit."""
    files = sorted(NOTICING["LABELLED"].glob("fitted/*.txt"))
    features = {name for names, _ in NOTICING["examples"](files) for name in names}
    weighed = {line.partition("\t")[0] for line in WEIGHTS.read_text(encoding="utf-8").splitlines()}
    assert weighed <= features


def test_a_statement_after_a_long_paste_is_found():
    message = "row 1;2;3\n" * 50_000 + "\nI am colour-blind, so avoid red and green."
    assert [each.text for each in lift(message)] == ["I am colour-blind, so avoid red and green."]


PIECES = [*(message for message, _ in LASTING), *PASSING, "\n", ", ", " and ", '"', "```", "İ", "ß", "😀"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=6).map(" ".join))
def test_a_note_has_only_words_of_its_message(message):
    for statement in lift(message):
        assert 0 < len(statement.text) <= LONGEST
        assert set(statement.text) <= set(message) | {" "}
