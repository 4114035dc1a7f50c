"""memento add"""

from typing import Annotated

import typer

from memento_kit.cli import prompts
from memento_kit.cli.bodies import BodyFile, body_or_editor, given_body
from memento_kit.cli.options import (
    Always,
    Area,
    Body,
    Description,
    Errors,
    Json,
    Link,
    LookAt,
    NoteReviewBy,
    NoteStatus,
    Title,
    announce,
    flag,
    open_store,
    switch,
)
from memento_kit.cli.output import remark, say, show_json, warn
from memento_kit.memory import inbox, notes
from memento_kit.memory.note_fields import NoteFields
from memento_kit.records.kinds import NOTE_KINDS, Kind, kind_named
from memento_kit.records.store import Store, checked_title
from memento_kit.reports.note_remarks import (
    duplicate_remarks,
    general_error_remarks,
    guess_remark,
    missing_code_remarks,
)

KindArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="[KIND]",
        help=f"{', '.join(NOTE_KINDS)}. Guessed if left out.",
        autocompletion=lambda: list(NOTE_KINDS),
    ),
]


def add(
    kind: KindArgument = None,
    title: Title = None,
    body: Body = None,
    body_file: BodyFile = None,
    area: Area = None,
    look_at: LookAt = None,
    errors: Errors = None,
    description: Description = None,
    link: Link = None,
    status: NoteStatus = None,
    always: Always = None,
    review_by: NoteReviewBy = None,
    source: Annotated[str | None, flag("WHO", "manual (the default), agent or import.")] = None,
    propose: Annotated[
        bool, switch("--propose", "Put it in the inbox for the user to approve.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write a friction, todo, decision, fact or lesson."""
    store = open_store()
    kind = kind and kind_named(kind, NOTE_KINDS)
    title = prompts.given_or_asked(title, "Title", checked_title)
    given = NoteFields(title, None, area, description, look_at, link, status, source)
    given = given._replace(always=always, review_by=review_by, errors=errors)
    body = given_body(body, body_file)
    if body is None:
        # So that nobody types a text for a note that would then be refused.
        notes.check_new_note(store.workspace, kind or Kind.DECISION, given)
        if not prompts.interactive():
            remark("The note has no text. `--body TEXT` or `--body-file -` gives it one.")
    with body_or_editor(body) as text:
        save = _propose if propose else _add
        save(store, kind, given._replace(body=text), as_json)
    warn(general_error_remarks(errors or ()))


def _add(store: Store, kind: str | None, given: NoteFields, as_json: bool) -> None:
    added = notes.add_note(store, kind, given)
    if added.kind_was_guessed:
        _tell_of_guess(added.record.kind)
    announce(added.record, f"Added {added.record.id}: {added.record.path}", as_json)
    warn(missing_code_remarks(added.record))
    for text in duplicate_remarks(added.near_duplicates):
        remark(text)


def _propose(store: Store, kind: str | None, given: NoteFields, as_json: bool) -> None:
    proposed = inbox.propose(store, kind, given)
    proposal = proposed.proposal
    if proposed.kind_was_guessed:
        _tell_of_guess(proposal.kind)
    if as_json:
        show_json(proposal.as_json())
    else:
        say(f"Proposed, with the key {proposal.key}. The user decides in `memento inbox`.")
    for text in duplicate_remarks(proposed.near_duplicates):
        remark(text)


def _tell_of_guess(kind: str) -> None:
    remark(f"{guess_remark(kind)} To choose, use `memento add KIND`.")
