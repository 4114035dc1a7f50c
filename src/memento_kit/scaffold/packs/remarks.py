"""What the user should hear when packs come, change or go."""

from collections.abc import Collection

from memento_kit.governance.rule_files import DIRECTIVES
from memento_kit.scaffold.lock import Entry, Lock
from memento_kit.scaffold.packs.contents import Pack


def pack_remarks(packs: list[Pack], old: Lock, new: Lock, left_rules: Collection[str]) -> list[str]:
    """`left_rules` are the departing packs whose section of the directives stays."""
    changed = [pack for pack in packs if old.packs.get(pack.name) != pack.snapshot]
    remarks = _clashes(packs) if changed else []
    for pack in changed:
        before = old.packs.get(pack.name)
        was = f", and was at {before.short_commit}" if before else ""
        remarks.append(f"The pack {pack.name} is taken at {pack.snapshot.short_commit}{was}.")
        if pack.rules and new.files.get(DIRECTIVES, Entry()).base is None:
            remarks.append(f"{DIRECTIVES} is your own file, so it does not get that pack's rules.")
    for name in old.packs.keys() - new.packs.keys():
        remarks.append(f"The pack {name} is taken out. Its controls and notes stay.")
        if name in left_rules:
            remarks.append("So does its section of the directives, since you edited that.")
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
