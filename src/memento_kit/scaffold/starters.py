"""The controls that each rung brings with it."""

from typing import Any, NamedTuple

from memento_kit.governance.verdicts import add_control
from memento_kit.records.document import Document
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.workspace.clock import shift, today
from memento_kit.workspace.files import read_text, shipped


class Starter(NamedTuple):
    name: str
    fields: dict[str, Any]
    body: str

    @property
    def gate(self) -> str:
        """The name of the hook or workflow that this control stands for, if it does."""
        return str(self.fields.get("gate", ""))

    def register(self, store: Store, **terms: Any) -> Record:
        terms["review_by"] = shift(today(), self.fields["first_review"]).isoformat()
        return add_control(store, self.fields | terms, self.body, starter=self.name, gate=self.gate)


def _shipped() -> list[Starter]:
    """In the order of their first reviews."""
    documents = {
        file.stem: Document(read_text(file))
        for file in (shipped("framework") / "controls").glob("*.md")
    }
    found = (Starter(name, document.fields, document.body) for name, document in documents.items())
    return sorted(found, key=lambda starter: shift(today(), starter.fields["first_review"]))


def starters(rung: int) -> list[Starter]:
    """The written rules of this rung and those below."""
    return [one for one in _shipped() if not one.gate and int(one.fields["rung"]) <= rung]


def gate_starters() -> list[Starter]:
    return [one for one in _shipped() if one.gate]


def missing_starters(store: Store, rung: int, installed: set[str]) -> list[Starter]:
    """One that was installed once never comes back, whether it was retired or deleted."""
    known = installed | {control.text("starter") for control in store.records("control")}
    return [starter for starter in starters(rung) if starter.name not in known]
