"""The memento commands that record a decision, which only the user may take.

A hook cannot afford to load the real parser, so a test holds this reading against it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memento_kit.approvals.word_test import WordTest
from memento_kit.records.kinds import Status, status_word
from memento_kit.workspace.config import split_assignment

# Every other flag of these commands takes a value, which may itself look like a flag.
SWITCHES = frozenset(
    {
        "--json",
        "--yes",
        "--dry-run",
        "--keep",
        "--relock",
        "--always",
        "--no-always",
        "--no-fetch",
        "--help",
    }
)
_WRITE_NOTHING = frozenset({"--dry-run", "--help", "-h"})
_GUARDED_SETTINGS = ("rung", "wire", "one_way_doors", "assistants", "packs")

Flags = Mapping[str, list[str]]


class Invocation(NamedTuple):
    words: list[str]  # The command and its arguments.
    flags: Flags  # Each with the values that it was given.


def _always(flags: Flags) -> bool:
    return True


def _gives_a_verdict(flags: Flags) -> bool:
    return "--keep" in flags or "--postpone" in flags


def _changes_the_gates(flags: Flags) -> bool:
    assignments = [text for text in flags.get("--set", []) if "=" in text]
    keys = [key for key, _ in map(split_assignment, assignments)]
    has_flag = any(flag in flags for flag in ("--rung", "--pack", "--drop-pack", "--answer"))
    return has_flag or any(key in _GUARDED_SETTINGS for key in keys)


def _agrees_to_a_proposal(flags: Flags) -> bool:
    return Status.ACTIVE in map(status_word, flags.get("--status", []))


def _excuses_a_commit(flags: Flags) -> bool:
    return "--commit" in flags


DECISIONS: dict[str, Callable[[Flags], bool]] = {
    "plan approve": _always,
    "plan accept": _always,
    "inbox approve": _always,
    "inbox reject": _always,
    "uninstall": _always,
    "control retire": _always,
    "control amend": _always,
    "control log": _excuses_a_commit,
    "review": _gives_a_verdict,
    "upgrade": _changes_the_gates,
    "edit": _agrees_to_a_proposal,
}


def _parsed(arguments: Sequence[str]) -> Invocation:
    words: list[str] = []
    flags: dict[str, list[str]] = {}
    remaining, after_separator = iter(arguments), False
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if argument == "--":
            after_separator = True
        elif not argument.startswith("-") or (after_separator and argument in _WRITE_NOTHING):
            words.append(argument)
        elif equals or argument in SWITCHES or not argument.startswith("--"):
            flags.setdefault(name, []).append(value)
        else:
            flags.setdefault(name, []).append(next(remaining, ""))
    return Invocation(words, flags)


def is_users_decision(arguments: Sequence[str]) -> bool:
    """Whether `memento` with these arguments would record one."""
    words, flags = _parsed(arguments)
    if _WRITE_NOTHING & flags.keys():
        return False
    decides = DECISIONS.get(" ".join(words[:2])) or DECISIONS.get(" ".join(words[:1]))
    return decides is not None and decides(flags)


def may_be_users_decision(line: WordTest) -> bool:
    """Whether the line holds the words of such a command."""
    return any(line.may_hold("memento", *name.split()) for name in DECISIONS)
