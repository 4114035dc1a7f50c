"""A note of the upgrade under way, so that one that was killed is not merged a second time.

The lock is written last. Until then it names the old base for files that already hold the new text.
"""

from contextlib import suppress

from memento_kit.scaffold.changes import Change, as_bytes, current_text
from memento_kit.scaffold.lock import DAMAGE, Lock, entry_json
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import digest
from memento_kit.workspace.root import Workspace

_FILE = "upgrade.json"


def _fingerprint(text: str | None) -> str:
    return "" if text is None else digest(as_bytes(text))


def begin(workspace: Workspace, changes: list[Change], new: Lock) -> None:
    steps = workspace.recall(_FILE)
    steps = steps if isinstance(steps, dict) else {}
    for change in changes:
        if not change.perform:
            entry = new.files.get(change.path)
            line = entry_json(change.path, entry) if entry else None
            if change.path in new.wired:
                line = {"wired": change.path, "was": new.wired[change.path]}
            steps[change.path] = [_fingerprint(change.after), line]
    workspace.remember(_FILE, steps)


def finish(workspace: Workspace) -> None:
    if file := workspace.state_file(_FILE):
        file.unlink(missing_ok=True)


def catch_up(workspace: Workspace, lock: Lock) -> None:
    """Bring `lock` up to date with each step that a killed run had completed."""
    with suppress(MementoError, *DAMAGE):
        for path, (fingerprint, line) in workspace.recall(_FILE).items():
            if fingerprint == _fingerprint(current_text(workspace, path)):
                lock.files.pop(path, None)
                if line:
                    lock.take(line)
