"""Answers /hatch and /companions, off the host's loop."""

import re
from dataclasses import replace
from functools import partial

from ...base.errors import BadInput, Problem
from ...base.model import ASSISTANT, USER
from ...base.prompts import phrase
from ...base.text import clip, counted, day
from ...base.worker import spawn
from ...base.writer import Writer
from ...companions import catalogue, hatching
from ...companions.companions import Card
from ...companions.role import Companion, key_of
from ...companions.roster import intact
from ...entries.echoes import PrivatePart
from ...intake import speakers
from ...intake.caller import Caller
from ...intake.redaction import mask_secrets, split_private
from ..a0 import agents, chats, models, private_part
from ..a0.runtime import memory
from ..hooks import briefing
from .requests import Answer, Request

_USAGE = (
    "Use /companions alone, or with: show NAME, talk NAME, talk none, ask-all QUESTION, primary NAME, "
    "primary none, rename NAME NEW, shuffle NAME, export NAME, import FILE [name], retire NAME."
)
_FILE = re.compile(r"[\"“'](.+?)[\"”'](.*)|(.+?\.json)(\s.*|)|(.+)()", re.DOTALL | re.IGNORECASE)


def hatch(request: Request) -> Answer:
    if not request.arguments:
        lines = tuple(f"{kind}: {role.purpose}" for kind, role in catalogue.roles().items())
        closing = (
            'Type /hatch ROLE [name]. Or have the utility model write one: /hatch "a purpose" [--family N].'
        )
        return Answer("The roles that a companion can have:", lines, closing)
    wanted = hatching.parse(request.arguments)
    made = memory().companions.hatch(request.caller, wanted, lambda: models.utility(request.context))
    return Answer(
        f"Hatched {', '.join(each.name for each in made)}.",
        tuple(f"{each.name}: {each.role.purpose} Tools: {each.role.own_tools}." for each in made),
        f"Type /companions talk {made[0].name} to begin.",
    )


def companions(request: Request) -> Answer:
    verb, rest = request.verb()
    known, caller = memory().companions, request.caller
    match verb:
        case "" | "list" if not rest:
            return _list(known.cards(caller))
        case "show":
            return _show(known.cards(caller, _named(rest))[0])
        case "talk" if rest.lower() == "none":
            _switch_idle(request, "")
            return Answer("You are now talking with the default agent.")
        case "talk":
            _switch_idle(request, (companion := _named(rest)).key)
            return Answer(f"You are now talking with {companion.name}.", closing=companion.role.purpose)
        case "ask-all" | "askall":
            return _ask_all(request, rest)
        case "primary" if rest.lower() in ("none", "off", "clear"):
            known.set_primary(None)
            return Answer("No companion is primary now.")
        case "primary":
            known.set_primary(companion := _named(rest))
            return Answer(f"{companion.name} is primary: its goals and notes open every new chat.")
        case "rename":
            return _rename(rest)
        case "shuffle":
            new = hatching.shuffled(old := intact(_named(rest)), known.roster.taken())
            known.roster.rename(replace(old, role=new.role), new.name)
            voices = (f"Voice: {new.role.voice}", f"Before: {old.role.voice}")
            return Answer(f"{old.name} is now {new.name}, with its memory and its chats.", voices)
        case "export":
            path, notes = known.export(caller, companion := _named(rest))
            return Answer(f"Exported {companion.name}, with {counted(notes, 'note')}, to {path}")
        case "import" if found := _FILE.fullmatch(rest):
            file, name = (part.strip() for part in found.groups() if part is not None)
            card = known.cards(caller, known.import_from(caller, file, hatching.unquoted(name)))[0]
            tools = card.companion.role.own_tools
            return Answer(f"Imported {card.companion.name}.", (_line(card),), f"Its tools: {tools}.")
        case "retire":
            return _retire(_named(rest))
    raise BadInput(_USAGE)


def _named(name: str) -> Companion:
    return memory().companions.roster.find(hatching.unquoted(name))


def _list(cards: list[Card]) -> Answer:
    if not cards:
        return Answer("There are no companions yet. /hatch lists the roles.")
    closing = "/companions show NAME tells more, and /companions talk NAME begins a talk."
    return Answer(f"{counted(len(cards), 'companion')}:", tuple(map(_line, cards)), closing)


