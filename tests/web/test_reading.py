"""What the dashboard shows."""

import html
import json
import re
from datetime import UTC, datetime
from html.parser import HTMLParser

import pytest

from honcho_memory.helpers.intake.origins import Origin
from honcho_memory.helpers.setup import assets
from honcho_memory.helpers.store import listing
from honcho_memory.helpers.web import rendering, routes
from honcho_memory.helpers.work.handoffs import Change, Step

TABS = ("overview", "memory", "search", "lessons", "handoffs", "preview", "transfer")
MARKUP = """zq"'><img src=x x-init=zq hx-get=zq>{{ 7*7 }}"""


def on(rig, day):
    rig.now = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()


def test_each_empty_state_says_what_to_do_next(ask):
    hints = {"overview": "Import your past", "memory": "/remember", "search": "import earlier chats"}
    hints |= {"lessons": "LESSON:", "handoffs": "HANDOFF:", "blocks": "Add a note"}
    for view, hint in hints.items():
        assert hint in ask(view)


def test_without_htmx_the_page_says_how_to_get_it(ask, monkeypatch):
    monkeypatch.setattr(assets, "missing", lambda plugin=None: ["htmx.org"])
    page = ask("start")
    assert "npm pack htmx.org@" in page
    assert "hx-post" not in page


@pytest.mark.parametrize("most_sorted", [4000, 0])
def test_filters_for_kind_person_project_and_date(rig, ask, monkeypatch, most_sorted):
    monkeypatch.setattr(listing, "_MOST_SORTED", most_sorted)
    on(rig, "2026-03-01T23:59")
    rig.say("heron in March")
    on(rig, "2026-04-01")
    rig.say("heron in the garden", "c2", project="garden")
    rig.say("heron of a stranger", "c3", sender="telegram:7")
    rig.pause(5)
    rig.memory.remember(rig.caller(), "heron noted")

    for words in ("heron", "Herons", ""):

        def found(words=words, **filters):
            return ask.texts(words=words, **filters)

        assert found() == ["heron noted", "heron in the garden", "heron in March"]
        assert found(kind="note") == ["heron noted"]
        assert found(project="garden") == ["heron in the garden"]
        assert found(person="telegram:7") == ["heron of a stranger"]
        assert len(found(person="*")) == 4
        assert found(to="2026-03-01") == ["heron in March"]
        assert "heron in March" not in found(**{"from": "2026-03-02"})


def test_an_isolated_project_is_shown_only_where_it_is_picked(rig, ask):
    rig.configure("vault", isolated=True)
    inside = rig.caller("c2", project="vault")
    rig.say("heron outside")
    rig.say("heron inside", "c2", project="vault")
    key = rig.memory.remember(inside, "heron note inside").note.key
    rig.memory.edits.pin(inside, key, True)
    rig.memory.work.add_lesson(inside, "heron lesson inside")
    rig.memory.work.begin_handoff(inside, Change("heron work inside"))

    for view in (*TABS, "results", "blocks", "chat"):
        assert "inside" not in ask(view, words="heron", message="heron", chat="c2", person="*"), view
    assert ask.texts(words=key) == []
    assert "no longer in memory" in ask.refused("entry", key=key)
    assert len(ask.texts(words="heron", project="vault")) == 4
    assert "outside" not in ask("blocks", message="heron", project="vault")


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("postgre", "PostgreSQL is up"),
        ("GitHub", "it is on github"),
        ("proj-12", "see PROJ-12 first"),
        ("cafe", "Das Café öffnet"),
        ("数据库", "我们的数据库很大"),
        ('"port" AND (5432*', "port 5432 and so on"),
    ],
)
def test_search_reads_words_as_people_type_them(rig, ask, words, text):
    rig.say(text)
    rig.say("something else")
    assert ask.texts(words=words) == [text]


def test_search_explains_why_it_found_nothing(rig, ask):
    rig.say("the heron")
    assert "too common" in ask("results", words="the ?")
    assert "Nothing matches" in ask("results", words="egret")


def test_an_id_finds_its_entry_and_a_long_one_shows_the_match(rig, ask):
    text = "filler words here. " * 900 + "The heron landed. " + "more filler. " * 900
    rig.say(text)
    [shown] = ask.texts(words="heron")
    assert "The heron landed." in shown
    assert len(shown) < 520
    key = ask.key_of("heron")
    assert ask.texts(words=key)[0].startswith("filler words")
    assert ask.texts("entry-whole", key=key) == [text]


@pytest.mark.parametrize(("words", "most_sorted"), [("", 4000), ("heron", 4000), ("heron", 10)])
def test_pages_hold_everything_once(rig, ask, monkeypatch, words, most_sorted):
    monkeypatch.setattr(listing, "_MOST_SORTED", most_sorted)
    for number in range(60):
        rig.now -= number % 2  # Two at each time, so that a page ends between equals.
        rig.say(f"heron {number} " + "and the heron flew on. " * (200 if number % 5 == 0 else 0))
    pages = list(ask.every_page("results", words=words))
    assert [len(page) for page in pages] == [25, 25, 10]
    assert [int(text.split()[1]) for page in pages for text in page] == list(reversed(range(60)))


def test_chats_notes_and_work_are_paged(rig, ask):
    rig.configure(lessons_per_level=50)
    for number in range(30):
        rig.say(f"line {number}")
        note = rig.memory.remember(rig.caller(), f"note {number}").note
        rig.memory.work.add_lesson(rig.caller(), f"lesson {number}")
        rig.memory.work.begin_handoff(rig.caller(project=f"p{number % 2}"), Change(f"work {number}"))
        if number == 0:
            ask("entry-pin", key=note.key, pin="yes")

    def everything(view, **fields):
        return [text for page in ask.every_page(view, **fields) for text in page]

    assert everything("chat", chat="c1") == [f"line {number}" for number in range(30)]
    assert everything("memory") == [f"note {number}" for number in (0, *range(29, 0, -1))]
    assert [len(page) for page in ask.every_page("lessons")] == [25, 5]
    [shown] = ask.values(ask("handoffs"), "shown")
    assert [len(shown.split()), len(ask.values(ask("handoffs", shown=shown), "key"))] == [25, 5]


