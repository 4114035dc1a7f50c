"""memento close, reopen, archive, remove and renumber"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.options import Id, Json, Reason, Yes, announce, flag, open_store, switch
from memento_kit.cli.output import remark, say, show_json
from memento_kit.memory import lifecycle, plans
from memento_kit.memory import renumber as numbering

_AFTER = {
    "resolved": " It stays listed, for its lesson, until you archive it.",
    "superseded": " It names no successor; close it again with --by ID to give it one.",
}


def close(
    name: Id,
    note: Annotated[str | None, flag("TEXT", "How it ended. Added to the text.")] = None,
    by: Annotated[str | None, flag("ID", "The note that supersedes this one.")] = None,
    abandon: Annotated[bool, switch("--abandon", "Give up a todo, or reject a decision.")] = False,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Resolve, finish, supersede or abandon a note."""
    store, account = open_store(), " ".join(filter(None, (reason, note))) or None
    account = prompts.given_or_asked(account, "Why?") if by or abandon else account
    record = lifecycle.end(store, name, account, by, abandon)
    if by and not (successor := store.get(by)).standing:
        remark(f"warning: {successor.id} is itself {successor.status}.", "warning")
    after = f" See {record.text('superseded_by')}." if by else _AFTER.get(record.status, "")
    announce(record, f"{record.id} is {record.status}.{after}", as_json)


def reopen(name: Id, reason: Reason = None, as_json: Json = False) -> None:
    """Undo a close or an archive, or send a claimed plan back."""
    store = open_store()
    if store.get(name).kind == "plan":
        record = plans.reopen(store, name, prompts.given_or_asked(reason, "Why does it go back?"))
    else:
        record = lifecycle.reopen(store, name, reason)
    announce(record, f"{record.id} is {record.status} again.", as_json)


def archive(name: Id, as_json: Json = False) -> None:
    """Hide a note from listings, keeping its text."""
    record = lifecycle.archive(open_store(), name)
    announce(record, f"Archived {record.id}. `memento reopen {record.id}` brings it back.", as_json)


def remove(name: Id, yes: Yes = False, as_json: Json = False) -> None:
    """Delete the text of a note or evidence, leaving a stub for its id."""
    store = open_store()
    record = lifecycle.removable(store, name)
    prompts.confirm(f"Delete the text of {record.id} ({record.title})?", yes)
    record = lifecycle.remove(store, record.path)
    announce(record, f"Removed {record.id}. Git history still has whatever was committed.", as_json)


def renumber(
    path: Annotated[str, typer.Argument(metavar="PATH", help="The file that gets a new id.")],
    as_json: Json = False,
) -> None:
    """Give a record a new id, when two clones took the same one."""
    record, old_id, rewritten, left = numbering.renumber(open_store(), path)
    if as_json:
        places = {"rewritten": list(map(str, rewritten)), "left": list(map(str, left))}
        return show_json(record.as_json() | {"old_id": old_id} | places)
    say(f"{old_id} is now {record.id}: {record.path}")
    for citation in rewritten:
        say(f"  rewritten  {citation}")
    for citation in left:
        say(f"  left       {citation}")
    if record.kind == "control":
        say(f"Runs logged so far stay with {old_id}, for as long as another control has that id.")
    if left:
        say(f"Those left are frozen, or history cannot tell which {old_id} they mean. Check them.")
    return None
