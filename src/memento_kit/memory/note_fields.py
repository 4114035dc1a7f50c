"""Checking what someone says about a note or a plan, through whichever interface."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from memento_kit.errors import MementoError, in_field, one_of
from memento_kit.freshness.targets import checked_targets
from memento_kit.frontmatter.read import is_true
from memento_kit.memory.areas import checked_area
from memento_kit.memory.error_text.words import without_colour
from memento_kit.records.kinds import CLOSED, Kind, Status
from memento_kit.records.store import checked_title
from memento_kit.text import one_line, with_line_feeds
from memento_kit.workspace.clock import typed_date
from memento_kit.workspace.root import Workspace


class Source(StrEnum):
    MANUAL = "manual"
    AGENT = "agent"
    IMPORT = "import"


class NoteFields(NamedTuple):
    """None is not given, and an empty value takes a key out."""

    title: str | None = None
    body: str | None = None
    area: str | None = None
    description: str | None = None
    look_at: Sequence[str] | None = None
    link: str | None = None
    status: str | None = None
    source: str | None = None
    always: bool | None = None
    review_by: str | None = None
    errors: Sequence[str] | None = None
    typed_in: Path | None = None  # The folder that paths run from, if not the current one.


# In the order that they are written.
NOTE_KEYS = (
    *("title", "status", "area", "description", "look_at", "errors"),
    *("always", "review_by", "source", "link"),
)


def checked_fields(workspace: Workspace, kind: Kind, given: NoteFields) -> dict[str, Any]:
    """The front matter for what is given. A key to take out is None."""
    return {
        key: checked_field(workspace, kind, key, getattr(given, key), given.typed_in)
        for key in NOTE_KEYS
        if getattr(given, key) is not None
    }


def checked_field(
    workspace: Workspace, kind: Kind, key: str, typed: Any, typed_in: Path | None = None
) -> Any:
    """One value as it is stored, or None if it is empty."""
    with in_field(key):
        if key == "title":
            return checked_title(typed)
        if key == "status":
            return _settable_status(kind, typed)
        if key == "area":
            return checked_area(workspace, typed, typed_in) or None
        if key == "look_at":
            return checked_targets(workspace, typed, typed_in) or None
        if key == "errors":
            return _only_on_a_note(kind, key, _tidy_errors(typed) or None)
        if key == "source":
            return one_of(typed, Source, "source")
        if key == "always":
            return _only_on_a_note(kind, key, is_true(typed) or None)
        if key == "review_by":
            return _only_on_a_note(kind, key, str(typed_date(typed)) if typed.strip() else None)
        return one_line(typed) or None


def _tidy_errors(typed: Sequence[str]) -> list[str]:
    """Each error once, without the colour codes that a paste from a terminal brings along."""
    errors = (with_line_feeds(without_colour(error)).strip() for error in typed)
    return list(dict.fromkeys(filter(None, errors)))


def _only_on_a_note(kind: Kind, key: str, value: object) -> object:
    if value and not kind.traits.is_note:
        raise MementoError(f"Only a note can have `{key}`, and this is {kind.with_article}.")
    return value


def status_named(kind: Kind, typed: str) -> Status:
    with in_field("status"):
        return one_of(typed, kind.traits.statuses, f"status for {kind.with_article}")


def _settable_status(kind: Kind, typed: str) -> Status:
    """Closing a note and each step of a plan have commands of their own, which record more."""
    status = status_named(kind, typed)
    if kind is Kind.PLAN or status in CLOSED:
        command = "plan" if kind is Kind.PLAN else "close ID"
        message = f"{kind.with_article.capitalize()} cannot be set to {status} here."
        raise MementoError(message, hint=f"Use `memento {command}`.")
    return status
