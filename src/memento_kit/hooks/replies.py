"""Answers in the shape that each assistant expects."""

from typing import Any, NamedTuple

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.assistants.dialects import Dialect, Gate, Occasion
from memento_kit.governance.outcomes import Outcome
from memento_kit.hooks.payload import BRIEF_TAG, Payload

Reply = dict[str, Any]
NO_OPINION: Reply = {}
_NO_WAY_ROUND = "Do not work round this."


class Answer(NamedTuple):
    reply: Reply = NO_OPINION
    outcome: Outcome | None = None  # What to log, if there was anything to decide.


def _dialect(payload: Payload) -> Dialect:
    return ASSISTANTS[payload.wired_for].dialect


def _occasion(payload: Payload, gate: Gate) -> Occasion:
    event = payload.event or _dialect(payload).triggers_of(gate)[0].event
    return Occasion(event, event_was_named=bool(payload.event))


def context(payload: Payload, gate: Gate, text: str) -> Reply:
    """Give the model `text`. One that borrowed the hook reads some events only in its own shape."""
    occasion, senders = _occasion(payload, gate), ASSISTANTS[payload.sender].dialect
    return senders.context_reply(occasion, text) | _dialect(payload).context_reply(occasion, text)


def for_subagent(payload: Payload, text: str) -> Reply:
    """Give `text` to a subagent that is about to start."""
    marked = f"<{BRIEF_TAG}>\n{text}</{BRIEF_TAG}>"
    if not payload.delegates:
        return context(payload, Gate.BRIEF, marked)
    task = payload.arguments | {"prompt": f"{marked}\n\n{payload.argument('prompt') or ''}"}
    return {"hookSpecificOutput": {"hookEventName": payload.event, "tool_input": task}}


def stop(payload: Payload, why: str, command: str) -> Reply:
    """Ask the user where that is possible. Otherwise deny, and hand them the command."""
    if payload.can_ask:
        # Where nobody is there to answer, the question becomes a denial with this same text.
        return _decision(payload, "ask", f"this {why}. It needs the user's yes. {_NO_WAY_ROUND}")
    reason = f"this {why}. {_NO_WAY_ROUND} Ask the user to run it themselves:\n{command}"
    return _decision(payload, "deny", reason)


def refuse(payload: Payload, why: str) -> Reply:
    """Deny a command without asking anyone."""
    reason = f"this {why}. {_NO_WAY_ROUND} If it must be run, tell the user why."
    return _decision(payload, "deny", reason)


def _decision(payload: Payload, decision: str, reason: str) -> Reply:
    occasion = _occasion(payload, Gate.DOORS)
    return _dialect(payload).decision_reply(occasion, decision, f"memento: {reason}")


def advise(payload: Payload, why: str) -> Reply:
    """Say what is wrong with a command, and leave it to the user's own permissions."""
    return _dialect(payload).advice_reply(_occasion(payload, Gate.DOORS), f"memento: this {why}.")


def before_compaction(payload: Payload, text: str) -> Reply:
    """Hold the compaction where that is possible, and tell the user `text`."""
    return _dialect(payload).compaction_reply(text)


def notice(payload: Payload, gate: Gate, text: str) -> Reply:
    """Tell the user `text`, and hold nothing up."""
    reply = _dialect(payload).notice_reply(text)
    if ASSISTANTS[payload.sender].dialect.shows_notices:
        return reply
    return reply | context(payload, gate, f"Tell the user: {text}")
