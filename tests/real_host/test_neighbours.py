"""A wrong place, an old host, and the other memory plugins."""

import json
import shutil

import yaml
from playwright.sync_api import expect

from support.browser import open_host
from support.real_host import wait_until
from support.scripted_model import DEFAULT_ANSWER, UTILITY_MODEL, tool_call
from support.settings_page import open_in_host


def chats_work_without_memory(host, model):
    model.queue(tool_call("honcho_search", {"query": "tea"}))
    assert [host.send(host.new_chat(), "I like tea.") for _ in range(2)] == [DEFAULT_ANSWER] * 2
    assert "memory is unavailable" in model.prompts[1].text
    assert "<memory-" not in model.last_prompt()
    assert not host.data.exists()


def test_a_misnamed_folder_gets_one_notice_and_works_once_it_is_renamed(make_host, model, page):
    host = make_host()
    misnamed = host.plugin.rename(host.plugin.with_name("honcho-memory-main"))
    host.start()

    chats_work_without_memory(host, model)
    open_host(page, f"{host.url}/?ctxid={host.new_chat()}")
    model.queue("Typed in the browser.")
    page.locator("#chat-input").fill("Hello.")
    page.locator("#chat-input").press("Enter")
    expect(page.get_by_text("Typed in the browser.").first).to_be_attached()
    [notice] = host.notices()
    assert "its folder is named honcho-memory-main. Rename it to honcho_memory" in notice

    misnamed.rename(host.plugin)
    for enabled in (False, True):
        host.post("plugins", {"action": "toggle_plugin", "plugin_name": "honcho_memory", "enabled": enabled})
    host.say(host.new_chat(), "I live in Juniper Falls.")
    host.say(host.new_chat(), "Hello.")
    assert "Juniper" in model.last_system()


def test_a_host_before_v2_3_gets_one_notice_and_working_chats(make_host, model):
    """Takes away what v2.3 brought, and so also runs on a host that is really older."""
    host = make_host()
    shutil.rmtree(host.root / "plugins/_commands", ignore_errors=True)
    for path in host.root.rglob("*.py"):
        if host.plugin not in path.parents and b"clear_responses_provider_state" in (
            code := path.read_bytes()
        ):
            path.write_bytes(code.replace(b"clear_responses_provider_state", b"an_older_name"))
    host.start()

    chats_work_without_memory(host, model)
    [notice] = host.notices()
    assert "needs Agent Zero v2.3 or later" in notice


def test_the_older_plugins_settings_are_taken_over_and_outlive_it(make_host, model, server, page):
    host = make_host()
    older = {"honcho_workspace_id": server.workspace, "honcho_user_id": "ada", "honcho_cache_ttl": 30}
    host.add_file("usr/plugins/honcho/plugin.yaml", "name: honcho\ntitle: Honcho\n")
    host.add_file("usr/plugins/honcho/hooks.py", "")
    host.add_file("usr/plugins/honcho/config.json", json.dumps(older | {"honcho_api_url": server.url}))
    host.write_config(cache_ttl=45)
    host.start()
    host.post("projects", {"action": "create", "project": {"name": "shop", "title": "Shop"}})
    scope = {"plugin_name": "honcho", "project_name": "shop"}
    for_shop = older | {"honcho_api_url": server.url, "honcho_user_id": "shopkeeper"}
    host.post("plugins", {"action": "save_config", "settings": for_shop, **scope})

    def speaker(project=""):
        chat = host.new_chat()
        if project:
            host.post("projects", {"action": "activate", "context_id": chat, "name": project})
        host.say(chat, "Hello.")
        return wait_until(lambda: server.messages(f"chat-{chat}"))[0]["peer_id"]

    assert speaker() == "ada"
    wait_until(lambda: speaker("shop") == "shopkeeper", 90)
    settings = open_in_host(page, host).ready()
    expect(settings.control("user_peer")).to_have_value("ada")
    expect(settings.note("user_peer")).to_contain_text("From the older Honcho plugin.")
    expect(settings.control("cache_ttl")).to_have_value("45")
    expect(settings.note("cache_ttl")).not_to_contain_text("older")
    form = host.request("POST", "plugins/honcho_memory/page?view=settings", data={"_project": "shop"})
    assert 'value="shopkeeper"' in form.text

    host.post("plugins", {"action": "delete_plugin", "plugin_name": "honcho"})
    assert not list(host.usr.rglob("plugins/honcho"))
    assert (speaker(), speaker("shop")) == ("ada", "shopkeeper")
    [notice] = host.notices()
    assert "The older Honcho plugin (usr/plugins/honcho) is still switched on" in notice


def test_beside_the_built_in_memory_each_keeps_its_own(make_host, model):
    host = make_host(builtin_memory=True, embedding="scripted")
    defaults = yaml.safe_load((host.root / "plugins/_memory/default_config.yaml").read_text())
    # The scripted embeddings are far apart even for like texts.
    lenient = {"memory_recall_similarity_threshold": 0.1}
    host.add_file("usr/plugins/_memory/config.json", json.dumps(defaults | lenient))
    host.start()
    model.queue(tool_call("memory_save", {"text": "The boiler code is on the fridge."}))
    host.say(host.new_chat(), "I live in Juniper Falls.")
    chat = host.new_chat()

    host.say(chat, "The boiler code: where is it, and what is our release called?")

    assert "The boiler code is on the fridge." in model.last_prompt()
    assert "I live in Juniper Falls." in model.last_prompt()
    assert "fridge" not in host.say(chat, "/load-memory")
    # It learns from the history, which never holds our blocks.
    memorising = wait_until(
        lambda: [
            ask.text
            for ask in model.requests
            if ask.model == UTILITY_MODEL
            and "boiler code: w" in ask.text
            and ask.messages[-1][1] not in model.write_ups
        ]
    )
    assert not [text for text in memorising if "<memory-" in text or "Juniper" in text]
    assert not [item for item in host.notifications() if item["type"] == "error"]
    assert not [item for item in host.chat_log(chat) if item["type"] == "error"]
