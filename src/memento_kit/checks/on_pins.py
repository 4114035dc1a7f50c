"""Pinned notes, which every session pays for."""

from collections.abc import Iterator

from memento_kit.checks.findings import Finding, warning_at
from memento_kit.records.store import Store

_MOST_PINNED = 10


def too_many_pins(store: Store) -> Iterator[Finding]:
    pinned = [note for note in store.pinned_notes() if not note.pack]
    if len(pinned) > _MOST_PINNED:
        message = f"{len(pinned)} notes are pinned, and more than {_MOST_PINNED} crowd every brief."
        hint = "Keep those that bind all work. Unpin the rest: `memento edit ID --no-always`."
        yield warning_at(store, pinned[-1], "always", "too-many-pinned", message, hint)
