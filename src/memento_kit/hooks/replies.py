"""Answers in the shape that each assistant expects."""

from typing import Any

from memento_kit.assistants.catalogue import ASSISTANTS
from memento_kit.hooks.payload import Payload

Reply = dict[str, Any]
NO_OPINION: Reply = {}


def _shaped(payload: Payload, gate: str, fields: Reply) -> Reply:
    assistant = ASSISTANTS[payload.wired_for]
    event = assistant.events[gate].name
    nested = {"hookSpecificOutput": {"hookEventName": event[0].upper() + event[1:]} | fields}
    if assistant.layout != "copilot":
        return nested
    # Only VS Code's older harness names the event, and it wants the nested shape.
    return fields | nested if payload.event else fields


def context(payload: Payload, gate: str, text: str) -> Reply:
    if payload.wired_for == "cursor":
        return {"additional_context": text}
    return _shaped(payload, gate, {"additionalContext": text})


def stop(payload: Payload, why: str, command: str) -> Reply:
    """Ask the user where that is possible. Otherwise deny, and hand them the command."""
    # Cursor does not enforce `ask` for a hook that it borrowed from Claude Code's settings.
    borrowed = payload.sender == "cursor" != payload.wired_for
    decision = "ask" if ASSISTANTS[payload.sender].can_ask and not borrowed else "deny"
    reason = f"memento: this {why}."
    if decision == "deny":
        reason += f" Do not work round this. Ask the user to run it themselves:\n{command}"
    if payload.wired_for == "cursor":
        return {"permission": decision, "user_message": reason, "agent_message": reason}
    if payload.wired_for == "gemini":
        return {"decision": decision, "reason": reason}
    return _shaped(
        payload, "doors", {"permissionDecision": decision, "permissionDecisionReason": reason}
    )


def before_compaction(payload: Payload, text: str) -> Reply:
    replies: dict[str, Reply] = {
        "claude": {"decision": "block", "reason": text},
        "codex": {"continue": False, "stopReason": text, "systemMessage": text},
        "cursor": {"user_message": text},
    }
    return replies.get(payload.wired_for, {"systemMessage": text})
