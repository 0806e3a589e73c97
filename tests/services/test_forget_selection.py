"""A forget takes all that tells the thing, and nothing else."""

import pytest

from honcho_memory import Target
from honcho_memory.helpers.base.errors import BadInput
from honcho_memory.helpers.base.model import NOTE, USER
from honcho_memory.helpers.entries import mentions
from honcho_memory.helpers.intake import intake
from honcho_memory.helpers.store import entries
from honcho_memory.helpers.work.handoffs import Change


def talk(rig, chat, *texts):
    for number, text in enumerate(texts):
        rig.say(text, chat, "assistant" if number % 2 else "user")


def stored(rig, kind="message", column="text"):
    return rig.rows(f"SELECT {column} FROM entries WHERE kind = '{kind}' ORDER BY id")


def draw(rig, text, *sources):
    """Store a note as a model would draw it from the messages with these positions."""
    keys = stored(rig, column="key")
    note = intake.entry(rig.caller(), NOTE, USER, text, rig.now, sources=[keys[at] for at in sources])
    with rig.memory.store.writing() as db:
        entries.add(db, note)
    return note.key


def plan(rig, kind, value):
    return rig.memory.forgetting.plan(rig.caller(""), Target(kind, value))


@pytest.mark.parametrize(
    ("words", "said", "answer", "other"),
    [
        (
            "I have diabetes",
            "I have diabetes.",
            "Since you have diabetes, skip dessert.",
            "My uncle has diabetes.",
        ),
        (
            "I have diabetes",
            "I have diabetes.",
            "Diabetics should count carbs. Walk daily.",
            "Is diabetes rare?",
        ),
        ("that I live in Leeds", "I live in Leeds.", "Leeds is lovely.", "My sister lives in Leeds."),
        ("where I live", "I live in Leeds.", "Leeds is lovely.", "I pushed the site live."),
        ("where I live", "I'm based in Ghent.", "Ghent, noted.", "Penguins live in Antarctica."),
        ("where I work", "I work at Brightwell.", "Brightwell it is.", "I am working on a parser."),
        ("my allergy", "I'm allergic to sesame.", "No sesame, then.", "My son is allergic to cats."),
        ("what I told you about Marta", "Marta leaves in May.", "I won't mention Marta.", "I told you so."),
        ("my age", "I'm 47 years old.", "At 47, lift weights.", "My son is 9 years old."),
        ("my job", "I work as a nurse.", "As a nurse you know that.", "My sister works at a bank."),
        ("my salary", "I earn 84k.", "With 84k, save a fifth.", "What is the average salary?"),
        ("my daughter's name", "My daughter is called Ottilie.", "Ottilie is lovely.", "My name is Sam."),
        ("my car", "My car is a red Skoda.", "A Skoda is sensible.", "I don't care."),
        (
            "that I am pregnant",
            "I'm pregnant.",
            "Congratulations on being pregnant!",
            "The mare is pregnant.",
        ),
        (
            "dass ich in Kassel wohne",
            "Ich wohne in Kassel.",
            "Kassel ist grün.",
            "Mein Bruder wohnt in Kassel.",
        ),
        ("wo ich wohne", "Ich lebe in Graz.", "Da du in Graz lebst: nimm die Tram.", "Wer wohnt im Schloss?"),
        (
            "meine Allergie",
            "Ich bin allergisch gegen Nüsse.",
            "Also keine Nüsse.",
            "Meine Tochter hat eine Allergie.",
        ),
        ("ich habe Asthma", "Ich habe Asthma.", "Mit Asthma lieber langsam.", "Ich habe Hunger."),
    ],
)
def test_words_take_the_statement_and_its_answer_and_no_lookalike(rig, words, said, answer, other):
    talk(rig, "c1", said, answer)
    talk(rig, "c2", other, "Fine.")

    rig.forget("match", words)

    assert stored(rig) == [other, "Fine."]


@pytest.mark.parametrize(
    ("words", "said", "rest"),
    [
        ("NixOS", "I use NixOS. Always reply in British English.", "Always reply in British English."),
        ("NixOS", "I use NixOS, and never give me sudo commands.", "never give me sudo commands."),
        ("that I'm vegan", "I'm vegan and I live in Bath.", "I live in Bath."),
        ("NixOS", "Always indent with tabs, and I run NixOS.", "Always indent with tabs."),
        (
            "NixOS",
            "Plan my week.\n\nI use NixOS. It is on the laptop.\nBe brief.",
            "Plan my week.\nBe brief.",
        ),
        ("Debian", "Ich nutze Debian, und antworte immer auf Deutsch.", "antworte immer auf Deutsch."),
        ("NixOS", "From now on use tabs and remember that I'm on NixOS", "From now on use tabs"),
        ("NixOS", "I'm on NixOS, so never suggest apt.", "never suggest apt."),
        ("C++", "I write C++ daily. Plan C is off.", "Plan C is off."),
        (
            "10.0.1.5",
            "The NAS is at 10.0.1.5 now. The printer is at 10.0.5.1.",
            "The printer is at 10.0.5.1.",
        ),
        ("猫", "我的猫叫小花。明天开会。", "明天开会。"),
        ("my locker code", "Book a court. My locker code:\n4471", "Book a court."),
        (
            "car insurance",
            "My car insurance is due; my house insurance is paid.",
            "my house insurance is paid.",
        ),
    ],
)
def test_words_take_only_their_part_of_a_message(rig, words, said, rest):
    rig.say(said)
    rig.forget("match", words)
    assert stored(rig) == [rest]


