"""Extracts what a person typed from a coding agent's prompt, which holds much else with the role "user"."""

import re

from ..base.text import digest

# The agents' own tags have several words: system-reminder, environment_context, ide_selection.
_TAG = re.compile(r"\s*<([a-z]+(?:[-_][a-z]+)+|skill)(?: [^<>\n]{0,200})?>")
_COMMAND = re.compile(r"<command-name>([^<]{1,200})</command-name>\s*<command-args>")
#: A prompt that starts in one of these ways holds nothing typed.
_NOT_TYPED = (
    # Claude Code
    r"<task-notification>",
    r"Another Claude session sent a message",
    r"\[Cross-session idle notice\]",
    r"\[Request interrupted",
    r"Caveat: The messages below",
    r"This session is being continued from",
    r"Stop hook feedback",
    r"Base directory for this skill",
    r"Implement the following plan:\n\n#",
    # Codex
    r"# AGENTS\.md instructions",
    r"Another language model started",
    r"You were originally given instructions",
    # Agent Zero's orchestrator tries each agent out with this.
    r"Respond exactly: TERMINAL_AGENT_SMOKE_OK",
    # A command without words
    r"/[\w:-]+\s*\Z",
)
#: Each row matches what an agent puts around typed words, or in their place. They are cut in order.
_WRAPPERS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        rf"\A(?:{'|'.join(_NOT_TYPED)}).*",
        # Gemini CLI appends the files that @name pulled in.
        r"--- Content from referenced files ---.*",
        # Codex starts with an editor's context. A selection may hold the heading too, so the last one counts.
        r"\A(?:.*\n)?## My request(?: for Codex)?:",
        r"\A# (?:Context from my IDE setup|Files mentioned by the user).*",
        # pi puts them first.
        r'<file name="[^"\n]*">.*</file>',
        # Claude Code appends reminders.
        r"<system-reminder>(?=\n|[^<]*</system-reminder>).*",
    )
)


def typed(prompt: str) -> str:
    """Return the part of a prompt that the user typed, which may be nothing."""
    if prompt.startswith("<command-message>") and (command := _COMMAND.search(prompt)):
        words = prompt[command.end() :].partition("</command-args>")[0].strip()
        return f"{command[1]} {words}" if words else ""
    start = 0
    while (tag := _TAG.match(prompt, start)) and (end := prompt.find(f"</{tag[1]}>", tag.end())) >= 0:
        if tag[1] == "task-notification":
            break
        start = end + len(tag[1]) + 3
    prompt = prompt[start:].strip()
    for wrapper in _WRAPPERS:
        prompt = wrapper.sub("", prompt, 1).strip()
    return prompt


def answered(text: str) -> str:
    """Return an agent's answer, without Gemini CLI's stand-in for an empty one, or a hook's text."""
    before, _, rest = text.partition("<hook_context>")
    _, is_closed, after = rest.rpartition("</hook_context>")
    return "" if text.strip() == "[no response text]" else before + after if is_closed else text


def chat_of(agent: str, session: str) -> str:
    """Return a session's chat id, which is the same when it is heard live and when it is imported."""
    return f"{agent}-{session if re.fullmatch(r'[0-9A-Za-z_-]{1,64}', session) else digest(session)}"
