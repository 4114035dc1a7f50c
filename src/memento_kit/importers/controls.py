"""A register of controls, in CSV or a Markdown table."""

import re
from pathlib import Path
from typing import Any

from memento_kit.governance.terms import TERMS, read_term
from memento_kit.importers.drafts import Draft, Reading, unique_key
from memento_kit.importers.tables import tables
from memento_kit.records.ids import is_id, normal_id
from memento_kit.records.store import TITLE_LIMIT
from memento_kit.workspace.clock import day_first_in, parse_date
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import from_inert, one_line, shorten

_NAMES = {
    "id": "id|control id|ref|reference|no|number",
    "title": "title|control|name|control name|control title|rule|gate|mechanism",
    "failure_criterion": "(failure|fail|kill|retirement) (criteri(on|a)|conditions?)"
    "|falsifiers?|criteri(on|a)|fails if",
    "review_by": "review by|(next )?review( date| due)?|expires?( on)?|expiry( date)?"
    "|expiration( date)?|due( date)?|sunset( date)?",
    "review_every": "review every|every|cadence|(review )?(frequency|interval)",
    "owner": "owner|owned by|responsible|team",
    "date": "date|added|created|registered|date added",
    "body": "body|notes?|purpose|rationale",
    "retired_on": "retired( on)?",
    "lesson": "lessons?( learned)?",
} | {key: key.replace("_", " ") for key in ("reason", "replaced_by")}
_NAMES |= {key: key.replace("_", " ") for key in TERMS if key not in _NAMES}
# Our own report works these out, so they are no part of a control.
_DERIVED = r"state|flags|days overdue|postponed|runs|passed|blocked|error|project"
_DATES = ("review_by", "date", "retired_on")
_ENDED = r"\W*(retired|killed|removed|inactive|deprecated|dropped|disabled"
_ENDED += r"|cancell?ed|withdrawn|superseded|ended|off\b)"
_CADENCES = {
    "weekly": "1w",
    "monthly": "1m",
    "quarterly": "3m",
    "yearly": "1y",
    "annually": "1y",
    "annual": "1y",
}


def _bare(heading: str) -> str:
    return " ".join(re.findall("[a-z]+", re.sub(r"\(.*?\)", "", heading[:200].lower())))


def _column(heading: str) -> str | None:
    return next((key for key, names in _NAMES.items() if re.fullmatch(names, _bare(heading))), None)


def is_header(cells: list[str]) -> bool:
    named = {_column(cell) for cell in cells if 0 < len(cell) < 60}
    return len(named & {"title", "failure_criterion", "review_by"}) > 1


def _by_key(header: list[str], cells: list[str]) -> dict[str, str]:
    """Columns that we have no key for go into the body, so that nothing is lost."""
    said: dict[str, str] = {}
    rest, ours = [], "days_overdue" in header
    for heading, cell in zip(header + ["Other"] * len(cells), map(from_inert, cells), strict=False):
        key = "status" if _bare(heading) == "state" and not ours else _column(heading)
        if key and key not in said:
            said[key] = cell
        elif cell and not (ours and re.fullmatch(_DERIVED, _bare(heading))):
            rest.append(f"{heading or 'Other'}: {cell}")
    said["body"] = "\n\n".join(filter(None, [said.get("body"), *rest]))
    return {key: text for key, text in said.items() if text}


def read(reading: Reading, file: Path) -> None:
    source, text = reading.name(file), reading.text(file)
    try:
        found = (
            tables(text, file.suffix.lower() in (".md", ".markdown"), is_header)
            if text is not None
            else ()
        )
        rows = [(line, _by_key(header, cells)) for header, (line, cells) in found]
    except MementoError as error:
        reading.problems.append(error.at(source))
        return
    day_first = day_first_in([said.get(key, "") for _, said in rows for key in _DATES])
    seen: dict[str, int] = {}
    for line, said in rows:
        if not said.keys() & {"title", "failure_criterion", "review_by"}:
            reading.skip(source, "this row names no control", line)
            continue
        errors: list[MementoError] = []
        draft = _draft(said, day_first, errors)
        draft.source, draft.line = source, line
        draft.key = unique_key(draft.id or draft.fields.get("title", ""), seen)
        if later := said.get("replaced_by"):
            draft.successor = (source, normal_id(later))
        reading.problems += [error.at(source, line) for error in errors]
        if draft.fields["status"] == "active" and said.get("status", "active").lower() != "active":
            reading.doubt(source, f"the status {said['status']!r} was taken to mean active", line)
        reading.drafts.append(draft)
    if text is not None and not rows:
        reading.skip(source, "there is no row below its header")


def _draft(said: dict[str, str], day_first: bool | None, errors: list[MementoError]) -> Draft:
    status, title = said.get("status", "").lower(), one_line(said.get("title", ""))
    retired = bool(re.match(_ENDED, status))
    notes = [said.get("body", ""), title * (len(title) > TITLE_LIMIT)]
    notes.append(f"Status: {said['status']}" if status not in ("", "active", "retired") else "")
    record_id = normal_id(said.get("id", ""))
    if not (is_id(record_id) and record_id.startswith("C-")):
        notes.append(f"Former id: {record_id}" * bool(record_id))
        record_id = ""
    values: dict[str, Any] = said | {
        "title": shorten(title, TITLE_LIMIT),
        "status": "retired" if retired else "active",
    }
    values["review_every"] = _CADENCES.get(
        said.get("review_every", "").lower(), said.get("review_every")
    )
    values["look_at"] = said["look_at"].split("\n") if "look_at" in said else None
    fields: dict[str, Any] = {}
    for key in (key for key in (*TERMS, *_DATES[1:], "reason", "lesson") if values.get(key)):
        try:
            value = (
                parse_date(values[key], day_first=day_first).isoformat()
                if key in _DATES
                else values[key]
            )
            fields[key] = read_term(key, value) if key in TERMS else value
        except MementoError as error:
            errors.append(MementoError(f"{key}: {error.message}", hint=error.hint))
    for key in ("title",) if retired else ("title", "failure_criterion", "review_by"):
        if key not in said:
            errors.append(
                MementoError(f"This control has no {key}.", hint="Fill it in, or delete the row.")
            )
    return Draft("control", fields, "\n\n".join(filter(None, notes)), "", id=record_id)
