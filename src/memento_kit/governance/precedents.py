"""Retired controls that resemble a new one, here or in the shipped catalogue."""

import re
from typing import NamedTuple

from memento_kit.governance.control import Control
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.search.likeness import likeness
from memento_kit.workspace.files import read_text, shipped

_ALIKE = 0.55
_ENTRY = r"(?m)^## (.*)\n\n- Also called: (.*)\n- What happened: (.*)\n- Lesson: (.*)"


class Precedent(NamedTuple):
    source: str
    title: str
    reason: str
    lesson: str


def precedents(store: Store, new: Record) -> list[Precedent]:
    found = []
    for old in map(Control, store.where("kind = 'control' AND status = 'retired'")):
        whole = (f"{r.title} {r.text('failure_criterion')}" for r in (new, old.record))
        if max(likeness(new.title, old.record.title), likeness(*whole) - 0.2) >= _ALIKE:
            why = old.retirement
            found.append(Precedent(old.id, old.record.title, why["reason"], why["lesson"]))
    catalogue = read_text(shipped("archive") / "retired-controls.md")
    for title, aliases, reason, lesson in re.findall(_ENTRY, catalogue):
        if any(likeness(new.title, name) >= _ALIKE for name in (title, *aliases.split("; "))):
            found.append(Precedent("the catalogue", title, reason, lesson))
    return found[:3]
