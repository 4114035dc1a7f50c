"""The keys of a control, each with the one way to read its value."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from memento_kit.governance.rules import parse_rule
from memento_kit.records.store import checked_title
from memento_kit.workspace.clock import parse_date, parse_span
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.yaml_read import as_line, as_list, as_text

ENFORCEMENTS = ("prose", "advise", "ask", "block")
DEFAULT_REVIEW_EVERY = "90d"
# Changing one of these without a history entry moves the goalposts.
GOALPOSTS = ("status", "failure_criterion", "review_by", "fails_when", "expect_run_every")


@cache
def _rule(text: str) -> str:
    return str(parse_rule(text))


def _exit_codes(value: Any) -> list[int]:
    codes = [code for item in as_list(value) for code in as_list(item)]
    for code in codes:
        if not (code.isdecimal() and len(code) < 4 and 0 < int(code) < 256):
            raise MementoError(f"{code!r} is not a failing exit code.", hint="Use 1 to 255.")
    return [int(code) for code in codes]


_READERS: dict[str, Callable[[Any], Any]] = {
    "title": lambda value: checked_title(as_text(value)),
    "status": lambda value: as_text(value).lower(),
    "area": as_line,
    "description": as_line,
    "owner": as_line,
    "enforcement": lambda value: one_of(as_text(value), ENFORCEMENTS, "enforcement"),
    "failure_criterion": as_line,
    "review_by": lambda value: parse_date(as_text(value)).isoformat(),
    "review_every": lambda value: parse_span(as_text(value)),
    "review_when": as_line,
    "expect_run_every": lambda value: parse_span(as_text(value)),
    "fails_when": lambda value: list(map(_rule, as_list(value))),
    "blocks_on": _exit_codes,
    "runs_in": lambda value: one_of(as_text(value), ("local", "ci"), "place to run"),
    "drill_blocks": as_text,
    "drill_passes": as_text,
    "look_at": as_list,
}
TERMS = tuple(_READERS)


def read_term(key: str, value: Any) -> Any:
    """The value in its one spelling, or None if it is empty."""
    blank = not value or (isinstance(value, str) and value.isspace())
    return None if blank else _READERS[key](value) or None


def read_terms(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: read_term(key, values[key]) for key in TERMS if key in values}
