"""The `history` list of a record: who did what, and when."""

from datetime import MAXYEAR, datetime, timedelta
from typing import Any, NamedTuple

from memento_kit.records.document import Document
from memento_kit.workspace import clock
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.yaml_read import as_text


class Event(NamedTuple):
    at: datetime
    action: str
    values: dict[str, Any]

    @property
    def day(self) -> str:
        return self.at.date().isoformat()

    def text(self, key: str) -> str:
        return as_text(self.values.get(key))

    def __str__(self) -> str:
        who = f" by {self.text('by')}" if self.text("by") else ""
        told = (key for key in self.values if key not in ("at", "action", "by", "status", "digest"))
        details = "; ".join(f"{key}: {self.text(key) or 'cleared'}" for key in told)
        return f"{self.day} {self.action}{who}" + (f" ({details})" if details else "")


def events(fields: dict[str, Any]) -> list[Event]:
    """Entries in time order, whatever order a merge left them in."""
    entries = fields.get("history") or []
    if not isinstance(entries, list) or not all(isinstance(e, dict) and "at" in e for e in entries):
        hint = "Write each as `- {at: 2027-01-31T09:00:00Z, action: kept}`, or restore it from git."
        raise MementoError("The history is not a list of entries with a time.", hint=hint)
    distinct = {repr(entry): entry for entry in entries}.values() if entries[1:] else entries
    found = [
        Event(clock.parse_moment(as_text(e["at"])), as_text(e.get("action")), e) for e in distinct
    ]
    # Two branches may each register the same hand-written control; both come before any verdict.
    return sorted(found, key=lambda event: (event.action != "registered", event.at))


def with_event(document: Document, action: str, by: str, **values: Any) -> Document:
    """`document` with one more entry, stamped after the others even if the clock is behind."""
    earlier = [event.at for event in events(document.fields)]
    if any(moment.year == MAXYEAR for moment in earlier):
        raise MementoError(
            f"The history has an entry from the year {MAXYEAR}.", hint="Correct its time."
        )
    after = [moment + timedelta(seconds=1) for moment in earlier]
    entry = {"at": clock.stamp(max([clock.now(), *after])), "action": action, "by": by}
    said = {key: value for key, value in values.items() if value is not None}
    return document.with_items("history", [entry | said])