def test_a_later_answer_in_the_chat_loses_the_sentence_with_the_value(rig):
    talk(rig, "c1", "I have a peanut allergy.", "Noted.", "A snack?", "Avoid peanuts. Try apples.")
    rig.forget("match", "my allergy")
    assert stored(rig) == ["Noted.", "A snack?", "Try apples."]


def test_taking_nothing_out_leaves_a_text_as_it_is():
    text = (
        "My sister and I row, but we rarely race; I cox.\n\n  - Dr. Lee coaches.  LESSON: no\nLESSON: A. B."
    )
    assert mentions.without(text, ()) == text


def test_a_note_whose_words_stay_is_kept_and_still_goes_with_its_message(rig):
    rig.say("My laptop runs NixOS. Tabs are my indentation.")
    draw(rig, "Runs NixOS", 0)
    kept = draw(rig, "Uses tabs for indentation", 0)

    rig.forget("match", "NixOS")

    assert kept in stored(rig, "note", "key")
    assert not rig.holds_bytes("NixOS")
    rig.forget("entry", stored(rig, column="key")[0])
    assert stored(rig, "note") == []


def test_a_note_takes_its_sentence_and_that_sentences_echoes(rig):
    talk(rig, "c1", "Plan the party. Sesame gives me hives.", "Start at six. I will leave out sesame.")
    talk(rig, "c2", "Ideas for lunch?", "Try soup. Avoid tahini, as sesame gives you hives.")

    rig.forget("entry", draw(rig, "Gets hives from sesame", 0))

    assert stored(rig) == ["Plan the party.", "Start at six.", "Ideas for lunch?", "Try soup."]
    assert not rig.holds_bytes("esame")


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("My {} insurance with Aviva renews in March.", "car", "house"),
        ("Meine Versicherung für das {} läuft bei der Allianz bis März.", "Auto", "Haus"),
    ],
)
def test_a_note_does_not_take_its_lookalikes(rig, text, one, other):
    for thing in (one, other):
        talk(rig, thing, text.format(thing), "OK: " + text.format(thing))
        rig.memory.remember(rig.caller(), text.format(thing))
    talk(rig, "later", "Remind me", text.format(other))
    key = rig.rows(f"SELECT key FROM entries WHERE kind = 'note' AND text = '{text.format(one)}'")[0]

    rig.forget("entry", key)

    assert stored(rig) == [text.format(other), "OK: " + text.format(other), "Remind me", text.format(other)]
    assert set(stored(rig, "note")) == {text.format(other)}


@pytest.mark.parametrize("how", ["entry", "chat"])
def test_a_note_stays_while_another_source_says_all_of_it(rig, how):
    rig.say("Rowing keeps me sane, on the Aire.", "c1")
    rig.say("Rowing again today.", "c2")
    rowing, river = draw(rig, "Goes rowing", 0, 1), draw(rig, "Goes rowing on the Aire", 0, 1)

    rig.forget(how, "c1" if how == "chat" else stored(rig, column="key")[0])

    assert {rowing, river} & set(stored(rig, "note", "key")) == {rowing}
    rig.forget("chat", "c2")
    assert stored(rig, "note") == []


def test_a_note_takes_its_sentence_from_every_source(rig):
    rig.say("Rowing is my sport. Book a table.", "c1")
    rig.say("Rowing again today.", "c2")
    rig.forget("entry", draw(rig, "Goes rowing", 0, 1))
    assert stored(rig) == ["Book a table."]


def test_a_lesson_takes_its_line(host):
    host.chat().say("Fix the build.\nLESSON: gotcha: Pin the wombat version. It breaks weekly.", "Done.")
    host.stored()
    host.memory.work.pending.settle()
    with host.memory.store.reading() as db:
        (key,) = db.execute("SELECT key FROM entries WHERE kind = 'lesson'").fetchone()
    chat = host.chat()

    chat.command(f"/forget entry {key}")
    chat.command("/forget confirm")

    with host.memory.store.reading() as db:
        assert [text for (text,) in db.execute("SELECT text FROM entries")] == ["Fix the build.", "Done."]


def test_a_handoff_loses_only_the_line(rig):
    work, caller = rig.memory.work, rig.caller()
    made, _ = work.begin_handoff(caller, Change(title="Move the build"))
    work.update_handoff(caller, made.id, Change(notes=("Ask Zanzibar. He knows", "Mind the cache")))

    rig.forget("match", "zanzibar")

    assert stored(rig, "handoff") == ["Move the build\nNote: Mind the cache"]


