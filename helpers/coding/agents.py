"""Lists what differs between coding agents. All follow Claude Code's protocol for hooks.

OpenCode and pi have no command hooks, so a file in adapters/ speaks that protocol for them.
"""

from dataclasses import KW_ONLY, dataclass

from .event import CALL, CHECK, END, LOAD, PAUSE, PROMPT, RELOAD, START, STOP, TOOL


@dataclass(frozen=True, slots=True)
class Agent:
    """The files, events, tools and quirks of one coding agent."""

    label: str
    _: KW_ONLY
    #: The variable that names the folder of the user's files, and that folder's usual place in the home.
    home: tuple[str, str]
    #: The files that `connect` edits there, and in a project: for the hooks, then for MCP servers.
    #: An agent with a single file gets an adapter.
    files: tuple[str, ...]
    project_files: tuple[str, ...]
    #: The events that `connect` asks for, each with its time limit in the agent's own unit.
    events: dict[str, int]
    shells: tuple[str, ...]
    editors: tuple[str, ...]
    #: The tools for to-do lists. Each has the fields of the list and of an item's words.
    #: One without them changes a single to-do at a time.
    lists: dict[str, tuple[str, str] | None]
    #: Beyond so many characters it puts a hook's text into a file, and shows the model only its start.
    longest_context: int = 100_000
    #: Whether a resumed session is sure to hold its earlier briefing.
    keeps_briefing: bool = False
    #: Whether the start hook can brief it. If not, the briefing goes with the first prompt.
    is_briefed_at_start: bool = True
    #: Whether it escapes angle brackets in a hook's text, and wraps that in a tag of its own.
    escapes: bool = False
    #: What its transcript gains with each compaction, if no event tells of one.
    compaction_mark: bytes = b""
    #: What a hook's settings need in order to run in PowerShell on Windows.
    on_windows: tuple[tuple[str, str], ...] = ()
    advice: str = ""

    @property
    def tools(self) -> tuple[str, ...]:
        """Return the tools that are worth a hook even when they succeed."""
        return (*self.shells, *self.editors, *self.lists)


_COMMON = dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "PostToolUse", "PreCompact"), 10)
AGENTS = {
    "claude-code": Agent(
        "Claude Code",
        home=("CLAUDE_CONFIG_DIR", ".claude"),
        files=("settings.json", "../.claude.json"),
        project_files=(".claude/settings.local.json", ".mcp.json"),
        events=_COMMON | {"PostToolUseFailure": 10, "SessionEnd": 10},
        shells=("Bash", "PowerShell"),
        editors=("Write", "Edit", "MultiEdit", "NotebookEdit"),
        lists={"TodoWrite": ("todos", "content"), "TaskCreate": None, "TaskUpdate": None},
        longest_context=9_500,
        on_windows=(("shell", "powershell"),),
        advice="Claude Code runs hooks only in a folder that you have trusted.",
    ),
    "codex": Agent(
        "Codex",
        home=("CODEX_HOME", ".codex"),
        files=("hooks.json", "config.toml"),
        project_files=(".codex/hooks.json", ".codex/config.toml"),
        # It warns at every start if the last hook may take longer.
        events=_COMMON | {"SessionEnd": 3},
        shells=("Bash",),
        editors=("apply_patch",),
        lists={"update_plan": ("plan", "step")},
        longest_context=9_500,
        keeps_briefing=True,
        advice="Codex runs a hook only once you have trusted it: type /hooks there.",
    ),
    "gemini": Agent(
        "Gemini CLI",
        home=("GEMINI_CLI_HOME", ""),
        files=(".gemini/settings.json",) * 2,
        project_files=(".gemini/settings.json",) * 2,
        # Its PreCompress fires before every model call, whether or not anything is compressed.
        events=dict.fromkeys(
            ("SessionStart", "BeforeAgent", "AfterAgent", "AfterTool", "SessionEnd"), 10_000
        ),
        shells=("run_shell_command",),
        editors=("write_file", "replace"),
        lists={"write_todos": ("todos", "description")},
        keeps_briefing=True,
        # It ignores the start hook's text after /clear, and drops it when it resumes a session.
        is_briefed_at_start=False,
        escapes=True,
        compaction_mark=b'"removeIds":["',
        advice="Gemini CLI runs hooks only in a folder that you have trusted: type /permissions there.",
    ),
    "opencode": Agent(
        "OpenCode",
        home=("XDG_CONFIG_HOME", ".config"),
        files=("opencode/plugins/honcho-memory.js",),
        project_files=(".opencode/plugins/honcho-memory.js",),
        events={},
        shells=("bash",),
        editors=("write", "edit", "apply_patch"),
        lists={"todowrite": ("todos", "content")},
        advice="Restart OpenCode, which loads plugins when it starts.",
    ),
    "pi": Agent(
        "pi",
        home=("PI_CODING_AGENT_DIR", ".pi/agent"),
        files=("extensions/honcho-memory.js",),
        project_files=(".pi/extensions/honcho-memory.js",),
        events={},
        shells=("bash",),
        editors=("write", "edit"),
        # The tool of pi's example extension. pi itself has no to-do list.
        lists={"todo": ("todos", "text")},
        advice="In a session that is open, type /reload.",
    ),
}
EVENTS = {
    "SessionStart": START,
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), PROMPT),
    **dict.fromkeys(("Stop", "AfterAgent"), STOP),
    **dict.fromkeys(("PostToolUse", "PostToolUseFailure", "AfterTool"), TOOL),
    "PreCompact": PAUSE,
    "SessionEnd": END,
    # These are our own.
    "LoadMemory": LOAD,
    "ReloadMemory": RELOAD,
    "CallTool": CALL,
    "Check": CHECK,
}