def _line(card: Card) -> str:
    companion = card.companion
    marks = [companion.kind or "purpose-made", *(["primary"] if card.is_primary else [])]
    return f"{companion.name} ({', '.join(marks)}): {companion.fault or card.record}"


def _show(card: Card) -> Answer:
    companion, role = card.companion, card.companion.role
    lines = [
        f"Mood: {card.record.mood}. Confidence: {card.record.confidence}.",
        *(f"Purpose: {role.purpose}", f"Voice: {role.voice}", f"Attends to: {role.attention}"),
        *(f"Declines: {role.declines}", f"Tools: {role.own_tools}"),
        *(f"{str(note.data.get('type') or 'note').capitalize()}: {note.text}" for note in card.notes),
        *(
            f"Revised on {day(each.entry.time)} (entry {each.entry.key}): {each.reason}"
            for each in card.revisions
        ),
    ]
    closing = f"Its profile is {companion.key}."
    return Answer(_line(card), () if companion.fault else tuple(lines), closing, picture=card.portrait)


def _switch_idle(request: Request, profile: str) -> None:
    context = request.context
    # Over HTTP it is this very command that runs.
    if request.in_browser and context.is_running():
        raise BadInput("The agent is still at work. Try again when it has answered.")
    agents.switch(context, profile)


def _rename(rest: str) -> Answer:
    roster, words = memory().companions.roster, rest.split()
    known = {key_of(name) for each in roster.all() for name in (each.name, each.key, each.kind)}
    for length in range(len(words) - 1, 0, -1):
        if key_of(old := hatching.unquoted(" ".join(words[:length]))) in known:
            has_to = words[length].lower() == "to" and words[length + 1 :]
            new = words[length + 1 if has_to else length :]
            renamed = roster.rename(before := _named(old), hatching.unquoted(" ".join(new)))
            return Answer(f"{before.name} is now {renamed.name}, with its memory and its chats.")
    raise BadInput("Use /companions rename NAME NEW, with a name that /companions lists.")


def _retire(companion: Companion) -> Answer:
    if agents.default_profile() == companion.key:
        raise BadInput(
            f"{companion.name} is Agent Zero's default profile. Choose another in the settings first."
        )
    place = memory().companions.retire(companion)
    for context in chats.everyone():
        if agents.profile_of(context) == companion.key:
            agents.switch(context, "")
            chats.save(context)
    return Answer(
        f"Retired {companion.name}. Its chats go on with the default agent, and its notes stay in memory.",
        closing=f"To restore it, move {place} back to usr/agents/{companion.key}.",
    )


def _ask_all(request: Request, question: str) -> Answer:
    """Ask each companion, with one call to the chat model and no tools."""
    context, everyone = request.context, [each for each in memory().companions.roster.all() if not each.fault]
    if not question:
        raise BadInput("Give the question, such as: /companions ask-all Should I take the job?")
    if not everyone:
        raise BadInput("There are no companions yet. /hatch lists the roles.")
    resident = chats.caller(context, speakers.default_sender(context.id, chats.memo(context)))
    if not (resident and resident.is_owner):
        raise BadInput("Ask this in a chat of your own: the answers draw on your memory.")
    private_part.note_passages(context, question)
    caller, writer = chats.owner(context), models.chat(context)
    heading = f"Asking {counted(len(everyone), 'companion')}: {clip(question, 100)}"
    chats.show(context, heading, question)
    may_read = bool(briefing.stamp(context, caller))
    asked = mask_secrets(question, caller.settings.secrets)

    def consult(companion: Companion) -> tuple[str, bool]:
        own = replace(caller, companion=companion.key)
        try:
            return _consult(own, companion, asked, writer, may_read), True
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


def _consult(caller: Caller, companion: Companion, question: str, writer: Writer, may_read: bool) -> str:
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
    public, passages = split_private(question)
    for companion, text in answers:
        speaker = replace(caller, companion=companion.key)
        if not PrivatePart(passages, (), [public], is_whole=True).objection(text):
            memory().record(speaker, ASSISTANT, text)
        memory().companions.count_turn(speaker, 0, 0)
