from datetime import date, timedelta

import pytest

from honcho_memory.helpers.recall.dates import periods

WEDNESDAY = date(2026, 6, 17)


def days(text):
    return [(str(each.first), str(each.last + timedelta(1))) for each in periods(text, WEDNESDAY)[0]]


@pytest.mark.parametrize(
    ("text", "first", "after"),
    [
        ("yesterday", "2026-06-16", "2026-06-17"),
        ("the day before yesterday", "2026-06-15", "2026-06-16"),
        ("last March", "2026-03-01", "2026-04-01"),
        ("last June", "2025-06-01", "2025-07-01"),
        ("in December", "2025-12-01", "2026-01-01"),
        ("last week", "2026-06-08", "2026-06-15"),
        ("last month", "2026-05-01", "2026-06-01"),
        ("last Wednesday", "2026-06-10", "2026-06-11"),
        ("3 days ago", "2026-06-14", "2026-06-15"),
        ("two weeks ago", "2026-05-31", "2026-06-07"),
        ("the past 3 days", "2026-06-14", "2026-06-18"),
        ("on 2026-03-02.", "2026-03-02", "2026-03-03"),
        ("March 2nd, 2025", "2025-03-02", "2025-03-03"),
        ("2 Mar 2025", "2025-03-02", "2025-03-03"),
        ("on February 29", "2024-02-29", "2024-03-01"),
        ("May 2024", "2024-05-01", "2024-06-01"),
        ("in 2024", "2024-01-01", "2025-01-01"),
        ("since March", "2026-03-01", "2026-06-18"),
        ("since the start of March", "2026-03-01", "2026-06-18"),
        ("seit Anfang Mai", "2026-05-01", "2026-06-18"),
        ("the next couple of weeks", "2026-06-17", "2026-07-03"),
        ("thursday next week", "2026-06-25", "2026-06-26"),
        ("find a day next week", "2026-06-22", "2026-06-29"),
        ("how often a week last month", "2026-05-01", "2026-06-01"),
        ("in March last year", "2025-03-01", "2025-04-01"),
        ("on 3 December last year", "2025-12-03", "2025-12-04"),
        ("from March to May", "2026-03-01", "2026-06-01"),
        ("von November bis Januar", "2025-11-01", "2026-02-01"),
        ("from tomorrow until Sunday", "2026-06-18", "2026-06-22"),
        ("between Monday and Friday", "2026-06-15", "2026-06-20"),
        ("between 28 May and 3 June", "2026-05-28", "2026-06-04"),
        ("May 2 to 3 June", "2026-05-02", "2026-06-04"),
        ("from 1 to 15 June", "2026-06-01", "2026-06-16"),
        ("between the 1st and the 15th of June", "2026-06-01", "2026-06-16"),
        ("June 1-15", "2026-06-01", "2026-06-16"),
        ("vom 1. bis 15. Juni 2025", "2025-06-01", "2025-06-16"),
        ("del 1 al 15 de junio", "2026-06-01", "2026-06-16"),
        ("this weekend", "2026-06-20", "2026-06-22"),
        ("vor drei Tagen", "2026-06-14", "2026-06-15"),
        ("am 3. März 2025", "2025-03-03", "2025-03-04"),
        ("la semana que viene", "2026-06-22", "2026-06-29"),
        ("el 9 de julio de 2026", "2026-07-09", "2026-07-10"),
        ("le mois dernier", "2026-05-01", "2026-06-01"),
        ("amanhã", "2026-06-18", "2026-06-19"),
        ("quest'anno", "2026-01-01", "2027-01-01"),
        ("due settimane fa", "2026-05-31", "2026-06-07"),
    ],
)
def test_periods(text, first, after):
    assert days(text)[0] == (first, after)


@pytest.mark.parametrize("text", ["due by Friday", "until the 19th of June", "bis Freitag"])
def test_a_last_day_takes_in_the_days_before_it(text):
    assert days(text)[-1] == ("2026-06-17", "2026-06-20")


@pytest.mark.parametrize("text", ["Guten Morgen, was steht heute an?", "hoy por la mañana"])
def test_the_morning_is_not_tomorrow(text):
    assert days(text) == [("2026-06-17", "2026-06-18")]


@pytest.mark.parametrize(
    "text", ["this may work", "march on", "use 2048 bits", "2026-13-45", "logs/2026-03-02.txt", "PAY-2024"]
)
def test_not_dates(text):
    assert days(text) == []


def test_a_date_picks_among_hits(memory):
    march = memory.say("The outage came from DNS", "2026-03-10T09:00")
    memory.keep([memory.entry(f"The outage came from disk{n}") for n in range(100)])
    assert memory.search("what caused the outage last March?")[0] == march


@pytest.mark.parametrize(
    "question", ["what did we do yesterday?", "Summarise yesterday", "what did we decide yesterday?"]
)
def test_a_date_alone_recalls_that_day(memory, question):
    memory.say("Paint the shed", "2026-06-15T09:00")
    first = memory.say("Upgrade the cluster", "2026-06-16T09:00")
    second = memory.say("Renew the domain", "2026-06-16T23:00")
    assert memory.recalled(question) == [first, second]


def test_a_date_in_passing_recalls_nothing(memory):
    memory.say("Upgrade the cluster", "2026-06-16T09:00")
    assert memory.recalled("Who won the football match yesterday?") == []


def test_a_date_is_also_found_where_it_is_written(memory):
    entry = memory.say("The audit is set for 2026-09-01")
    assert memory.search("2026-09-01") == memory.recalled("anything planned for 2026-09-01?") == [entry]
