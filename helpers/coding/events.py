"""Answers a coding agent's events. What the reply does not need is done afterwards, on another thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ..base.checkout import Checkout
from ..base.errors import BadInput, Problem
from ..base.model import ACTIVITY, ASSISTANT, GIT, USER, Block
from ..base.prompts import phrase, template
from ..base.text import counted, digest
from ..base.worker import spawn
from ..honcho_helper import Memory
from ..intake import intake
from ..intake.caller import Caller
from ..intake.coding_agents import chat_of
from ..intake.origins import Origin, on_behalf
from ..services import digest as weekly
from ..services.reading import turn_deadline
from ..store.errors import StoreError
from ..work.activity import FAILED, RUNNING
from ..work.pending import Report
from ..work.solutions import Watch
from ..work.work import reminder
from . import client, sessions
from .agents import AGENTS
from .event import CALL, CHECK, END, LOAD, PAUSE, PROMPT, RELOAD, REQUESTS, START, STOP, TOOL, Event, Reply
from .sessions import Session

_PREVIOUS_LENGTH = 1_000
_STORE_WAIT = 0.5


def repeats_private(answer: str, withheld: tuple[str, ...], request: str) -> bool:
    """Return whether the agent's words may give away one of the session's private passages."""
    if not (withheld and answer):
        return False
    # Imported late: few sessions need it, and it would slow the worker's start.
    from ..entries.echoes import PrivatePart

    return bool(PrivatePart(withheld, (), [request], True).objection(answer))


def without_private(event: Event, request: str) -> Event:
    """Return a tool's event without the commands and to-dos that may give away a private passage."""
    is_private = partial(repeats_private, withheld=event.withheld, request=request)
    if is_private(" ".join([*chain(*event.todos or ()), event.task[2] if event.task else ""]).strip()):
        event = replace(event, todos=None, task=None)
    return replace(event, activities=tuple(each for each in event.activities if not is_private(each[1])))


