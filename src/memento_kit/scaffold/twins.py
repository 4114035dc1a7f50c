"""Twins: playbooks and standards that a user already keeps under another spelling of our name."""

import re
from pathlib import PurePosixPath

from memento_kit.governance.rule_files import PROTOCOLS
from memento_kit.scaffold.lock import Lock
from memento_kit.workspace.root import Workspace

# These say what sort of file it is, and are no part of its name.
_SORT_WORDS = ("playbook", "standard", "protocol")


def whole_name(path: str) -> list[str]:
    """The words of a file's name, without letter case, plurals or a word such as "playbook"."""
    words = re.findall(r"[^\W_]+", PurePosixPath(path).stem.lower())
    singular = [word.removesuffix("s") for word in words]
    return [word for word in singular if word not in _SORT_WORDS]


def find_twins(workspace: Workspace, lock: Lock, rendered: dict[str, str]) -> dict[str, str]:
    """The user's twin of each of our files that has one, such as PLANNING_PLAYBOOK.md."""
    if not workspace.holds(PROTOCOLS):
        return {}
    files = (workspace.root / PROTOCOLS).rglob("*.md")
    present = sorted(file.relative_to(workspace.root).as_posix() for file in files)
    users_own = [path for path in present if path not in rendered and path not in lock.files]
    twins = {}
    for ours in rendered:
        if ours.startswith(f"{PROTOCOLS}/") and ours not in present and ours not in lock.files:
            same_name = [path for path in users_own if whole_name(path) == whole_name(ours)]
            if same_name:
                twins[ours] = min(same_name, key=len)
    return twins


def defer_to_twins(rendered: dict[str, str], twins: dict[str, str]) -> dict[str, str]:
    """`rendered` without the files that have twins. Mentions and skills point at the twins."""
    return {
        path: _pointing_at_twins(text, twins)
        for path, text in rendered.items()
        if path not in twins
    }


def _pointing_at_twins(text: str, twins: dict[str, str]) -> str:
    for ours, twin in twins.items():
        text = text.replace(ours, twin)
    return text
