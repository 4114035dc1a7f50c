"""memento add and edit"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.options import Body, Id, Json, Title, announce, flag, open_store, switch
from memento_kit.cli.output import remark, say, show_json
from memento_kit.cli.writing import BodyFile, body_or_editor, from_editor, given_body
from memento_kit.memory import inbox, notes
from memento_kit.memory.guess import guess_kind
from memento_kit.records.kinds import NOTE_KINDS, kind_named
from memento_kit.records.record import Record
from memento_kit.records.store import checked_title
from memento_kit.search.likeness import near_duplicates
from memento_kit.workspace.errors import MementoError

Area = Annotated[str | None, flag("AREA", "A folder, or a label from config.yml.")]
LookAt = Annotated[
    list[str] | None,
    flag("PATH", "Code it depends on: file, folder, glob or file::name. Repeatable."),
]
Description = Annotated[str | None, flag("TEXT", "One line for the index and the brief.")]
Link = Annotated[str | None, flag("URL", "The conversation or page that it came from.")]
Status = Annotated[str | None, flag("STATUS", "Such as proposed, for a decision not yet agreed.")]
Kind = Annotated[
    str | None,
    typer.Argument(
        metavar="[KIND]",
        help=f"{', '.join(NOTE_KINDS)}. Guessed if left out.",
        autocompletion=lambda: list(NOTE_KINDS),
    ),
]


def add(
    kind: Kind = None,
    title: Title = None,
    body: Body = None,
    body_file: BodyFile = None,
    area: Area = None,
    look_at: LookAt = None,
    description: Description = None,
    link: Link = None,
    status: Status = None,
    source: Annotated[str | None, flag("WHO", "manual (the default), agent or import.")] = None,
    propose: Annotated[
        bool, switch("--propose", "Put it in the inbox for the user to approve.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a friction, todo, decision, fact or lesson."""
    store = open_store()
    kind = kind and kind_named(kind, NOTE_KINDS)
    title = checked_title(prompts.given_or_asked(title, "Title", checked_title))
    given = notes.Given(title, None, area, description, look_at, link, status, source)
    notes.new_note_fields(store.workspace, kind or "decision", given)  # Before anything is typed.
    with body_or_editor(given_body(body, body_file)) as text:
        if body is None and body_file is None and not prompts.interactive():
            remark("The note has no text. `--body TEXT` or `--body-file -` gives it one.")
        if not kind:
            kind = guess_kind(title, text)
            remark(f"Guessed that this is a {kind}. To choose, use `memento add KIND`.")
        alike = near_duplicates(store, title, text)
        if propose:
            _announce_proposal(
                inbox.propose(store.workspace, kind, given._replace(body=text)), as_json
            )
        else:
            record = notes.add_note(store, kind, given._replace(body=text))
            announce(record, f"Added {record.id}: {record.path}", as_json)
            _warn_of_missing_code(record)
    for other in alike:
        remark(f"This is much like {other.id} ({other.status}): {other.title}")


def _announce_proposal(proposal: inbox.Proposal, as_json: bool) -> None:
    if as_json:
        return show_json(proposal.as_json())
    return say(f"Proposed, with the key {proposal.key}. The user decides in `memento inbox`.")


def edit(
    name: Id,
    title: Title = None,
    body: Body = None,
    body_file: BodyFile = None,
    area: Area = None,
    look_at: LookAt = None,
    description: Description = None,
    link: Link = None,
    status: Status = None,
    as_json: Json = False,
) -> None:
    """Change a note or a plan, by flags or in your editor.

    An empty value, as in --area '', takes a key out. --look-at replaces the whole list.
    """
    store = open_store()
    given = notes.Given(
        title, given_body(body, body_file), area, description, look_at, link, status
    )
    if given != notes.Given():
        record = notes.edit(store, name, given)
    elif prompts.interactive():
        record = notes.editable(store, name)
        seen = notes.version(store, record)
        with from_editor(store.workspace.read(record.path)) as text:
            record = notes.replace_text(store, record.path, text, seen)
    else:
        hint = "Give a flag such as --title or --body, or run this on a terminal for the editor."
        raise MementoError("Nothing was given to change.", hint=hint)
    announce(record, f"Saved {record.id}: {record.path}", as_json)
    if look_at:
        _warn_of_missing_code(record)


def _warn_of_missing_code(note: Record) -> None:
    for target, fingerprint in note.watches.items():
        if not fingerprint:
            remark(
                f"warning: {target} was not found. Name a file, a folder, a glob or file::name.",
                "warning",
            )
