"""Showing what init, upgrade and uninstall did, or would do."""

from itertools import groupby

from memento_kit.cli.output import remark, say, show_json, verbatim
from memento_kit.records.record import Record
from memento_kit.scaffold.changes import Change
from memento_kit.scaffold.plan import Plan

_TO_COME = {
    "added": "add",
    "updated": "update",
    "merged": "merge",
    "removed": "remove",
    "kept": "keep",
    "conflict": "conflict",
}


def _heap(change: Change) -> tuple[str, str]:
    """Plain additions and removals in one folder share a line."""
    if change.note or change.action not in ("added", "removed"):
        return change.action, change.path
    folder, marker, _ = change.path.partition("/skills/")
    return change.action, folder + marker if marker else "/".join(folder.split("/")[:-1][:2]) + "/"


def show_changes(plan: Plan, done: bool = True) -> None:
    for (action, folder), heap in groupby(sorted(plan.changes, key=_heap), _heap):
        changes, action = list(heap), action if done else _TO_COME[action]
        if len(changes) > 3 and folder != "/":
            say(f"  {action:<10} {folder} ({len(changes)} files)", stress=action)
            continue
        for change in changes:
            note = f" ({change.note})" if change.note else ""
            say(f"  {action:<10} {change.path}{note}", stress=action, hang=13)


def show_preview(plan: Plan, diff: bool) -> None:
    if diff:
        verbatim("".join(change.diff() for change in plan.changes if change.writes))
    say("This would:")
    show_changes(plan, done=False)
    for step in plan.steps:
        verb, rest = step[0].split(" ", 1)
        say(f"  {verb:<10} {rest}", hang=13)


def run_plan(
    plan: Plan, headline: str, *, dry_run: bool, as_json: bool, diff: bool = False
) -> None:
    records: list[Record] = [] if dry_run else plan.apply()
    if as_json:
        shown = {"rung": plan.config.rung, "dry_run": dry_run, "conflicts": plan.conflicts}
        files = [change.as_json() for change in plan.changes]
        show_json(shown | {"files": files, "records": [record.as_json() for record in records]})
    elif dry_run:
        show_preview(plan, diff)
        say("This was a dry run: nothing was written.")
    else:
        say(headline)
        show_changes(plan)
        for record in records:
            done = "retired" if record.status == "retired" else "recorded"
            say(f"  {done:<10} {record.id} {record.title}", hang=13)
    for change in () if as_json else plan.changes:
        verbatim(change.advice and f"\n{change.advice}")
    for text in plan.remarks:
        remark(text)
