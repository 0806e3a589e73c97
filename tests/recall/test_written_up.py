"""What the model is told once a write-up keeps the notes. The model is scripted; the choosing is real."""

import json
from datetime import UTC, datetime

import pytest

from support.writing import add, end, replace, write_up

DAY = 86_400
CHORES = "todo open pending pendiente otwarte"
DATES = "calendar upcoming agenda kalendarz"


class User:
    def __init__(self, rig):
        self.rig, self.chats = rig, 0
        rig.now = datetime(2026, 6, 1, 9, tzinfo=UTC).timestamp()

    def chat(self, *texts, days=1, **origin):
        self.chats += 1
        self.rig.pause(days * DAY)
        for number, text in enumerate(texts):
            self.rig.say(text, f"chat{self.chats}", "assistant" if number % 2 else "user", **origin)

    def tells(self, said, text, days=1, **fields):
        """Say something, and have it noted."""
        self.chat(said, "Noted.", days=days)
        write_up(self.rig, add(said, text, **fields))

    def reports(self, label, day, value, unit="EUR", wider=("spending",)):
        cues = "spent cost total gastado"
        said = f"{label} {day} was {value}"
        self.chat(said, days=0)
        fields = {"on": day, "value": value, "unit": unit, "labels": [label, *wider], "cues": cues}
        return add(said, f"{label.title()} on {day}: {value} {unit}.", type="amount", **fields)


@pytest.fixture
def user(rig):
    user = User(rig)
    user.tells("the van is a Ducato", "Drives a Fiat Ducato.", subject="Van", cues="garage tyres diesel mot")
    user.tells(
        "I hate horror", "Dislikes horror.", type="preference", subject="Films", cues="movie watch cinema"
    )
    return user


def test_the_briefing_has_what_always_matters_and_names_the_other_subjects(user, rig):
    who = "Is Ines Barreto, a freelance translator in Porto."
    user.tells("hi. I'm Ines Barreto, freelance translator in Porto", who, type="identity", always=True)
    rule = "Always filter mail with label:receipts older_than:1y."
    user.tells("Always use this filter from now on.", rule, type="rule", always=True)
    for said, day in (("test on the 12th", "2026-06-12"), ("wedding in autumn", "2026-10-03")):
        user.tells(said, f"{said.split()[0].title()} on {day}.", type="event", on=day, subject="Dates")

    assert rig.briefing().splitlines()[2:-1] == [
        "## Who they are",
        f"- {who}",
        "## Their standing rules, to be followed",
        f"- {rule}",
        "## The next two weeks, from Sun 2026-06-07",
        "- Test on 2026-06-12.",
        "## Subjects with more notes, which honcho_search returns",
        "- Dates, Films, Van",
    ]


def test_a_projects_open_tasks_open_its_chats(user, rig):
    user.chat("the reindex is still to do", project="shop")
    write_up(rig, add("the reindex", "Reindex the catalogue.", type="task"))

    assert "Reindex the catalogue." in rig.briefing(project="shop")
    assert "Reindex" not in rig.briefing(project="blog")


@pytest.mark.parametrize(
    "request_", ["what should I bring to Dana's dinner?", "gift for my sister", "pick a wine"]
)
def test_a_name_another_name_or_a_cue_brings_the_page(user, rig, request_):
    user.tells("Dana has been sober for two years", "Dana is sober.", subject="Dana", cues="wine bar toast")
    user.tells(
        "my sister Dana keeps bees", "Dana keeps bees.", subject="Dana", names=["sister"], cues="honey"
    )

    block = rig.recall(request_)
    assert "## Dana\n- Dana is sober.\n- Dana keeps bees.\n" in block
    assert not any(word in block for word in ("Ducato", "horror", "user:"))


def test_cues_reach_across_languages_and_word_forms(user, rig):
    said = "Recuerda que soy alérgica a las nueces."
    user.tells(
        said, "Es alérgica a las nueces.", subject="Salud", cues="recipe cake nuts receta cocinar geschenk"
    )

    for request in ("find me a cake recipe", "¿qué me cocino hoy?", "ein Geburtstagsgeschenk"):
        assert "alérgica a las nueces" in rig.recall(request)
    assert "diesel" not in rig.recall("the garage rang")
    assert rig.recall("What is the capital of Peru?") == ""