def test_a_correction_hides_only_repeats_of_the_old_value(rig):
    note = rig.memory.remember(rig.caller(), "My dentist is in Leeds").note
    talk(rig, "c1", "Where is my dentist?", "Your dentist is in Leeds.")
    talk(rig, "c2", "My dentist recommended a Leeds bakery called Crumb.", "Enjoy.")
    talk(rig, "c3", "Name a city with arcades", "Leeds has fine arcades.")
    rig.status()

    rig.memory.edits.reword(rig.caller(), note.key, "My dentist is in York")

    assert [e.text for e in plan(rig, "echoes", note.key).samples] == ["Your dentist is in Leeds."]
    assert "Crumb" in rig.recall("which bakery was recommended?")


def test_a_correction_hides_only_the_stale_sentence_of_a_message(rig):
    rig.say("The boat lies at Hythe. The spare oars are in the loft.")
    note = draw(rig, "The boat lies at Hythe", 0)

    rig.memory.edits.reword(rig.caller(), note, "The boat lies at Deal")

    recalled = rig.recall("where are the spare oars for the boat?")
    assert ("in the loft" in recalled, "Hythe" in recalled) == (True, False)
    assert plan(rig, "echoes", note).keys == ()


def test_what_is_left_out_stays(rig):
    talk(rig, "c1", "The quokka bites.", "Fine.")
    talk(rig, "c2", "The quokka sleeps.", "Fine.")
    note = draw(rig, "Was bitten by a pet", 0)
    listed = plan(rig, "match", "quokka")
    assert [item.text for item in listed.items] == [
        "The quokka bites.",
        "The quokka sleeps.",
        "Was bitten by a pet",
    ]
    with pytest.raises(BadInput, match="no item 4"):
        listed.without([4])

    assert rig.memory.forget(listed.without([2, 3])).forgotten == 1

    assert (stored(rig), stored(rig, "note", "key")) == (["Fine.", "The quokka sleeps.", "Fine."], [note])


def test_a_number_never_reaches_what_is_not_listed(rig):
    for number in range(103):
        rig.say(f"quokka {number}x", role="assistant")
    listed = plan(rig, "all", "")

    assert (len(listed.items), "3 entries" in listed.unlisted) == (100, True)
    with pytest.raises(BadInput, match="no item 101"):
        listed.without([101])


def test_the_command_line_asks_again_after_a_typo_and_leaves_items_out(rig, cli):
    talk(rig, "c1", "quokka one", "Fine.", "quokka two")
    rig.status()

    asked = cli("--data", rig.data, "forget", "--match", "quokka", typed="yse\nexcept 7\nexcept 2\n")

    assert ("\n2. " in asked.err, "no item 7" in asked.err) == (True, True)
    assert stored(rig) == ["Fine.", "quokka two"]


def test_a_typo_in_the_chat_keeps_the_list(host):
    host.chat().say("quokka one", "Fine.")
    host.chat().say("quokka two, to confirm", "Fine.")
    chat = host.chat()
    assert "message" in chat.command("/forget quokka").answer

    for typo in ("confrim", "confirm except 9", "confirm except two", "confirm exept 2", "2", "", "wombat"):
        assert "Forgot" not in chat.command(f"/forget {typo}").answer

    assert "Forgot 1 entry" in chat.command("/forget confirm except 2").answer
    assert "quokka two" in str(host.stored())
    assert "quokka one" not in str(host.stored())


def test_undoing_an_import_asks_first(rig, cli, tmp_path):
    (tmp_path / "chats.jsonl").write_text('{"chat": "c", "role": "user", "text": "Plan the kiln"}\n')
    cli("--data", rig.data, "import", tmp_path / "chats.jsonl")

    refused = cli("--data", rig.data, "import", "--undo", "1")

    assert "message: Plan the kiln" in refused.err
    assert (refused.status, stored(rig)) == (1, ["Plan the kiln"])
    cli("--data", rig.data, "import", "--undo", "1", typed="y\n")
    assert stored(rig) == []


def test_repeats_that_a_restore_has_set_aside_go_too(rig):
    note = rig.memory.remember(rig.caller(), "The gate code is 90210").note
    name = rig.memory.backups.make().name
    talk(rig, "c2", "How do I get in?", "Type 90210 at the gate. Then turn left.", "The gate code is 90210.")
    undo = rig.memory.backups.restore(name).split()[-1].rstrip(".")

    rig.forget("entry", note.key)
    rig.memory.backups.restore(undo)

    assert stored(rig) == ["How do I get in?", "Then turn left."]


def test_every_item_of_a_long_list_can_be_left_out(rig):
    for number in range(130):
        rig.say(f"Invoice {number} is overdue.", f"c{number}")
    listed = plan(rig, "match", "overdue")

    rig.memory.forget(listed.without([125]))

    assert stored(rig) == [listed.items[124].text]