def test_honchos_profile_comes_as_a_fragment_and_is_searched(rig, ask, honcho):
    rig.connect(honcho)
    rig.say("hello")
    rig.memory.remember(rig.caller(), "My own note")
    rig.sync()
    honcho.set_card(["Name: Ada"])
    honcho.conclude("Ada keeps herons")
    asked = len(honcho.requests)
    for tab in TABS:
        ask(tab)
    assert len(honcho.requests) == asked

    assert "Name: Ada" in ask("profile")
    assert ask.texts("memory") == ["My own note", "Ada keeps herons"]
    assert ask.texts(words="ada") == ["Name: Ada", "Ada keeps herons"]
    assert ask.texts(kind="conclusion") == ["Ada keeps herons"]
    honcho.stop()
    rig.pause(600)
    assert re.search("hm-warning.*This is from.*Name: Ada", ask("profile"), re.S)


def test_the_chart_counts_each_day_and_falls_back_on_the_last_busy_month(rig, ask, honcho):
    rig.connect(honcho, price_per_million_tokens=1000)
    for day, count in (("2026-03-01", 2), ("2026-03-03", 1)):
        on(rig, day)
        for _ in range(count):
            rig.say("one two three four five six seven eight nine ten")
        rig.sync()
    on(rig, "2026-09-01")
    page = ask("overview")
    for label in ("03-01: 2 messages", "03-02: 0 messages", "03-03: 1 message", "03-01: $0.02"):
        assert f"<title>2026-{label}</title>" in page


def test_the_preview_is_what_a_new_chat_gets(rig, ask):
    rig.memory.remember(rig.caller(), "The staging port must stay secret")
    rig.say("Set up staging")
    rig.say("Staging listens on port 6543", role="assistant")
    page = ask("blocks", message="Which port does staging use?")
    recall, briefing = map(html.unescape, re.findall("<pre[^>]*>(.*?)</pre>", page, re.S))
    assert briefing == rig.briefing()
    assert "6543" in recall
    assert "secret" not in recall
    assert f"{rig.memory.reader.load(rig.caller('new')).block.tokens} of 1,200 tokens" in page
    assert "shares “port”" in page
    assert "among the latest notes" in page

    rig.configure(mode="explicit")
    assert "6543" not in ask("blocks", message="Which port does staging use?")
    rig.configure(enabled=False)
    assert "<pre" not in ask("blocks", message="staging")


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.found += [(tag, name, value or "") for name, value in attributes]


def test_stored_text_is_only_ever_text_or_a_value(rig, ask, honcho):
    rig.connect(honcho)
    whose = {"person": f"email:{MARKUP}", "project": MARKUP}
    caller = rig.memory.caller(Origin(MARKUP, MARKUP, sender=whose["person"]))
    rig.memory.record(caller, "user", MARKUP)
    keys = {
        "entry": rig.memory.remember(caller, MARKUP).note.key,
        "lesson": rig.memory.work.add_lesson(caller, f"{MARKUP} - {MARKUP}").lesson.entry.key,
        "handoff": rig.memory.work.begin_handoff(
            caller, Change(MARKUP, "", "", (Step("fail", MARKUP),), MARKUP, *[(MARKUP,)] * 3)
        )[0].id,
    }
    rig.sync()
    honcho.set_card([MARKUP], caller.peer)
    honcho.conclude(f"{MARKUP} concluded", caller.peer)
    fields = whose | {"chat": MARKUP, "words": MARKUP, "message": MARKUP, "what": "chat"}
    pages = [ask(view, **fields) for view in ("profile", *TABS, "chat", "blocks-honcho", "forget-ask")]
    pages += [ask(kind + form, key=key, **whose) for kind, key in keys.items() for form in ("", "-edit")]

    for page in pages:
        assert "zq" in page
        assert "zq&#34;&#39;&gt;49" not in page
        for tag, name, value in Tags(page).found:
            assert tag != "img"
            assert not name.startswith(("x-", "@", ":", "on"))
            assert "zq" not in value or (tag, name) in (("input", "value"), ("option", "value"))


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ({"from": "yesterday"}, "A date looks like"),
        ({"to": "9999-12-31"}, "A date looks like"),
        ({"from": "2026-02-02", "to": "2026-01-01"}, "lies after"),
        ({"kind": "poem"}, "no kind"),
        ({"project": "../.."}, "not the name of a project"),
        ({"after": json.dumps([0, 10**30, 0])}, "no page"),
        ({"after": "{"}, "no page"),
        ({"words": "a" * 501}, "at most 500"),
    ],
)
def test_a_bad_filter_is_explained(ask, fields, why):
    assert why in ask.refused("results", **fields)


@pytest.mark.parametrize("junk", ["", "\0", "-1", "٣" * 400])
def test_no_view_fails_on_junk(ask, junk):
    names = ("key", "what", "chat", "text", "shown", "quote", "kind", "words", "type", "category", "person")
    for view in routes.DASHBOARD.keys() - {"pull"}:
        assert ask.post(view, **dict.fromkeys(names, junk)).status_code in (200, 400), view


def test_a_time_beyond_the_calendar_is_undated():
    assert rendering.when(1e18) == rendering.when(0) == "undated"
