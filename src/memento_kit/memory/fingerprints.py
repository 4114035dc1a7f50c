"""Fingerprints of the code that a note depends on.

A target's fingerprint is the digest of its files. For `file::name` a second digest follows, of the
definition alone; the first spares a parse for as long as the file is unchanged.
"""

import os
from collections.abc import Sequence
from typing import Any

from memento_kit.memory.targets import split_target
from memento_kit.memory.tree import Tree
from memento_kit.records.record import Record
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import MIB, digest, read_bytes
from memento_kit.workspace.root import Workspace

MISSING, UNPARSED = "missing", "unparsed"


def files_digest(contents: Sequence[tuple[str, str]]) -> str:
    return digest(os.fsencode("".join(f"{path}\0{blob}\n" for path, blob in contents)))


def source_of(workspace: Workspace, path: str) -> str:
    return read_bytes(workspace.path(path), 4 * MIB).decode("utf-8-sig", "replace")


def definition_digest(workspace: Workspace, path: str, name: str) -> str:
    """A digest, or MISSING, or UNPARSED."""
    from memento_kit.memory.definitions import definition

    try:
        text = definition(path, source_of(workspace, path), name)
    except (SyntaxError, ValueError, RecursionError, MemoryError, OSError, MementoError):
        return UNPARSED
    return MISSING if text is None else digest(text.encode())


def fingerprint(tree: Tree, target: str) -> str | None:
    """None if there is nothing at the target."""
    path, name = split_target(target)
    if not (contents := tree.contents(path)):
        return None
    if not name:
        return files_digest(contents)
    part = definition_digest(tree.workspace, path, name)
    return None if part in (MISSING, UNPARSED) else f"{files_digest(contents)} {part}"


def watch_fields(
    workspace: Workspace,
    targets: Sequence[str],
    keep: Record | None = None,
    tree: Tree | None = None,
) -> dict[str, Any]:
    """The keys that pin `targets` as they are now. Those that `keep` has stay as it has them."""
    tree, old = tree or Tree(workspace, targets), keep.watches if keep else {}
    taken = {target: old.get(target) or fingerprint(tree, target) for target in targets}
    prints = {target: value for target, value in taken.items() if value}
    verified = {} if any(map(old.get, prints)) else {"verified": str(today()) if prints else None}
    return {"fingerprints": prints or None} | verified
