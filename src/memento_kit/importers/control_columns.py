"""Which column of a register holds which of a control's keys."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from memento_kit.governance.terms import TERM_KEYS
from memento_kit.importers.tables import Row
from memento_kit.text import from_spreadsheet_cell

MAIN_KEYS = ("title", "failure_criterion", "review_by")
# For each key, patterns for the headings that it goes by. Of two columns, the earlier pattern wins.
_HEADINGS: dict[str, tuple[str, ...]] = {
    key: (key.replace("_", " "),) for key in (*TERM_KEYS, "reason", "replaced_by")
} | {
    "id": ("id|control id", "ref|reference", "no|number"),
    "title": ("title|control title", "control|name|control name|rule", "gate|mechanism"),
    "status": ("status", "state"),
    "failure_criterion": (
        "(failure|fail) (criteri(on|a)|conditions?)|falsifiers?|fails if",
        "(kill|retirement) (criteri(on|a)|conditions?)",
        "criteri(on|a)",
    ),
    "review_by": (
        "review by|next review( date| due)?|review due",
        "review( date)?",
        "due( date)?",
        "expires?( on)?|expiry( date)?|expiration( date)?|sunset( date)?",
    ),
    "review_every": ("review (every|frequency|interval)", "every|cadence|frequency|interval"),
    "owner": ("owner|owned by", "responsible", "team"),
    "date": ("date|added|created|registered|date added",),
    "body": ("body|notes?|purpose|rationale",),
    "retired_on": ("retired( on)?",),
    "lesson": ("lessons?( learned)?",),
}
# Our own report works these out, so they are no part of a control.
_DERIVED_HEADINGS = (
    "state|flags|days overdue|postponed|runs|passed|blocked|error|project|has evidence|cost"
    "|reading|latest breach|(before|since) (commits|breaches)|history complete"
    "|pack( removed| differs| withdrawn)?"
)
# A scan's sheet shows these to help whoever fills it in. They are no part of a control either.
SCAN_COLUMNS = ("found_as", "line", "size", "text")
_LONGEST_HEADING = 59


def _words(heading: str) -> str:
    """A heading's words in lower case, without any remark in brackets."""
    return " ".join(re.findall("[a-z]+", re.sub(r"\(.*?\)", "", heading[:200].lower())))


class _Meaning(NamedTuple):
    key: str
    rank: int  # The lowest wins.


def _meaning(heading: str) -> _Meaning | None:
    words = _words(heading)
    for key, patterns in _HEADINGS.items():
        for rank, pattern in enumerate(patterns):
            if re.fullmatch(pattern, words):
                return _Meaning(key, rank)
    return None


def is_header(cells: list[str], header_above: list[str] | None) -> bool:
    """Whether these cells name at least two of the main keys.

    A control may be a "Gate" that is "Due", so below a header they must repeat it, or name all
    three and hold no date.
    """
    meanings = [_meaning(cell) for cell in cells if cell and len(cell) <= _LONGEST_HEADING]
    named = {meaning.key for meaning in meanings if meaning}.intersection(MAIN_KEYS)
    if header_above is None or cells == header_above:
        return len(named) >= 2
    return len(named) == len(MAIN_KEYS) and not any(re.search(r"\d\d", cell) for cell in cells)


def _is_our_report(header: Sequence[str]) -> bool:
    return "days_overdue" in header


def is_scan_sheet(header: Sequence[str]) -> bool:
    return "found_as" in header


def _is_derived(header: Sequence[str], heading: str) -> bool:
    if is_scan_sheet(header):
        return heading in SCAN_COLUMNS
    return _is_our_report(header) and bool(re.fullmatch(_DERIVED_HEADINGS, _words(heading)))


@cache
def _columns_by_key(header: tuple[str, ...]) -> dict[str, list[int]]:
    """The columns that could hold each key, best first."""
    meanings = [
        (meaning, column)
        for column, heading in enumerate(header)
        if (meaning := _meaning(heading)) and not (_is_our_report(header) and heading == "state")
    ]
    columns: dict[str, list[int]] = {}
    for meaning, column in sorted(meanings):
        columns.setdefault(meaning.key, []).append(column)
    return columns


def rival_headings(header: tuple[str, ...]) -> dict[str, list[str]]:
    """For each main key that several columns could hold, their headings, best first."""
    return {
        key: [header[column] for column in columns]
        for key, columns in _columns_by_key(header).items()
        if key in MAIN_KEYS and len(columns) > 1
    }


def cells_by_key(row: Row) -> dict[str, str]:
    """The cells that have text. Those that we have no key for join the body, so that none is lost."""
    unused = {column: from_spreadsheet_cell(cell) for column, cell in enumerate(row.cells)}
    by_key: dict[str, str] = {}
    for key, columns in _columns_by_key(tuple(row.header)).items():
        candidates = columns if key in MAIN_KEYS else columns[:1]
        if filled := [column for column in candidates if unused.get(column)]:
            by_key[key] = unused.pop(filled[0])
    others = []
    for column, cell in unused.items():
        heading = row.header[column] if column < len(row.header) else ""
        if cell and not _is_derived(row.header, heading):
            others.append(f"{heading or 'Other'}: {cell}")
    by_key["body"] = "\n\n".join(filter(None, [by_key.get("body"), *others]))
    return {key: cell for key, cell in by_key.items() if cell}
