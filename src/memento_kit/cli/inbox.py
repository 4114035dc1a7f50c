"""memento inbox"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.options import Json, announce, flag, open_store
from memento_kit.cli.output import complain, remark, say, show_json, table, verbatim
from memento_kit.memory import inbox as proposals
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.workspace.errors import MementoError

Key = Annotated[str, typer.Argument(metavar="KEY", help="As `memento inbox` lists it.")]
_CHOICES = {
    "approve": "Approve",
    "kind": "Approve as another kind",
    "reject": "Reject, which deletes it",
    "skip": "Skip for now",
    "stop": "Stop",
}


def inbox(context: typer.Context, as_json: Json = False) -> None:
    """Approve or reject proposed notes."""
    if context.invoked_subcommand:
        return
    store = open_store()
    waiting = proposals.waiting(store.workspace)
    if as_json:
        show_json([proposal.as_json() for proposal in waiting])
    elif not waiting:
        say("Nothing is waiting.")
    elif prompts.interactive():
        for proposal in waiting:
            if not _settle(proposal):
                break
    else:
        table(("KEY", "KIND", "TITLE"), [(one.key, one.kind, one.record.title) for one in waiting])
        remark("The user decides, with `memento inbox approve KEY` or `memento inbox reject KEY`.")


def _settle(proposal: proposals.Proposal) -> bool:
    """False stops the walk."""
    said = proposal.record
    say(f"\n{proposal.key}  {proposal.kind}  {said.title}", stress=proposal.kind, hang=2)
    for key in filter(said.text, ("source", "link", "date", "area", "description", "look_at")):
        say(f"  {key}: {said.text(key)}", hang=4)
    verbatim(f"\n{proposal.body}")
    choice = prompts.choose("Keep this note?", _CHOICES)
    kind = prompts.choose("As a", {kind: kind for kind in NOTE_KINDS}) if choice == "kind" else None
    try:
        if choice == "reject":
            reject(proposal.key)
        elif choice in ("approve", "kind"):
            approve(proposal.key, kind)
    except MementoError as error:
        complain(error)
    return choice != "stop"


def approve(
    key: Key,
    kind: Annotated[str | None, flag("KIND", "Save it as this kind.", "--kind")] = None,
    as_json: Json = False,
) -> None:
    """Give a proposal an id and put it in the memory."""
    note = proposals.approve(open_store(), key, kind)
    announce(note, f"Added {note.id}: {note.path}", as_json)


def reject(key: Key, as_json: Json = False) -> None:
    """Delete a proposal."""
    proposal = proposals.reject(open_store().workspace, key)
    if as_json:
        return show_json(proposal.as_json() | {"status": "rejected"})
    return say(f"Rejected: {proposal.record.title}")
