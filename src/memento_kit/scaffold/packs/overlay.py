"""Laying packs over our own text, and taking one out again."""

import re
from collections.abc import Collection, Sequence

from memento_kit.errors import MementoError
from memento_kit.governance.rule_files import DIRECTIVES
from memento_kit.records.kinds import PACKS
from memento_kit.scaffold.changes import FileDecision, current_text, kept
from memento_kit.scaffold.lock import Entry
from memento_kit.scaffold.merge import normalised, unedited
from memento_kit.scaffold.packs.contents import Pack
from memento_kit.scaffold.skills import skills_for_foreign
from memento_kit.workspace.root import Workspace

_USERS_HEADING = "## Project rules\n"


def _markers(name: str) -> tuple[str, str]:
    return f"<!-- memento:begin pack {name} -->\n", f"<!-- memento:end pack {name} -->\n"


def _section(pack: Pack) -> str:
    begin, end = _markers(pack.name)
    rules = pack.rules.strip("\n")
    if re.match("##? ", rules):
        rules = f"## {rules.partition(' ')[2]}"
    else:
        rules = f"## Rules from {pack.name}\n\n{rules}"
    return f"{begin}\n{rules}\n\n{end}\n"


def lay_over(ours: dict[str, str], packs: Sequence[Pack]) -> dict[str, str]:
    """`ours` with the packs' rules, files and skills. Of two files with one path, the later wins."""
    texts = dict(ours)
    for pack in packs:
        texts |= pack.files | skills_for_foreign(pack.files)
    # Above the user's own rules, which so keep the last word and the end of the file.
    above, heading, below = texts[DIRECTIVES].rpartition(_USERS_HEADING)
    sections = "".join(_section(pack) for pack in packs if pack.rules)
    texts[DIRECTIVES] = above + sections + heading + below
    return texts


def notes_that_stay(
    entries: dict[str, Entry], installed: Collection[str]
) -> dict[str, FileDecision]:
    """The notes of a pack that was taken out are records, and may be cited."""
    return {
        path: FileDecision(kept(path), entry)
        for path, entry in entries.items()
        if path.startswith(f"{PACKS}/") and path.split("/")[2] not in installed
    }


def leave_edited_rules(workspace: Workspace, entries: dict[str, Entry], name: str) -> bool:
    """Make a departing pack's section the user's own if they edited it. Returns whether they had.

    Without it in the base, the merge takes the whole section for something that they added.
    """
    entry = entries.get(DIRECTIVES, Entry())
    begin, end = map(re.escape, _markers(name))
    section = rf"(?s){begin}.*?{end}\n?"
    try:
        present = normalised(current_text(workspace, DIRECTIVES) or "")
    except MementoError:
        return False
    ours, theirs = re.search(section, entry.base or ""), re.search(section, present)
    if not entry.base or not ours or (theirs and unedited(ours[0], theirs[0])):
        return False
    entries[DIRECTIVES] = entry._replace(base=entry.base.replace(ours[0], ""))
    return theirs is not None
