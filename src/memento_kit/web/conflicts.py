"""What somebody else changed while a form was open."""

from collections.abc import Mapping
from difflib import unified_diff
from typing import NamedTuple

from memento_kit.web.forms import Form


class Meanwhile(NamedTuple):
    kept: list[str]  # The labels of the fields that only they changed.
    clashes: dict[str, str]  # By label, where both did: a diff from their text to this user's.


def changed_meanwhile(form: Form, present: Mapping[str, str]) -> Meanwhile:
    """Where the form does not say what it showed, every difference may be a clash."""
    mine, shown = form.changes(present), form.shown
    theirs = [key for key in present if shown.get(key) != present[key]]
    return Meanwhile(
        kept=[form.label(key) for key in theirs if key in shown and key not in mine],
        clashes={
            form.label(key): _diff(present[key], mine[key])
            for key in theirs
            if mine.get(key, present[key]) != present[key]
        },
    )


def _diff(theirs: str, mine: str) -> str:
    lines = unified_diff(theirs.splitlines(), mine.splitlines(), lineterm="")
    return "\n".join("…" if line.startswith("@@") else line for line in list(lines)[3:])
