"""Deciding, file by file, how a new render meets what the user has."""

from pathlib import Path

from memento_kit.records.kinds import ACTIVE, WORKING_CONTEXT
from memento_kit.scaffold.blocks import place_block, remove_block
from memento_kit.scaffold.changes import Change, current_text, kept, rewrite
from memento_kit.scaffold.lock import Entry
from memento_kit.scaffold.merge import descends_from, merge, plain, unedited
from memento_kit.workspace.errors import CONFLICT, MementoError
from memento_kit.workspace.files import conflict_line
from memento_kit.workspace.root import Workspace

# Written once, and the user's from then on.
SEEDS = (
    f"{WORKING_CONTEXT}/CURRENT_FOCUS.md",
    f"{WORKING_CONTEXT}/STATUS.md",
    f"{ACTIVE}/CHARTER.md",
)
Outcome = tuple[Change, Entry | None]


def is_host(path: str) -> bool:
    return "/" not in path


def reconcile(
    workspace: Workspace, old: dict[str, Entry], rendered: dict[str, str], renames: dict[str, str]
) -> tuple[list[Change], dict[str, Entry]]:
    """The changes to make, and the lock's entries once they are made. Nothing is written."""
    old = dict(old)
    moves = _follow_renames(workspace, old, rendered, renames)
    changes, entries = [], {}
    handled: set[Path] = set()
    # Where two names are links to one file, the first wins. GEMINI.md's import suits Claude too.
    paths = sorted({*rendered, *old}, key=lambda p: (p not in rendered, p == "CLAUDE.md", p))
    for path in paths:
        source = moves.get(path, path)
        try:
            if (real := workspace.path(source)) in handled:
                continue
            handled.add(real)
            text = current_text(workspace, source)
            change, entry = _decide(path, text, old.get(path), rendered.get(path))
        except MementoError as error:
            change, entry = kept(path, f"{error.message} {error.hint}".strip()), old.get(path)
        if change.writes and (line := conflict_line(change.before or "")):
            hint = "Settle the conflict, delete the markers, and run this again."
            raise MementoError(CONFLICT, hint=hint, path=source, line=line)
        if source != path and change.after is not None:
            change = change._replace(moved_from=source, note=f"was {source}")
        if change.writes or change.note:
            changes.append(change)
        if entry:
            entries[path] = entry
    return changes, entries


def _follow_renames(
    workspace: Workspace, old: dict[str, Entry], rendered: dict[str, str], renames: dict[str, str]
) -> dict[str, str]:
    """Hand each renamed file's entry to its new name. Returns the files that must move."""
    moves = {}
    for source in [path for path in old if path in renames and path not in rendered]:
        target = source
        for _ in renames:
            target = renames.get(target, target)
        if target in rendered and not (workspace.holds(source) and workspace.holds(target)):
            old.setdefault(target, old.pop(source))
            if workspace.holds(source):
                moves[target] = source
    return moves


def _decide(path: str, text: str | None, entry: Entry | None, new: str | None) -> Outcome:
    if new is None:
        return _drop(path, text, entry or Entry())
    if is_host(path):
        return place_block(path, text, entry, new)
    if entry is None:
        return _introduce(path, text, new)
    if entry.base is None:
        return kept(path, ""), entry
    if text is None:  # The user deleted it.
        return kept(path, ""), Entry(new)
    merged = merge(entry.base, text, new)
    action = (
        "conflict" if merged.conflict else "updated" if unedited(entry.base, text) else "merged"
    )
    return Change(path, action, text, merged.text), Entry(new)


def _introduce(path: str, text: str | None, new: str) -> Outcome:
    entry = Entry() if path in SEEDS else Entry(new)
    if text is None:
        return rewrite(path, None, new), entry
    if plain(text) == new:
        return kept(path, ""), entry
    # Merging later revisions into a file that was never ours could only end in conflicts.
    return kept(path, "already there"), entry if descends_from(new, text) else Entry()


def _drop(path: str, text: str | None, entry: Entry) -> Outcome:
    if is_host(path):
        return remove_block(path, text, entry), None
    if entry.base is None or text is None:
        return kept(path, ""), entry
    if unedited(entry.base, text):
        return rewrite(path, text, None), None
    note = "" if entry.dropped else "no longer installed, but it holds your edits"
    return kept(path, note), entry._replace(dropped=True)
