from honcho_memory.helpers.work.handoffs import Change, Step


def held(server):
    return sorted(found if isinstance(found, str) else found["content"] for found in server.conclusions())


def test_honcho_holds_the_present_words_of_what_is_live(rig, typed, work, shop, any_honcho):
    rig.connect(any_honcho)
    typed("LESSON: Packages - use yarn\nHANDOFF: Move the build")
    rig.sync_in_real_time()
    assert held(any_honcho) == ["Move the build", "Packages - use yarn"]

    work.edit_lesson(shop(), "L001", "Packages - use pnpm")
    work.update_handoff(shop(), "", Change(tried=(Step("fail", "npm ci"),)))
    rig.sync_in_real_time()
    assert held(any_honcho) == ["Move the build\nTried (fail): npm ci", "Packages - use pnpm"]
    assert rig.briefing(project="shop").count("npm ci") == 1
    assert rig.briefing(project="blog") == rig.recall("which packages use pnpm", project="blog") == ""

    work.complete_handoff(shop())
    rig.forget("entry", work.lesson(shop(), "L001").entry.key)
    assert not rig.sync_in_real_time().waiting
    assert held(any_honcho) == []


def test_activity_never_leaves_the_machine_not_even_with_the_backlog(rig, typed, work, shop, honcho):
    work.log_activity(shop(), "ran", "echo zanzibar", "ok")
    typed("LESSON: Packages - use pnpm")
    rig.connect(honcho)
    work.log_activity(shop(), "ran", "echo zanzibar again", "ok")
    work.tidy(shop())

    assert rig.memory.backlog.queue() == 1
    rig.sync()

    assert honcho.saw("use pnpm")
    assert not honcho.saw("zanzibar")
