"""Showing what init, upgrade and uninstall did, or would do."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import typer

from memento_kit.cli import prompts
from memento_kit.cli.output import complain, remark, say, show_json, verbatim
from memento_kit.records.history import written_entries
from memento_kit.records.kinds import Status
from memento_kit.records.record import Record
from memento_kit.scaffold.change_set import ChangeSet, UnfinishedError
from memento_kit.scaffold.changes import Change, FileAction

_PREVIEW_VERBS = {
    FileAction.ADDED: "add",
    FileAction.UPDATED: "update",
    FileAction.MERGED: "merge",
    FileAction.REMOVED: "remove",
    FileAction.KEPT: "keep",
    FileAction.CONFLICT: "conflict",
}
_MOST_LISTED = 3  # More files than this in one folder share a line.
_TOP_FOLDER = "/"


class _Group(NamedTuple):
    action: FileAction
    place: str  # A folder, or the path of a file that always gets a line of its own.


def apply_and_show(
    changes: ChangeSet, headline: str, *, dry_run: bool, as_json: bool, diff: bool = False
) -> None:
    """Make the changes and list them. A dry run only lists them, after their diff if asked."""
    records = [] if dry_run else apply_changes(changes)
    show_changes(changes, records, headline, dry_run=dry_run, as_json=as_json, diff=diff)


def apply_changes(changes: ChangeSet) -> list[Record]:
    try:
        return changes.apply()
    except UnfinishedError as error:
        complain(error)
        raise typer.Exit(1) from None  # Exit code 2 would promise that nothing was written.


def show_changes(
    changes: ChangeSet,
    records: list[Record],
    headline: str,
    *,
    dry_run: bool,
    as_json: bool,
    diff: bool = False,
    more_json: dict[str, Any] | None = None,
) -> None:
    if as_json:
        result = result_json(
            changes.config.rung, dry_run, changes.files, records, changes.conflicts
        )
        show_json(result | (more_json or {}))
    else:
        if dry_run:
            _show_dry_run(changes, diff)
        else:
            _show_done(changes, headline, records)
        for change in changes.files:
            if change.advice:
                verbatim(f"\n{change.advice}")
    for text in changes.remarks:
        remark(text)


def result_json(
    rung: int,
    dry_run: bool,
    files: Sequence[Change] = (),
    records: Sequence[Record] = (),
    conflicts: Sequence[str] = (),
) -> dict[str, Any]:
    return {
        "rung": rung,
        "dry_run": dry_run,
        "conflicts": list(conflicts),
        "files": [change.as_json() for change in files],
        "records": [record.as_json() for record in records],
    }


def confirm_changes(changes: ChangeSet, question: str, default: bool) -> None:
    """List the changes, and go on only with the user's consent."""
    if prompts.interactive():
        _show_preview(changes)
    prompts.confirm(question, yes=False, default=default)


def _show_dry_run(changes: ChangeSet, diff: bool) -> None:
    if diff:
        verbatim("".join(change.diff() for change in changes.writes))
        verbatim("".join(step.diff for step in changes.steps))
    _show_preview(changes)
    say("This was a dry run: nothing was written.")


def _show_preview(changes: ChangeSet) -> None:
    has_news = changes.files or changes.steps
    say("This would:" if has_news else "This would change none of your files.")
    _show_files(changes.files, done=False)
    for step in changes.steps:
        _show_row(step.action, step.subject)


def _show_done(changes: ChangeSet, headline: str, records: list[Record]) -> None:
    say(headline)
    _show_files(changes.files, done=True)
    for record in records:
        _show_row(_what_became_of(record), f"{record.id} {record.title}")


def _what_became_of(record: Record) -> str:
    if record.status == Status.RETIRED:
        return "retired"
    return "amended" if len(written_entries(record.fields)) > 1 else "recorded"


def _show_files(files: list[Change], done: bool) -> None:
    for group, grouped in groupby(sorted(files, key=_group_of), _group_of):
        members = list(grouped)
        verb = group.action if done else _PREVIEW_VERBS[group.action]
        if len(members) > _MOST_LISTED and group.place != _TOP_FOLDER:
            _show_row(verb, f"{group.place} ({len(members)} files)", stress=verb)
            continue
        for change in members:
            note = f" ({change.note})" if change.note else ""
            _show_row(verb, change.path + note, stress=verb)


def _group_of(change: Change) -> _Group:
    """Plain additions and removals are grouped by their folder, at most two levels deep."""
    if change.note or change.action not in (FileAction.ADDED, FileAction.REMOVED):
        return _Group(change.action, change.path)
    *folders, _ = change.path.split("/")
    return _Group(change.action, "/".join(folders[:2]) + "/")


def _show_row(verb: str, subject: str, stress: str = "") -> None:
    say(f"  {verb:<10} {subject}", stress=stress, hang=13)
