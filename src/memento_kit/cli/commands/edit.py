"""memento edit"""

from memento_kit.cli import prompts
from memento_kit.cli.bodies import BodyFile, edit_in_editor, given_body
from memento_kit.cli.options import (
    Always,
    Area,
    Body,
    Description,
    Errors,
    Id,
    Json,
    Link,
    LookAt,
    NoteReviewBy,
    NoteStatus,
    Title,
    announce,
    open_store,
)
from memento_kit.cli.output import remark, warn
from memento_kit.errors import MementoError
from memento_kit.memory import notes
from memento_kit.memory.note_fields import NoteFields
from memento_kit.reports.note_remarks import general_error_remarks, missing_code_remarks
from memento_kit.reports.stale_remarks import stale_remarks


def edit(
    name: Id,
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
    as_json: Json = False,
) -> None:
    """Change a note or a plan, by flags or in your editor.

    An empty value, as in --area '', takes a key out. --look-at and --error replace the
    whole list.
    """
    store = open_store()
    body = given_body(body, body_file)
    given = NoteFields(title, body, area, description, look_at, link, status)
    given = given._replace(always=always, review_by=review_by, errors=errors)
    if given != NoteFields():
        record = notes.edit(store, name, given)
    elif prompts.interactive():
        record = edit_in_editor(store, name)
    else:
        hint = "Give a flag such as --title or --body, or run this on a terminal for the editor."
        raise MementoError("Nothing was given to change.", hint=hint)
    announce(record, f"Saved {record.id}: {record.path}", as_json)
    if look_at:
        warn(missing_code_remarks(record))
    warn(general_error_remarks(errors or ()))
    if prompts.interactive() and not as_json:
        from memento_kit.cli.stale_notes import offer_to_verify

        offer_to_verify(store, record)
    else:
        for text in stale_remarks(store.workspace, record):
            remark(text)
