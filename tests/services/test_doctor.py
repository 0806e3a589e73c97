import pytest

from honcho_memory.helpers.services import doctor


@pytest.fixture
def found(rig):
    """Returns what the doctor says of secrets, in a store that it has searched once already."""
    for number in range(150):
        rig.say(f"Parcel {number} goes to the Zanzibar depot.")
    rig.memory.store.fold()

    def found():
        return "".join(each.text for each in rig.memory.examine(rig.caller()) if each.subject == "secrets")

    assert not found()
    return found


def test_entries_that_have_passed_are_not_redacted_again(found, mocker):
    redact = mocker.spy(doctor, "redact")

    assert not found()
    redact.assert_not_called()


def test_a_secret_that_an_entry_gains_is_found_each_time(rig, found):
    with rig.memory.store.writing() as db:
        db.execute("UPDATE entries SET text = 'the password is Tr0ub4dor&3' WHERE id = 7")

    assert "1 entry" in found()
    assert "1 entry" in found()


def test_a_new_pattern_has_everything_searched_again(rig, found):
    rig.configure(redact_patterns=["Parcel 14\\d"])

    assert "10 entries" in found()


def test_a_new_secret_of_the_hosts_has_everything_searched_again(rig, found):
    rig.set_secrets(DEPOT="Zanzibar")

    assert "150 entries" in found()


def test_another_release_has_everything_searched_again(found, mocker, tmp_path):
    (tmp_path / "plugin.yaml").write_text("version: 9")
    mocker.patch.object(doctor, "PLUGIN_DIR", tmp_path)
    mocker.patch.object(doctor, "redact", return_value="[redacted]")

    assert "150 entries" in found()


def test_a_message_that_still_waits_for_the_store_is_searched_too(rig, found):
    rig.say("The code word is Mombasa.")
    rig.set_secrets(CODE="Mombasa")

    assert "1 entry" in found()
