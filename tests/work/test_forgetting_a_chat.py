from honcho_memory.helpers.work.handoffs import Change, Step


def test_a_chat_takes_its_lines_out_of_another_chats_handoff(rig, work, shop, honcho):
    rig.connect(honcho)
    name = work.begin_handoff(shop(), Change("Move to pnpm", files=("package.json",)))[0].id
    theirs = Change(
        tried=(Step("fail", "ask Quokka"),), checkpoint="Quokka", files=("package.json", "quokka.py")
    )
    work.update_handoff(shop("c2"), name, theirs)
    work.update_handoff(shop("c3"), name, Change(next_steps=("update CI",)))
    rig.sync()
    epoch = rig.memory.epoch()

    rig.forget("chat", "c2")
    rig.sync()

    left = "Move to pnpm\nNext: update CI\nFile: package.json"
    assert [work.handoff(shop(), name).entry.text] == honcho.conclusions() == [left]
    assert not rig.holds_bytes("quokka")
    assert rig.memory.epoch() != epoch


def test_a_title_goes_with_the_chat_that_gave_it(rig, work, shop):
    name = work.begin_handoff(shop(), Change("Move", notes=("mind the cache",)))[0].id
    work.update_handoff(shop("c2"), name, Change("Move for Quokka", status="done"))
    rig.forget("chat", "c2")
    assert work.handoff(shop(), name).entry.text == "Untitled\nNote: mind the cache"
    assert not rig.holds_bytes("quokka")


def test_a_lesson_goes_with_a_chat_that_reworded_it_and_not_with_one_that_repeated_it(rig, typed, work, shop):
    typed("LESSON: Deploy the big shop on Fridays\nLESSON: Packages - use pnpm")
    typed("LESSON: Deploy the big Quokka shop on Fridays\nLESSON: Packages - use pnpm", chat="c2")
    assert rig.forget("chat", "c2").forgotten == 1
    assert [lesson.text for lesson in work.lessons(shop())] == ["Packages - use pnpm"]
    assert not rig.holds_bytes("quokka")
