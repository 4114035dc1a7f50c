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

    def register(self, store: Store) -> Record:
        first = shift(today(), self.fields["first_review"]).isoformat()
        return add_control(store, self.fields | {"review_by": first}, self.body, starter=self.name)


def starters(rung: int) -> list[Starter]:
    """Those of this rung and the ones below, in the order of their first reviews."""
    found = []
    for file in (shipped("framework") / "controls").glob("*.md"):
        document = Document(read_text(file))
        if int(document.fields["rung"]) <= rung:
            found.append(Starter(file.stem, document.fields, document.body))
    return sorted(found, key=lambda starter: shift(today(), starter.fields["first_review"]))


def missing_starters(store: Store, rung: int, installed: set[str]) -> list[Starter]:
    """One that was installed once never comes back, whether it was retired or deleted."""
    known = installed | {control.text("starter") for control in store.records("control")}
    return [starter for starter in starters(rung) if starter.name not in known]
