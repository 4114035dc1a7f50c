"""What the user should hear when packs come, change or go."""

from collections.abc import Collection

from memento_kit.governance.rule_files import DIRECTIVES
from memento_kit.records.document import Document
from memento_kit.records.pack_notes import pack_place
from memento_kit.records.record import read_record
from memento_kit.records.store import Store
from memento_kit.scaffold.loading import text_if_readable
from memento_kit.scaffold.lock import Entry, Lock
from memento_kit.scaffold.packs.contents import Pack


def pack_remarks(
    store: Store, packs: list[Pack], old: Lock, new: Lock, left_rules: Collection[str]
) -> list[str]:
    """`left_rules` are the departing packs whose section of the directives stays."""
    changed = [pack for pack in packs if old.packs.get(pack.name) != pack.snapshot]
    remarks = _clashes(packs) if changed else []
    for pack in changed:
        before = old.packs.get(pack.name)
        was = f", and was at {before.short_commit}" if before else ""
        remarks.append(f"The pack {pack.name} is taken at {pack.snapshot.short_commit}{was}.")
        if not before:
            remarks += _already_here(store, pack)
        if pack.rules and new.files.get(DIRECTIVES, Entry()).base is None:
            remarks.append(f"{DIRECTIVES} is your own file, so it does not get that pack's rules.")
    for name in old.packs.keys() - new.packs.keys():
        remarks.append(f"The pack {name} is taken out. Its controls and notes stay.")
        if name in left_rules:
            remarks.append("So does its section of the directives, since you edited that.")
    return remarks


def _already_here(store: Store, pack: Pack) -> list[str]:
    """The project that a pack was made from has its rules and notes twice."""
    remarks = []
    directives = (text_if_readable(store.workspace, DIRECTIVES) or "").splitlines()
    if any(
        line.startswith(("- ", "* ")) and line in directives for line in pack.rules.splitlines()
    ):
        remarks.append(f"Some rules of {pack.name} are in your directives too. Delete your copies.")
    for path, text in pack.files.items():
        if place := pack_place(path):
            for note in store.with_title(read_record(path, Document(text)).title):
                if note.standing and note.kind.traits.is_note and not pack_place(note.path):
                    remarks.append(
                        f"{note.id} is in the pack too: "
                        f"`memento close {note.id} --by {place.id} --reason TEXT`."
                    )
    return remarks


def _clashes(packs: list[Pack]) -> list[str]:
    """A remark on each file that two packs bring."""
    owners: dict[str, str] = {}
    remarks = []
    for pack in packs:
        for path in pack.files:
            if path in owners:
                remarks.append(
                    f"{path} comes from {pack.name}, in place of that of {owners[path]}."
                )
            owners[path] = pack.name
    return remarks
