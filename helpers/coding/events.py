"""What each of a coding agent's events does to memory. A payload is answered first; the rest follows."""

import json
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from ..base.coerce import to_dict, to_text
from ..base.errors import Problem
from ..base.model import ASSISTANT, USER, Block
from ..base.notices import Notice
from ..base.prompts import template
from ..base.text import digest
from ..base.worker import spawn
from ..entries.echoes import PrivatePart
from ..honcho_helper import Memory
from ..intake import intake
from ..intake.caller import Caller
from ..intake.coding_agents import chat_of, typed
from ..intake.origins import Origin
from ..intake.redaction import split_private
from ..intake.sessions import find_repository
from ..services import digest as weekly
from ..services.reading import turn_deadline
from ..store.errors import StoreError
from ..work import citations
from ..work.pending import Report
from ..work.solutions import Watch
from ..work.work import reminder
from . import client, delegation, payloads, sessions
from .payloads import Payload
from .sessions import Session

# Beyond this the agents put a hook's text into a file, and show the model its start.
_LONGEST_CONTEXT = 9_500
_MOST_WITHHELD = 50
_PREVIOUS_LENGTH = 1_000
_STORE_WAIT = 0.5


class Events:
    def __init__(self, data: Path, open_memory: Callable[..., Memory]) -> None:
        self._data = data
        self._here = threading.local()
        self.memory = open_memory(
            show=self._heed, directory_of=lambda _: getattr(self._here, "directory", "")
        )
        self._sessions: dict[str, Session] = {}
        self._lock = threading.Lock()
        #: One thread, so that a to-do list's changes keep their order.
        self._later = ThreadPoolExecutor(1, "honcho-memory-hooks")
        self._heard = time.monotonic()
        self._later.submit(sessions.prune, data / client.FOLDER)

    def answer(self, request: bytes) -> bytes:
        self._heard = time.monotonic()
        answering = spawn("hook", partial(self._answer, *request.split(b"\0", 2)))
        return b"" if self._failed(answering) else answering.result()

    def idle_for(self) -> float:
        return time.monotonic() - self._heard

    def have_all_ended(self) -> bool:
        return all(session.has_ended for session in list(self._sessions.values()))

    def settle(self) -> None:
        self._later.submit(int).result()

    def _answer(self, agent: bytes, project: bytes, data: bytes) -> bytes:
        payload = Payload.read(data)
        event = payloads.EVENTS.get(name := payload["hook_event_name"])
        if event is None or (payload["agent_id"] and event != payloads.TOOL):
            return b""
        agent_name, _, process = agent.decode().partition(" ")
        session = self._session(chat_of(agent_name, payload["session_id"]), payload)
        if event in (payloads.START, payloads.PROMPT) or session.is_delegated is None:
            session.is_delegated = bool(process) and delegation.is_started_by_host(int(process))
        session.has_ended = event == payloads.END
        self._place(session, payload, project.decode(), may_move=event in (payloads.START, payloads.PROMPT))
        # Another worker may have heard the prompt.
        passages = [
            *split_private(payload["prompt"])[1],
            *(payload.private_passages() if event == payloads.STOP else ()),
        ]
        session.withheld = tuple(dict.fromkeys([*session.withheld, *passages]))[-_MOST_WITHHELD:]
        origin = Origin(project=session.project or "", chat=session.chat, directory=session.directory)
        caller = self.memory.caller(
            replace(origin, withheld=session.withheld, private=session.is_delegated or session.is_private)
        )
        if not (caller.settings.enabled and self.memory.settings.is_switched_on(origin.project)):
            return b""
        handle = (self._start, self._prompt, self._stop, self._tool, self._pause, self._pause)[event]
        context, message = handle(session, caller, payload) or ("", "")
        if event in (payloads.START, payloads.PROMPT) and not session.is_delegated:
            # The next hook tells of them, if the store is busy now.
            with suppress(StoreError):
                message = f"{message}\n{self.memory.news.rules_for(caller.scope)}".strip()
        self.memory.log.write("hook", name=name, characters=len(context))
        reply: dict[str, object] = {"systemMessage": message} if message else {}
        reply |= (
            {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}} if context else {}
        )
        return json.dumps(reply).encode() if reply else b""

    def _session(self, chat: str, payload: Payload) -> Session:
        with self._lock:
            if chat not in self._sessions:
                session = Session.load(self._data / client.FOLDER, chat)
                session.withheld = tuple(payload.private_passages()[-_MOST_WITHHELD:])
                self._sessions[chat] = session
            return self._sessions[chat]

    def _place(self, session: Session, payload: Payload, chosen: str, *, may_move: bool) -> None:
        """The agent wanders. A session changes its project only for a request in another repository.

        It never leaves an isolated project, whose content any later message may repeat.
        """
        folder = payload["cwd"]
        if session.project is None or (may_move and folder and find_repository(Path(folder))):
            project, source = (
                chosen or (self.memory.projects.of(folder) if folder else ""),
                self.memory.settings,
            )
            if not session.project or project == session.project or not source.get(session.project).isolated:
                session.project, session.directory = project, folder
            elif (there := source.get(project)).isolated or not (there.enabled and there.save_messages):
                session.is_private = True
                session.save()
        self._here.directory = session.directory = session.directory or folder

    def _start(self, session: Session, caller: Caller, payload: Payload) -> tuple[str, str]:
        if payload["source"] != "resume":
            session.shown, session.since = [], self.memory.clock()
        self.memory.upkeep.check_for_changes(1)
        block, budget = Block(), caller.settings.context_tokens * (caller.settings.mode == "auto")
        while (
            budget
            and len((block := self.memory.reader.briefing(caller, budget=budget)).text) > _LONGEST_CONTEXT
        ):
            budget = block.tokens * _LONGEST_CONTEXT // len(block.text) - 1
        self._show(session, block)
        return block.text, ""

    def _prompt(self, session: Session, caller: Caller, payload: Payload) -> tuple[str, str] | None:
        session.watches = {}
        if not (text := typed(payload["prompt"])):
            return None
        previous = f"{session.request[:_PREVIOUS_LENGTH]}\n{session.answer[:_PREVIOUS_LENGTH]}"
        self.memory.record(caller, USER, text)
        session.request, session.answer = intake.clean(caller, text), ""
        session.turns += 1
        reports, settings = [] if session.is_delegated else self._obey(caller, text), caller.settings
        if settings.mode != "auto":
            return "", "\n".join(report.text for report in reports)
        lines = [report.for_the_model for report in reports[:5]] + reminder(caller, session.turns)
        told = template("work", lines="\n".join(lines)) if lines else ""
        block = self._recall(session, caller, text, previous.strip()) if settings.recall_tokens else Block()
        block = block if len(block.text) + len(told) < _LONGEST_CONTEXT else Block()
        self._show(session, block)
        return "\n".join(filter(None, [block.text, told])), "\n".join(report.text for report in reports)

    def _obey(self, caller: Caller, text: str) -> list[Report]:
        try:
            key = self.memory.work.pending.add_typed(caller, text)
            return self.memory.work.pending.report(key, _STORE_WAIT) if key else []
        except Problem as problem:
            return [Report(str(problem), failed=True)]

    def _recall(self, session: Session, caller: Caller, text: str, previous: str) -> Block:
        budget = min(caller.settings.recall_tokens, _LONGEST_CONTEXT // 6)
        recall = partial(
            self.memory.reader.recall, previous=previous, in_prompt=session.sees, arrived=time.monotonic()
        )
        recalling = spawn("recall", partial(recall, caller, text, budget))
        if not wait([recalling], turn_deadline(caller)).done:
            self.memory.digest.count(weekly.LATE)
            return Block()
        return Block() if self._failed(recalling) else recalling.result()

    def _show(self, session: Session, block: Block) -> None:
        session.shown += [*(item.entry.key for item in block.items), *citations.shown_in(block.text)]
        self.memory.digest.count(weekly.TOKENS, block.tokens)
        session.save()

    def _stop(self, session: Session, caller: Caller, payload: Payload) -> None:
        answer = intake.clean(caller, payload.answer())
        # Another hook may have made the agent go on, and stop again with nothing new.
        is_new = answer and answer != session.answer
        if is_new and not (
            caller.withheld and PrivatePart(caller.withheld, (), [session.request], True).objection(answer)
        ):
            self.memory.record(caller, ASSISTANT, answer)
            session.answer = answer
            self.memory.work.pending.add_answer(caller, answer, session.request, session.shown, session.turn)
        self._afterwards(session, partial(self.memory.work.tidy, caller, answered=True, mark=True))

    def _tool(self, session: Session, caller: Caller, payload: Payload) -> tuple[str, str]:
        work, block = self.memory.work, Block()
        watch = session.watches.setdefault(payload["agent_id"], Watch(session.turn))
        with suppress(StoreError):
            block = work.solutions.after_step(caller, watch, *payload.step())
        self.memory.digest.count(weekly.TOKENS, block.tokens)
        self._follow(session, caller, payload)
        return block.text, ""

    def _follow(self, session: Session, caller: Caller, payload: Payload) -> None:
        work = self.memory.work
        if [each for each in payload.activities() if work.log_activity(caller, *each)]:
            self._afterwards(session, partial(work.tidy, caller))
        if payload["agent_id"] or payload["hook_event_name"] == "PostToolUseFailure":
            return
        if todos := payload.todos():
            self._afterwards(session, partial(work.follow_todos, caller, *todos))
        elif payload["tool_name"] in payloads.TASK_TOOLS:
            self._afterwards(session, partial(self._task, session, caller, payload))

    def _task(self, session: Session, caller: Caller, payload: Payload) -> None:
        """Follow a tool that changes one to-do at a time. The others' words stand in the handoff."""
        given, made = (
            payload.arguments,
            to_dict(to_dict(payload.fields.get("tool_response")).get("task")),
        )
        name, status = str(made.get("id") or given.get("taskId")), given.get("status")
        to_do, mark = list(self.memory.work.todos(caller)), session.tasks.get(name)
        at = next((at for at, step in enumerate(to_do) if digest(step) == mark), len(to_do))
        words = " ".join(intake.clean(caller, to_text(given.get("subject"))).split()) or "".join(
            to_do[at : at + 1]
        )
        if words:
            to_do[at : at + 1] = [] if status in ("completed", "deleted") else [words]
            session.tasks[name] = digest(words)
            session.save()
            self.memory.work.follow_todos(caller, to_do, [words] if status == "completed" else [])

    def _pause(self, session: Session, caller: Caller, payload: Payload) -> None:
        # Not every agent starts the session anew after a compaction.
        if not session.has_ended:
            session.shown, session.since = [], self.memory.clock()
            session.save()
        saving = self._afterwards(session, partial(self.memory.work.save_checkpoint, caller))
        self._afterwards(session, self.memory.tick)
        wait([saving], _STORE_WAIT)

    def _afterwards(self, session: Session, work: Callable[[], object]) -> Future[None]:
        def run() -> None:
            self._here.directory = session.directory
            work()

        future = self._later.submit(run)
        future.add_done_callback(self._failed)
        return future

    def _failed(self, work: Future[Any]) -> bool:
        if error := work.exception():
            text = (
                str(error) if isinstance(error, Problem) else f"A hook met an error ({type(error).__name__})."
            )
            client.note_fault(str(self._data), text)
            self.memory.log.write("hook-fault", kind=type(error).__name__)
        return error is not None

    def _heed(self, notice: Notice) -> None:
        if notice.level in ("warning", "error"):
            client.note_fault(str(self._data), notice.text)