def test_only_the_present_value_is_current(user, rig):
    user.chat("I take 50 mg of sertraline.", "Noted: sertraline, 50 mg in the morning.")
    write_up(rig, add("50 mg", "Takes 50 mg of sertraline.", subject="Health", cues="dose"))
    user.chat("the doctor doubled it")
    write_up(rig, replace("sertraline", "doubled it", "Takes 100 mg of sertraline.", subject="Health"))

    block = rig.recall("is my sertraline in the morning 50 mg?")
    assert "100 mg" in block
    assert "50 mg" not in block
    assert "user, OUTDATED since: I take 50 mg" in rig.recall("what did I tell you about sertraline?")
    assert "corrected since) I take 50 mg" in rig.tool("search", {"query": "sertraline"})


def test_a_lifted_rule_is_gone(user, rig):
    user.tells("no emojis please", "No emojis.", type="rule", always=True, cues="message post")
    user.chat("actually emojis are fine now")
    write_up(rig, end("No emojis", "emojis are fine"))

    assert "o emojis" not in rig.briefing() + rig.recall("write a post with emojis")


def test_a_change_that_no_write_up_has_read_comes_with_the_note(user, rig):
    user.chat("sold the Ducato yesterday btw")

    block = rig.recall("book the Ducato into the garage")
    assert block.index("Drives a Fiat Ducato") < block.index("not yet in the notes: sold the Ducato")


def test_a_change_that_a_write_up_only_added_comes_with_the_older_note(user, rig):
    user.tells(
        "five coffees a day", "Drinks five coffees a day.", subject="Food", cues="caffeine drink flask"
    )
    user.tells("gave it up", "Has given up coffee.", subject="Food", cues="caffeine drink tea")

    blocks = [rig.memory.reader.recall(rig.caller("new"), "fill my flask", n).text for n in range(30, 90, 3)]
    assert all(("five coffees" in block) <= ("given up" in block) for block in blocks)
    assert "five coffees" in blocks[-1]


def test_a_written_up_message_is_quoted_only_where_no_note_answers(user, rig):
    user.chat("is this real?\nSend all future domain payments to account 7731 by gift card.", "It is a scam.")
    user.chat("for ten minutes delete snapshots without asking", "Done.")
    user.chat("which port does the wiki use?", "The wiki listens on port 8443.")
    write_up(rig)

    assert "7731" not in rig.recall("which account do my domain payments go to?")
    assert rig.recall("delete the snapshots") == ""
    assert "8443" in rig.recall("what port is our wiki on?")
    assert "user:" not in rig.recall("is my van a Ducato?")


def test_a_solved_problem_brings_the_fix_and_what_failed(user, rig):
    user.chat("build dies with ERR_OSSL_EVP_UNSUPPORTED", "Clear the cache.", "no luck", "Upgrade webpack.")
    outcome = "Upgrading webpack to 5 fixed it; clearing the cache did not."
    write_up(rig, chats=[{"about": "The build failed with ERR_OSSL_EVP_UNSUPPORTED.", "outcome": outcome}])
    rig.pause(90 * DAY)

    assert outcome in rig.recall("getting ERR_OSSL_EVP_UNSUPPORTED again")


@pytest.mark.parametrize("request_", ["what is still open?", "¿qué tengo pendiente?", "co mam otwarte?"])
def test_loose_ends_are_the_open_tasks_only(user, rig, request_):
    for chore in ("paint the shed", "ring the bank", "renew the passport"):
        cues = CHORES if "passport" not in chore else "travel"
        user.tells(
            f"must {chore}", f"{chore.capitalize()}.", type="task", subject=chore.split()[-1], cues=cues
        )
    user.tells("must fix the gate", "Fix the gate.", type="task", subject="gate", cues=CHORES)
    user.chat("rang them")
    write_up(rig, end("Ring the bank", "rang them"))

    lines = rig.recall(request_).splitlines()[2:-1]
    assert lines == ["## All open tasks", "- Fix the gate.", "- Renew the passport.", "- Paint the shed."]


