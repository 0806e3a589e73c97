"""A wrong clock or a mistyped period expires nothing."""

DAY = 86_400


def test_a_jump_of_years_expires_nothing_and_delays_nothing_afterwards(rig, honcho):
    rig.connect(honcho, retention_days=30)
    rig.say("before")
    rig.pause(3_000 * DAY)
    honcho.fail_uploads("lose-reply")
    rig.say("during")
    rig.memory.upkeep.run_now()
    rig.sync(0)
    rig.pause(-3_000 * DAY)

    rig.memory.upkeep.run_now()

    assert rig.texts() == ["before", "during"]
    assert sum("Check this machine's date" in text for text in rig.notices) == 1
    assert rig.sync().waiting == 0
    assert honcho.texts("chat-c1") == ["before", "during"]
    assert rig.memory.backups.age() < DAY


def test_a_large_expiry_waits_for_the_user_and_leaves_the_notes(rig, cli):
    rig.pause(-100 * DAY)
    rig.say("I am allergic to bees.")
    for day in range(99):
        rig.pause(DAY)
        rig.say(f"day {day}")
    rig.memory.upkeep.run_now()
    rig.configure(retention_days=3)

    assert "forget --expired" in rig.status().warnings[0]
    assert rig.status().messages == 100
    assert cli("--data", rig.data, "forget", "--expired", "--yes").status == 0

    assert rig.status().messages <= 4
    assert "I am allergic to bees." in rig.texts()


def test_a_busy_day_expires_unasked(rig):
    rig.configure(retention_days=30)
    for number in range(200):
        rig.say(f"message {number}")
    rig.pause(35 * DAY)
    assert (rig.status().messages, rig.notices) == (0, [])
