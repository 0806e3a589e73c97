"""One memory for a coding agent's hooks and a running host. No coding agent is started."""

from support.hooks import end_workers, payload, run_hook


def test_a_rule_goes_from_a_hook_to_the_host_and_a_handoff_comes_back(make_host, model, tmp_path):
    host = make_host()
    host.start()
    home = tmp_path / "home"
    try:
        run_hook(
            host.data,
            payload("UserPromptSubmit", home, prompt="Fix the typo. And never use emojis in answers."),
        )
        host.say(chat := host.new_chat(), "HANDOFF: Move the wiki")
        assert "never use emojis" in model.last_system()
        host.say(chat, "thanks")
        assert "Move the wiki" in run_hook(host.data, payload("SessionStart", home, "next", source="startup"))
    finally:
        end_workers(host.data)
