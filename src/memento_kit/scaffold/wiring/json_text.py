"""Adding to and taking from JSON as text, so that every other byte stays where it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from memento_kit.workspace.text import newline_of, with_newline

Step = str | int
_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,:\ufeff]*")


class _Span(NamedTuple):
    start: int  # Of the key, in an object.
    value: int
    end: int


def _skip(text: str, position: int) -> int:
    match = _BETWEEN.match(text, position)
    return match.end() if match else position


def _members(text: str, opening: int) -> tuple[dict[Step, _Span], int]:
    """The members of the object or array that opens at `opening`, and where it closes."""
    members: dict[Step, _Span] = {}
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        start, key = position, len(members)
        if text[opening] == "{":
            key, position = _DECODER.raw_decode(text, position)
            position = _skip(text, position)
        end = _DECODER.raw_decode(text, position)[1]
        members[key] = _Span(start, position, end)
        position = _skip(text, end)
    return members, position


def _find(text: str, path: Sequence[Step]) -> int:
    position = _skip(text, 0)
    for step in path:
        position = _members(text, position)[0][step].value
    return position


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def blank_inside(text: str, path: Sequence[Step]) -> str | None:
    """The white space in an empty object or array; None if it has members."""
    opening = _find(text, path)
    members, closing = _members(text, opening)
    return None if members else text[opening + 1 : closing]


def insert(text: str, path: Sequence[Step], key: str | None, value: Any) -> str:
    """Add a last member to the object at `path`, or with no key, to the array there."""
    opening = _find(text, path)
    members, closing = _members(text, opening)
    unit = (re.findall(r'(?m)^([ \t]+)"', text) or ["  "])[0]
    outer, last = _indent_at(text, opening), max(members.values(), default=None)
    indent = outer + unit
    member = (f"{json.dumps(key)}: " if key else "") + json.dumps(value, indent=unit)
    lines = f"\n{member}".replace("\n", f"\n{indent}")
    if last:
        return text[: last.end] + with_newline(f",{lines}", newline_of(text)) + text[last.end :]
    return (
        text[: opening + 1] + with_newline(f"{lines}\n{outer}", newline_of(text)) + text[closing:]
    )


def remove(text: str, path: Sequence[Step], blank: str = "") -> str:
    """Take out the member at `path`. If it was the only one, `blank` is what stays inside."""
    opening = _find(text, path[:-1])
    members, closing = _members(text, opening)
    spans, gone = sorted(members.values()), members[path[-1]]
    if len(spans) == 1:
        return text[: opening + 1] + blank + text[closing:]
    if at := spans.index(gone):
        return text[: spans[at - 1].end] + text[gone.end :]
    return text[: gone.start] + text[spans[1].start :]