class Events:
    """Answers events, in the hooks' worker, in the MCP server or in Agent Zero."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._folder = memory.store.folder / client.FOLDER
        self._sessions: dict[str, Session] = {}
        #: One thread, so that a to-do list's changes keep their order.
        self._later = ThreadPoolExecutor(1, "honcho-memory-hooks")
        self._afterwards(partial(sessions.prune, self._folder))

    def answer(self, event: Event, transcript: str = "") -> Reply:
        """Return the reply. `transcript` is the session's file, if that lies on this machine."""
        answering = spawn("hook", partial(self._answer, event, transcript))
        if event.kind in REQUESTS and (error := answering.exception()):
            if not isinstance(error, Problem):
                raise error
            return Reply(message=str(error), failed=True)
        return Reply() if self._failed(answering) else answering.result()

    def settle(self) -> None:
        """Wait until the work that was left for afterwards is done."""
        self._later.submit(int).result()

    def _answer(self, event: Event, transcript: str) -> Reply:
        memory = self.memory
        if event.kind == CHECK:
            with memory.store.writing():
                is_on = memory.settings.get().enabled and memory.settings.is_switched_on("")
            return Reply(message="A hook answers." + " Memory is switched off in the settings." * (not is_on))
        if not event.session:
            project = event.project or (memory.projects.of(event.checkout) if event.checkout.folder else "")
            origin = Origin(project=project, directory=event.checkout, withheld=event.withheld)
            caller = memory.caller(replace(origin, private=event.is_delegated))
            return self._call(on_behalf(caller, event.person), event)
        chat = chat_of(event.agent, event.session)
        if not (session := self._sessions.get(chat)):
            session = self._sessions.setdefault(chat, Session.load(self._folder, chat))
        # An event comes again if its reply was lost. A start must then brief again.
        if event.key in session.heard and event.kind != START:
            return Reply()
        session.heard.append(event.key)
        try:
            return self._in_session(session, event, transcript)
        finally:
            session.save()

    def _in_session(self, session: Session, event: Event, transcript: str) -> Reply:
        memory, checkout = self.memory, self._checkout(session, event)
        origin = Origin(session.chat, session.project or "", directory=checkout, withheld=event.withheld)
        caller = memory.caller(replace(origin, private=event.is_delegated or session.is_private))
        if event.kind == CALL:
            return self._call(caller, event, session.request)
        if not (caller.settings.enabled and memory.settings.is_switched_on(origin.project)):
            return Reply(message="Memory is switched off in the settings." * (event.kind in (LOAD, RELOAD)))
        if event.compactions is not None and event.compactions != session.compactions:
            session.compactions, session.needs_briefing = event.compactions, True
            self._pause(session, caller, replace(event, kind=PAUSE))
        if event.kind == STOP and transcript:
            self._afterwards(lambda: memory.steps.note(caller, transcript))
        handlers = {START: self._start, PROMPT: self._prompt, STOP: self._stop, TOOL: self._tool}
        handlers |= {PAUSE: self._pause, END: self._pause, LOAD: self._load, RELOAD: self._load}
        reply = handlers[event.kind](session, caller, event)
        if event.kind in (START, PROMPT) and not (event.is_delegated or event.late):
            # The next hook tells of them, if the store is busy now.
            with suppress(StoreError):
                reply = replace(reply, message=_joined(reply.message, memory.news.rules_for(caller.scope)))
        memory.log.write("hook", name=event.kind, characters=len(reply.context))
        return reply

    def _checkout(self, session: Session, event: Event) -> Checkout:
        """Return the session's checkout, and move the session if a request comes from another repository.

        It never leaves an isolated project, whose content any later message may repeat.
        """
        here, source = event.checkout, self.memory.settings
        if session.project is None or (event.kind in (START, PROMPT) and here.repository):
            project = event.project or (self.memory.projects.of(here) if here.folder else "")
            if not session.project or project == session.project or not source.get(session.project).isolated:
                is_same = session.checkout and session.checkout.repository == here.repository
                state = session.checkout.state if session.checkout and is_same else None
                session.project, session.checkout = project, replace(here, state=state)
            elif (there := source.get(project)).isolated or not (there.enabled and there.save_messages):
                session.is_private = True
        own = session.checkout or here
        if here.state and here.repository and own.repository and here.repository.name == own.repository.name:
            own = replace(own, state=here.state)
        session.checkout = own
        return own

    def _call(self, caller: Caller, event: Event, request: str = "") -> Reply:
        # Imported late: no hook needs them, and they would slow the worker's start.
        from ..services.tools import is_saving, words_in
        from . import tools

        if not self.memory.settings.is_switched_on(caller.scope.project):
            raise BadInput(phrase("tools.off"))
        if repeats_private(words_in(event.arguments), event.withheld, request):
            if is_saving(event.text, event.arguments):
                raise BadInput("Nothing was saved, as it may repeat what was said in private.")
            caller = replace(caller, private=True)
        try:
            return Reply(tools.call(self.memory, caller, event.text, event.arguments))
        finally:
            self.memory.tick()

    def _start(self, session: Session, caller: Caller, event: Event) -> Reply:
        if not event.is_resumed:
            session.lose_context(event.late or self.memory.clock())
        session.needs_briefing = True
        if caller.destination:
            self.memory.upkeep.check_for_changes(1)
        is_briefed = AGENTS[event.agent].is_briefed_at_start
        return Reply(self._briefing(session, caller, event) if is_briefed else "")

    def _briefing(self, session: Session, caller: Caller, event: Event) -> str:
        """Return the briefing if it is due, unless the agent still sees all that it holds."""
        settings, agent = caller.settings, AGENTS[event.agent]
        if not session.needs_briefing or event.late or event.subagent:
            return ""
        block, budget = Block(), settings.context_tokens * (settings.mode == "auto" or session.is_loaded)
        brief = self.memory.reader.briefing
        while budget and len((block := brief(caller, budget=budget)).text) > agent.longest_context:
            budget = block.tokens * agent.longest_context // len(block.text) - 1
        session.needs_briefing = False
        entries = [item.entry for item in block.items if item.entry.kind not in (GIT, ACTIVITY)]
        if agent.keeps_briefing and session.shown and all(map(session.sees, entries)):
            return ""
        session.briefing = self._show(session, block)
        return session.briefing

    def _load(self, session: Session, caller: Caller, event: Event) -> Reply:
        loaded = self.memory.reader.load(caller, event.text, fresh=event.kind == RELOAD)
        session.is_loaded, session.needs_briefing = True, False
        session.briefing, count = self._show(session, loaded.block), len(loaded.block.items)
        nothing = phrase("tools.empty", budget=caller.settings.context_tokens)
        told = f"Memory {event.kind}ed: {counted(count, 'item')}." if count else nothing
        return Reply(session.briefing, _joined(told, loaded.trouble))

    def _prompt(self, session: Session, caller: Caller, event: Event) -> Reply:
        previous = f"{session.request[:_PREVIOUS_LENGTH]}\n{session.answer[:_PREVIOUS_LENGTH]}".strip()
        session.watches = {}
        if text := event.text:
            self.memory.record(caller, USER, text, key=event.key, time=event.late)
            session.request, session.answer = intake.clean(caller, text), ""
            session.turns += 1
        reports, settings = [] if event.is_delegated else self._run_typed_lines(caller, text), caller.settings
        context = self._briefing(session, caller, event)
        if text and settings.mode == "auto" and not event.late:
            lines = [report.for_the_model for report in reports[:5]] + reminder(caller, session.turns)
            told = template("work", lines="\n".join(lines)) if lines else ""
            room = AGENTS[event.agent].longest_context - len(context) - len(told) - 2
            block = self._recall(session, caller, text, previous, room)
            session.recall = self._show(session, block) if len(block.text) < room else ""
            context = _joined(context, session.recall, told)
        return Reply(context, _joined(*(report.text for report in reports)))

    def _run_typed_lines(self, caller: Caller, text: str) -> list[Report]:
        try:
            key = self.memory.work.pending.add_typed(caller, text)
            return self.memory.work.pending.report(key, _STORE_WAIT) if key else []
        except Problem as problem:
            return [Report(str(problem), failed=True)]

    def _recall(self, session: Session, caller: Caller, text: str, previous: str, room: int) -> Block:
        if (budget := min(caller.settings.recall_tokens, room // 6)) <= 0:
            return Block()
        recall = partial(
            self.memory.reader.recall, previous=previous, in_prompt=session.sees, arrived=time.monotonic()
        )
        recalling = spawn("recall", partial(recall, caller, text, budget))
        if not wait([recalling], turn_deadline(caller)).done:
            self.memory.digest.count(weekly.LATE)
            return Block()
        return Block() if self._failed(recalling) else recalling.result()

    def _show(self, session: Session, block: Block) -> str:
        session.show(block)
        self.memory.digest.count(weekly.TOKENS, block.tokens)
        return block.text

    def _stop(self, session: Session, caller: Caller, event: Event) -> Reply:
        answer = intake.clean(caller, event.text, (session.briefing, session.recall))
        # Another hook may have made the agent go on, and stop again with nothing new.
        is_new = answer not in ("", session.answer)
        if is_new and not repeats_private(answer, event.withheld, session.request):
            self.memory.record(caller, ASSISTANT, answer, key=event.key, time=event.late)
            session.answer = answer
            self.memory.work.pending.add_answer(caller, answer, session.request, session.shown, session.turn)
        self._afterwards(partial(self.memory.work.tidy, caller, answered=True, mark=True))
        return Reply()

    def _tool(self, session: Session, caller: Caller, event: Event) -> Reply:
        work, event = self.memory.work, without_private(event, session.request)
        if [each for each in event.activities if work.log_activity(caller, *each)]:
            self._afterwards(partial(work.tidy, caller))
        if event.todos:
            self._afterwards(partial(work.follow_todos, caller, *event.todos))
        if event.task:
            self._afterwards(partial(self._task, session, caller, *event.task))
        block = Block()
        if step := event.step:
            self.memory.steps.record(caller, replace(step, time=event.late))
        if step and not event.late:
            watch = session.watches.setdefault(event.subagent, Watch(session.turn))
            outcomes = {outcome for _, _, outcome in event.activities}
            command = "" if RUNNING in outcomes else step.command
            has_failed = step.failed or FAILED in outcomes
            with suppress(StoreError):
                block = work.solutions.after_step(caller, watch, command, step.output, has_failed)
            self.memory.digest.count(weekly.TOKENS, block.tokens)
        return Reply(_joined(self._briefing(session, caller, event), block.text))

    def _task(self, session: Session, caller: Caller, name: str, status: str, subject: str) -> None:
        """Follow a tool that changes one to-do at a time. The others' words stand in the handoff."""
        to_do, mark = list(self.memory.work.todos(caller)), session.tasks.get(name)
        at = next((at for at, step in enumerate(to_do) if digest(step) == mark), len(to_do))
        if words := " ".join(intake.clean(caller, subject).split()) or "".join(to_do[at : at + 1]):
            to_do[at : at + 1] = [] if status in ("completed", "deleted") else [words]
            session.tasks[name] = digest(words)
            session.save()
            self.memory.work.follow_todos(caller, to_do, [words] if status == "completed" else [])

    def _pause(self, session: Session, caller: Caller, event: Event) -> Reply:
        if event.kind != END:
            session.lose_context(event.late or self.memory.clock())
        if event.kind == END and self.memory.host:
            # The hooks' own worker writes up when it ends. The host stays, and has to be told.
            self.memory.scheduler.person_left(caller.scope.person)
        saving = self._afterwards(partial(self.memory.work.save_checkpoint, caller))
        self._afterwards(self.memory.tick)
        wait([saving], _STORE_WAIT)
        return Reply()

    def _afterwards(self, work: Callable[[], object]) -> Future[object]:
        future = self._later.submit(work)
        future.add_done_callback(self._failed)
        return future

    def _failed(self, work: Future[Any]) -> bool:
        if error := work.exception():
            note_error(self._folder.parent, error)
            self.memory.log.write("hook-fault", kind=type(error).__name__)
        return error is not None


def note_error(data: Path, error: BaseException) -> None:
    """Keep a hook's error for `doctor`. The text of an unforeseen one may quote what the user wrote."""
    text = str(error) if isinstance(error, Problem) else f"A hook met an error ({type(error).__name__})."
    client.note_fault(str(data), text)


def _joined(*parts: str) -> str:
    return "\n".join(filter(None, parts))