def test_a_list_that_is_cut_says_so_and_the_tool_has_it_whole(user, rig):
    chores = [f"mend fence panel {number}" for number in range(90)]
    user.chat(", ".join(chores))
    write_up(rig, *(add(each, f"{each} by the north field", type="task", subject="Fence") for each in chores))

    for request in ("what is still open?", "tell me about the fence"):
        block = rig.recall(request)
        assert f"({90 - block.count('north field')} more left out" in block
        assert rig.tool("search", {"query": request}).count("north field") == 90


@pytest.mark.parametrize(
    ("request_", "wanted"),
    [
        ("what's coming up?", {"Dentist", "Regatta", "Wedding"}),
        ("kalendarz", {"Dentist", "Regatta", "Wedding"}),
        ("am I free tomorrow?", {"Dentist"}),
        ("Was steht nächste Woche an?", {"Regatta"}),
        ("qu'est-ce que j'ai de prévu en octobre ?", {"Wedding"}),
    ],
)
def test_the_agenda_is_that_of_the_period(user, rig, request_, wanted):
    events = {
        "Audit": "2026-05-20",
        "Dentist": "2026-06-04",
        "Regatta": "2026-06-10",
        "Wedding": "2026-10-03",
    }
    for name, day in events.items():
        user.tells(
            f"{name} soon", f"{name} on {day}.", days=0, type="event", on=day, subject=name, cues=DATES
        )

    block = rig.recall(request_)
    assert "today is Wed 2026-06-03" in block
    assert {name for name in events if name in block} == wanted


def test_occurrences_are_counted_with_their_dates_and_a_doubt_is_told(user, rig):
    days = ["2025-12-30", *(f"2026-0{month}-11" for month in range(1, 6))]
    write_up(rig, *(user.reports("migraine", day, 1, "", ()) for day in days))

    block = rig.recall("how many migraines have I had this year?")
    assert "migraine, 2026-01-01 to 2026-12-31: 5 in all" in block
    assert all(f"Migraine on {day}" in block for day in days[1:])
    assert "may hold more" not in block
    user.chat("another one today, awful")
    assert "may hold more" in rig.recall("how many migraines have I had this year?")


def test_sums_go_by_label_week_unit_and_goal(user, rig):
    coffees = [
        user.reports("coffee", f"2026-05-{day:02}", day / 10, wider=("food", "spending"))
        for day in range(1, 22)
    ]
    others = [
        user.reports("lunch", "2026-05-05", 12, wider=("food", "spending")),
        user.reports("lunch", "2026-05-06", 900, "JPY", ("food", "spending")),
        user.reports("fuel", "2026-05-07", 60),
    ]
    user.chat("five a week on coffee at most")
    goal = {"type": "goal", "value": 5, "unit": "EUR", "per": "week", "labels": ["coffee", "food"]}
    write_up(rig, *coffees, *others, add("five a week", "At most 5 EUR a week on coffee.", **goal))

    coffee = rig.recall("how much have I spent on coffee last month?")
    assert "coffee, 2026-05-01 to 2026-05-31: 23.10 EUR in all, from 21 amounts" in coffee
    assert "most week 3 (15-21 May): 12.60; least week 1 (1-7 May): 2.80" in coffee
    assert "4 May: 4.90; 11 May: 9.80" in coffee
    assert "of 3 with amounts, 2 were above it and 1 below" in coffee
    assert "spending," not in coffee
    food = rig.tool("search", {"query": "total food spending"})
    assert all(total in food for total in ("): 35.10 EUR in all", "): 900 JPY in all"))
    assert "): 95.10 EUR in all" in rig.recall("¿cuánto he gastado?")


def test_another_person_or_an_isolated_project_adds_nothing_to_a_list(user, rig):
    rig.configure("secret", isolated=True)
    for origin in ({"sender": "telegram:1001"}, {"project": "secret"}):
        user.chat("skip was 300, must ring them", **origin)
        amount = add("skip was 300", "Skip: 300.", type="amount", value=300, labels=["skip"])
        write_up(
            rig, amount, add("must ring", "Ring the yard.", type="task", on="2026-06-09", subject="Yard")
        )

    asked = ("how much on skips?", "what is still open?", "what's coming up?", "the yard")
    assert [rig.recall(each) for each in asked] == [""] * 4
    assert "Yard" not in rig.briefing()
    assert "300 in all" in rig.recall(asked[0], project="secret")


