"""Checks on what packs have installed."""

from collections.abc import Iterator

from memento_kit.checks.findings import Finding, warning_in
from memento_kit.checks.our_files import readable_lock
from memento_kit.governance.control import controls_in_force
from memento_kit.governance.pack_link import body_digest, shared_name
from memento_kit.records.pack_notes import installed_pack_at
from memento_kit.records.store import Store
from memento_kit.scaffold.loading import text_if_readable


def twice_registered(store: Store) -> Iterator[Finding]:
    """Two branches that each take a pack's new control give it an id each."""
    first: dict[str, str] = {}
    for control in controls_in_force(store) if store.workspace.config.packs else ():
        name = shared_name(control)
        if name and (other := first.setdefault(name, control.id)) != control.id:
            message = f"{other} and {control.id} are both {name}."
            hint = f"Retire one: `memento control retire {control.id} --replaced-by {other}`."
            yield warning_in(control.record.path, 1, "twin-control", message, hint)


def edited_notes(store: Store) -> Iterator[Finding]:
    workspace = store.workspace
    lock = readable_lock(workspace) if workspace.config.packs else None
    for path, entry in lock.files.items() if lock else ():
        pack = installed_pack_at(workspace, path)
        text = text_if_readable(workspace, path) if pack else None
        if text and entry.base and body_digest(text) != body_digest(entry.base):
            message = f"This note differs from the one in the pack {pack}."
            hint = (
                "Make the change in the pack. Delete this file, and `memento upgrade` restores it."
            )
            yield warning_in(path, 1, "edited-pack-note", message, hint)
