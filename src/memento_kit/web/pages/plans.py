"""A plan, with what the user needs in order to decide on it."""

from typing import NamedTuple

from memento_kit.errors import MementoError
from memento_kit.memory import plans
from memento_kit.memory.evidence import amendments
from memento_kit.records.record import Record
from memento_kit.records.store import Store


class Evidence(NamedTuple):
    record: Record
    body: str
    amendments: list[str]


def evidence_for(store: Store, plan: Record) -> list[Evidence]:
    filed = plans.evidence_of(store, plan)
    return [Evidence(record, store.body(record), _amendments_of(record)) for record in filed]


def _amendments_of(record: Record) -> list[str]:
    try:
        return [
            f"{entry.action.capitalize()} on {entry.day}: {entry.text('note')}"
            for entry in amendments(record)
        ]
    except MementoError as error:
        return [f"Its amendments cannot be read. {error}"]