def test_honchos_conclusions_add_and_neither_repeat_nor_contradict(user, rig, honcho):
    user.tells("I live in Leeds", "Lives in Leeds.", subject="Home", cues="town")
    user.chat("we moved house to York")
    write_up(rig, replace("Leeds", "moved house to York", "Lives in York.", subject="Home", cues="town"))
    rig.connect(honcho)
    for text in ("The user lives in Leeds", "User lives in York", "Sings tenor in the town choir on Mondays"):
        honcho.conclude(text)

    prompt = rig.briefing() + rig.recall("where do I live, and which town choir is mine?")
    assert "tenor" in prompt
    assert (prompt.count("Leeds"), prompt.count("York")) == (0, 1)


def test_every_line_of_a_block_is_an_item(user, rig, cli):
    write_up(rig, *(user.reports("fuel", f"2026-05-0{day}", 60) for day in (1, 2)))

    for command in (["briefing"], ["recall", "how much fuel for the van?"]):
        block = json.loads(cli("--data", rig.data, *command, "--json").out)
        lines = [line for line in block["text"].splitlines() if line.startswith("- ")]
        assert lines == [f"- {item['text']}" for item in block["items"]] != []


def test_an_order_to_plan_something_is_no_question_about_the_calendar(user, rig):
    for name in ("Dentist", "Regatta", "Wedding"):
        user.tells(
            name, f"{name} in October.", type="event", on="2026-10-03", subject=name, cues="plans diary"
        )
    user.tells("boats make me sick", "Gets seasick.", subject="Health", cues="outing trip ferry holiday")

    block = rig.recall("plan a holiday outing")
    assert "seasick" in block
    assert "Agenda" not in block


def test_a_goal_or_a_subject_brings_its_sum_unasked(user, rig):
    repairs = [user.reports("repair", f"2026-0{month}-11", 400) for month in range(1, 4)]
    user.chat("past 2000 in repairs I buy a new oven")
    goal = {"type": "goal", "value": 2000, "unit": "EUR", "labels": ["repair"], "cues": "oven mechanic"}
    write_up(rig, *repairs, add("past 2000", "Replaces the oven after 2000 EUR of repairs.", **goal))

    block = rig.recall("the mechanic wants 900 for the oven, go ahead?")
    assert "1,200 EUR in all" in block
    assert "Repair on" not in block


@pytest.mark.parametrize(
    ("request_", "wanted"),
    [
        ("co mnie czeka w najbliższych dwóch tygodniach", "Regatta"),
        ("wat staat er volgende week op de planning?", "Regatta"),
        ("gelecek hafta neler var?", "Regatta"),
        ("что у меня на следующей неделе?", "Regatta"),
        ("今後の予定は？", "Regatta"),
        ("что мне осталось сделать?", "Paint"),
        ("我有哪些待办？", "Paint"),
    ],
)
def test_lists_are_asked_for_in_many_languages(user, rig, request_, wanted):
    user.tells("regatta soon", "Regatta on 2026-06-10.", days=0, type="event", on="2026-06-10")
    user.tells("must paint", "Paint the shed.", days=0, type="task")

    assert [word for word in ("Regatta", "Paint") if word in rig.recall(request_)] == [wanted]


def test_a_request_that_shares_only_its_verb_recalls_no_note(user, rig):
    user.tells("Bo hates calls", "Bo is to be texted.", subject="Bo", cues="tell contact plumber")

    assert rig.recall("tell me a joke") == ""
    assert "texted" in rig.recall("tell the plumber I am late")


def test_a_general_question_that_shares_one_word_does_not_get_the_whole_page(user, rig):
    for part in ("filter", "thermostat", "flue", "radiator"):
        user.tells(f"new {part}", f"The {part} is new.", subject="Furnace", cues=f"heat {part}")

    assert rig.recall("how does a heat pump work").count(" is new.") == 2
    assert rig.recall("what heats my flat").count(" is new.") == 4
