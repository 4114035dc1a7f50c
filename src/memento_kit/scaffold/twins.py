"""Playbooks and standards that a user already wrote under another name."""

import re

from memento_kit.records.document import Document
from memento_kit.scaffold.lock import Lock
from memento_kit.workspace.root import Workspace

_PROTOCOLS = "memento/protocols"


def _words(path: str) -> list[str]:
    stem = path.rpartition("/")[2].removesuffix(".md").lower()
    return [word.removesuffix("s") for word in re.findall("[a-z]+", stem)]


def find_twins(workspace: Workspace, lock: Lock, rendered: dict[str, str]) -> dict[str, str]:
    """Our path against the user's, as in planning.md against PLANNING_PLAYBOOK.md."""
    found = (workspace.root / _PROTOCOLS).rglob("*.md") if workspace.holds(_PROTOCOLS) else ()
    present = sorted(file.relative_to(workspace.root).as_posix() for file in found)
    theirs = [path for path in present if path not in rendered and path not in lock.files]
    twins = {}
    for ours in rendered:
        if ours.startswith(f"{_PROTOCOLS}/") and ours not in present and ours not in lock.files:
            alike = [path for path in theirs if _words(ours)[0] in _words(path)]
            if alike:
                twins[ours] = min(alike, key=len)
    return twins


def defer_to_twins(rendered: dict[str, str], twins: dict[str, str]) -> dict[str, str]:
    """Leave ours out, and point each mention and each skill at the user's file."""
    pointers = {
        rendered[ours]: f"{Document(rendered[ours]).head}\nRead `{theirs}` and follow it.\n"
        for ours, theirs in twins.items()
    }
    deferred = {}
    for path, text in rendered.items():
        if path not in twins:
            text = pointers.get(text, text)
            for ours, theirs in twins.items():
                text = text.replace(ours, theirs)
            deferred[path] = text
    return deferred
