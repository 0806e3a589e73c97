from honcho_memory.helpers.base.model import DAY
from honcho_memory.helpers.services import digest
from honcho_memory.helpers.work.handoffs import Change


def test_it_tells_of_the_week_once_and_is_silent_after_a_quiet_one(rig):
    weekly, work, caller = rig.memory.digest, rig.memory.work, rig.caller()
    weekly.tell_weekly(caller)
    work.begin_handoff(caller, Change("Move the wiki"))
    rig.memory.remember(caller, "The day rate is 640 euro")
    work.add_lesson(caller, "Paths - quote them")
    rig.now += (caller.settings.handoff_stale_days + 1) * DAY
    rig.memory.remember(caller, "The day rate is 720 euro", replaces="640")
    rig.memory.remember(caller, "I like tea")
    work.pending.settle(
        work.pending.add_answer(caller, "By [S001] I put the names in quotes.", "", ["S001"], "t")
    )
    weekly.count(digest.TOKENS, 900)
    weekly.count(digest.LATE)
    weekly.save()

    for _ in range(2):
        weekly.tell_weekly(caller)

    assert rig.notices == [
        "Memory this week. Learned 1 note. Replaced 1 note. 1 lesson helped. 1 handoff went stale. "
        "Briefings and recall took 900 tokens. 1 recall came too late to be used. "
        "/honcho-status digest says more."
    ]
    assert weekly.lines(caller)[1].examples == ("The day rate is 640 euro → The day rate is 720 euro",)
    rig.now += 8 * DAY
    weekly.tell_weekly(caller)
    assert (len(rig.notices), weekly.lines(caller)) == (1, [])


def test_the_line_can_be_switched_off_and_the_command_still_tells(rig, cli):
    rig.configure(weekly_digest=False)
    rig.memory.remember(rig.caller(), "I like tea")
    assert cli("--data", rig.data, "status", "--digest").out == "Learned 1 note.\n  I like tea\n"
    for _ in range(2):
        rig.memory.remember(rig.caller(), "I like tea")
        rig.memory.digest.tell_weekly(rig.caller())
        rig.now += 8 * DAY
    assert rig.notices == []


def test_the_command_line_shows_the_hosts_date(rig, cli):
    (rig.usr / ".env").write_text("DEFAULT_USER_TIMEZONE=Asia/Tokyo\n")
    rig.now = 1_772_490_600  # 2026-03-02T22:30Z
    rig.say("The kiln is hot")
    assert "2026-03-03" in cli("--data", rig.data, "search", "kiln").out


def test_the_agents_own_record_stands_apart_and_only_before_the_owner(rig, any_honcho):
    rig.connect(any_honcho, observe_agent=True)
    rig.say("hello there")
    rig.say("Hello.", role="assistant")
    rig.sync()
    any_honcho.conclude("The agent tends to overexplain", peer=rig.caller().agent_peer)
    rig.memory.profiles.fetch(rig.caller())

    assert "overexplain" in rig.briefing().partition("about you, the agent")[2]
    assert "overexplain" not in rig.briefing(sender="telegram:1001")
    rig.configure(observe_agent=False)
    assert "overexplain" not in rig.briefing()


def test_counts_that_a_locked_store_did_not_take_are_kept(rig):
    weekly = rig.memory.digest
    weekly.count(digest.TOKENS, 900)
    with rig.memory.store.writing():
        weekly.save(is_last=True)
    weekly.save(is_last=True)
    assert [line.text for line in weekly.lines(rig.caller())] == ["Briefings and recall took 900 tokens."]
