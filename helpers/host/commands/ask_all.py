"""Answers /companions ask-all, with one call to the chat model for each companion and no tools."""

from dataclasses import replace
from functools import partial

from ...base.errors import BadInput, Problem
from ...base.model import ASSISTANT, USER
from ...base.prompts import phrase
from ...base.text import clip, counted
from ...base.worker import spawn
from ...base.writer import Writer
from ...companions.role import Companion
from ...intake import speakers
from ...intake.caller import Caller
from ...intake.redaction import mask_secrets, split_private
from ..a0 import agents, chats, models
from ..a0.runtime import memory
from ..hooks import briefing
from .requests import Answer, Request


def ask(request: Request, question: str) -> Answer:
    context, everyone = request.chat(), [each for each in memory().companions.roster.all() if not each.fault]
    if not question:
        raise BadInput("Give the question, such as: /companions ask-all Should I take the job?")
    if not everyone:
        raise BadInput("There are no companions yet. /hatch lists the roles.")
    resident = chats.caller(context, speakers.default_sender(context.id, chats.memo(context)))
    if not (resident and resident.is_owner):
        raise BadInput("Ask this in a chat of your own: the answers draw on your memory.")
    chats.withhold(context, split_private(question)[1])
    caller, writer = chats.owner(context), models.chat(context)
    heading = f"Asking {counted(len(everyone), 'companion')}: {clip(question, 100)}"
    chats.show(context, heading, question)
    may_read = bool(briefing.stamp(context, caller))
    asked = mask_secrets(question, caller.settings.secrets)

    def consult(companion: Companion) -> tuple[str, bool]:
        try:
            return _answer(replace(caller, companion=companion.key), companion, asked, writer, may_read), True
        except Problem as problem:
            return str(problem), False

    under_way = [spawn("panel", partial(consult, each)) for each in everyone]
    replies = [(each, *future.result()) for each, future in zip(everyone, under_way, strict=True)]
    answers = [(each, text) for each, text, is_answer in replies if is_answer]
    _remember(request, question, answers)
    if answers and not (request.in_browser and context.is_running()):
        # So that the chat's own agent can be asked about them.
        lines = [phrase("companion.asked", question=question), *(f"{c.name}: {text}" for c, text in answers)]
        agents.add_to_history(context, "companions", "\n\n".join(lines))
    return Answer(
        f"{len(answers)} of {counted(len(everyone), 'companion')} answered.",
        tuple(f"{each.name}: {text}" for each, text, is_answer in replies if not is_answer),
        voices=tuple((each.name, text) for each, text in answers),
    )


def _answer(caller: Caller, companion: Companion, question: str, writer: Writer, may_read: bool) -> str:
    parts = [companion.prompt]
    if may_read:
        reader = memory().reader
        parts = [memory().companions.revised(caller, companion).prompt, reader.briefing(caller).text]
        if caller.settings.mode == "auto":
            parts.append(reader.recall(caller, question, caller.settings.recall_tokens).text)
    return writer.ask("\n\n".join(filter(None, [*parts, phrase("companion.panel")])), question).strip()


def _remember(request: Request, question: str, answers: list[tuple[Companion, str]]) -> None:
    # Asked anew, as the chat may have been made private meanwhile.
    caller = chats.owner(request.context)
    if request.caller.private or not memory().record(caller, USER, question):
        return
    for companion, text in answers:
        speaker = replace(caller, companion=companion.key)
        memory().record(speaker, ASSISTANT, text)
        memory().companions.count_turn(speaker, 0, 0)
