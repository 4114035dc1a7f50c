"""memento control add, amend and retire"""

from collections.abc import Mapping
from typing import Annotated, Any

import typer

from memento_kit.cli.options import Body, Id, Json, Reason, Title, announce, flag, open_store
from memento_kit.cli.output import remark
from memento_kit.cli.prompts import given_or_asked
from memento_kit.governance import verdicts
from memento_kit.governance.control import Control, what_remains
from memento_kit.governance.precedents import precedents
from memento_kit.governance.terms import TERMS
from memento_kit.records.record import Record
from memento_kit.records.store import Store, checked_title
from memento_kit.workspace.clock import today, typed_date

Criterion = Annotated[str | None, flag("TEXT", "What you would see if it were not working.")]
ReviewBy = Annotated[str | None, flag("DATE", "When it will be judged: 2027-01-31, or 90d.")]
Every = Annotated[
    str | None, flag("SPAN", "The time between reviews.", "--every", "--review-every")
]
ReviewWhen = Annotated[str | None, flag("EVENT", "An event that calls for an early review.")]
OwnedBy = Annotated[str | None, flag("NAME", "Who answers for it.")]
Enforcement = Annotated[str | None, flag("HOW", "prose, advise, ask or block.")]
LivesIn = Annotated[list[str] | None, flag("PATH", "Where the rule or hook lives. Repeatable.")]
ExpectRun = Annotated[str | None, flag("SPAN", "Call it silent if it has not run in this time.")]
FailsWhen = Annotated[
    list[str] | None, flag("RULE", "Such as 'block_rate < 1% after 50 runs'. Repeatable.")
]
BlocksOn = Annotated[
    list[str] | None, flag("CODES", "Exit codes that mean a refusal, not a crash.")
]
RunsIn = Annotated[str | None, flag("PLACE", "local, or ci if its runs cannot be seen here.")]
DrillBlocks = Annotated[str | None, flag("COMMAND", "A command that it must refuse.")]
DrillPasses = Annotated[str | None, flag("COMMAND", "A command that it must let through.")]
Area = Annotated[str | None, flag("AREA", "The folder or label that it concerns.")]
Description = Annotated[str | None, flag("TEXT", "One line for listings.")]


def _terms(store: Store, params: Mapping[str, Any]) -> dict[str, Any]:
    """The control's keys among a command's parameters, with typed dates and paths resolved."""
    given = {key: params[key] for key in TERMS if params.get(key) not in (None, (), [])}
    if given.get("review_by"):
        day = typed_date(given["review_by"])
        given["review_by"] = day.isoformat()
        if day < today():
            remark(f"{day} is in the past, so the control is overdue from the start.")
    if "look_at" in given:
        places = (place.partition("::") for place in given["look_at"] if place)
        given["look_at"] = [
            store.workspace.relative(path) + mark + part for path, mark, part in places
        ]
    return {key: list(value) if isinstance(value, tuple) else value for key, value in given.items()}


def ask_essentials(
    title: str | None, criterion: str | None, review_by: str | None
) -> dict[str, Any]:
    return {
        "title": given_or_asked(title, "What is the control?", checked_title),
        "failure_criterion": given_or_asked(criterion, "What would show that it is failing?"),
        "review_by": given_or_asked(review_by, "Review it by (a date, or 90d)", typed_date),
    }


def register(store: Store, params: Mapping[str, Any], body: str = "") -> Record:
    record = verdicts.add_control(store, _terms(store, params), body)
    for source, title, reason, lesson in precedents(store, record):
        remark(
            f"A control like this was retired ({source}): {title}.\n  Why: {reason}\n  Lesson: {lesson}"
        )
    return record


def add(
    context: typer.Context,
    title: Title = None,
    failure_criterion: Criterion = None,
    review_by: ReviewBy = None,
    review_every: Every = None,
    review_when: ReviewWhen = None,
    owner: OwnedBy = None,
    enforcement: Enforcement = None,
    look_at: LivesIn = None,
    expect_run_every: ExpectRun = None,
    fails_when: FailsWhen = None,
    blocks_on: BlocksOn = None,
    runs_in: RunsIn = None,
    drill_blocks: DrillBlocks = None,
    drill_passes: DrillPasses = None,
    area: Area = None,
    description: Description = None,
    body: Body = None,
    as_json: Json = False,
) -> None:
    """Register a rule, hook or gate, with its test and its date."""
    store = open_store()
    params = context.params | ask_essentials(title, failure_criterion, review_by)
    record = register(store, params, body or "")
    sentence = (
        f"Registered {record.id}, to be reviewed by {record.text('review_by')}: {record.path}"
    )
    announce(record, sentence, as_json)


def amend(
    context: typer.Context,
    name: Id,
    reason: Reason = None,
    title: Title = None,
    failure_criterion: Criterion = None,
    review_by: ReviewBy = None,
    review_every: Every = None,
    review_when: ReviewWhen = None,
    owner: OwnedBy = None,
    enforcement: Enforcement = None,
    look_at: LivesIn = None,
    expect_run_every: ExpectRun = None,
    fails_when: FailsWhen = None,
    blocks_on: BlocksOn = None,
    runs_in: RunsIn = None,
    drill_blocks: DrillBlocks = None,
    drill_passes: DrillPasses = None,
    area: Area = None,
    description: Description = None,
    body: Body = None,
    as_json: Json = False,
) -> None:
    """Change a control, or record an edit made by hand.

    An empty value, as in --owner '', takes a key out. Runs are counted afresh from here.
    """
    store = open_store()
    store.get(name, "control")
    reason = given_or_asked(reason, "Why does it change?")
    record = verdicts.amend(store, name, reason, _terms(store, context.params), body)
    announce(record, f"Amended {record.id}.", as_json)


def retire(
    name: Id,
    reason: Reason = None,
    lesson: Annotated[
        str | None, flag("TEXT", "What the next control should learn from it.")
    ] = None,
    replaced_by: Annotated[str | None, flag("ID", "The control that takes its place.")] = None,
    as_json: Json = False,
) -> None:
    """Retire a control, keeping the reason and the lesson."""
    store = open_store()
    store.get(name, "control")
    reason = given_or_asked(reason, "Why retire it?")
    lesson = given_or_asked(lesson, "What is the lesson?")
    record = verdicts.retire(store, name, reason, lesson, replaced_by)
    announce(
        record, f"Retired {record.id}. {what_remains(store.workspace, Control(record))}", as_json
    )
