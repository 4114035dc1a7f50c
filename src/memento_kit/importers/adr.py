"""Folders of architecture decision records."""

import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from memento_kit.importers.adr_status import NOBODY, says_superseded, status_in
from memento_kit.importers.adr_text import DATE, STATUS, SUCCESSOR, AdrText
from memento_kit.importers.drafts import Draft, Reading
from memento_kit.workspace.clock import day_first_in, parse_date
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import one_line, shorten

_INDEXES = ("readme", "index", "_index", "toc", "summary", "contributing", "changelog", "license")
_TEMPLATE_WORDS = {
    "adr",
    "madr",
    "template",
    "decision",
    "record",
    "short",
    "long",
    "bare",
    "minimal",
}
_A_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}[- /][A-Za-z]{3,9}[- /]\d\d?"
    r"|\d\d?(?:st|nd|rd|th)?[-. /]+(?:of )?[A-Za-z]{3,9}[-., /]+\d{4}"
    r"|[A-Za-z]{3,9}[-. ]+\d\d?(?:st|nd|rd|th)?[-, ]+\d{4}"
)


class _Found(NamedTuple):
    file: Path
    draft: Draft
    date: str  # As written.
    successor: str  # The words that name it.


def _own_name(file: Path) -> str:
    """A record may be the README of a numbered folder."""
    in_folder = file.stem.lower() in ("readme", "index") and re.match(
        r"(?i)(adr\W?)?\d{3}", file.parent.name
    )
    return file.parent.name if in_folder else file.stem


def _number(file: Path) -> int | None:
    found = re.search(r"\d{1,9}", _own_name(file))
    return int(found[0]) if found else None


def _why_not_a_record(file: Path, adr: AdrText, has_status: bool) -> str | None:
    name = _own_name(file).lower()
    words = re.findall("[a-z]+", name)
    if file.stem.lower() == "readme" and has_status and adr.has_decision_section():
        return None
    if name.split(".")[0] in _INDEXES or (words[-1:] in (["index"], ["toc"]) and not _number(file)):
        return "it is an index"
    named_so = "template" in words and (
        set(words) <= _TEMPLATE_WORDS or (not _number(file) and "use" not in words)
    )
    if named_so or re.fullmatch(r"\{.*\}|\[.*\]|<.*>|(NUMBER\. )?TITLE", adr.title()):
        return "it is a template"
    if _number(file) is None and not has_status and not adr.has_decision_section():
        return "it has no number, no status and no decision"
    return None


def read(reading: Reading, start: Path) -> None:
    found = [one for file in reading.markdown_files(start) if (one := _read_one(reading, file))]
    order = {
        folder: day_first_in([one.date for one in found if one.file.parent == folder])
        for folder in {one.file.parent for one in found}
    }
    overall = day_first_in([one.date for one in found])
    for one in found:
        day_first = overall if order[one.file.parent] is None else order[one.file.parent]
        one.draft.fields["date"] = _date(reading, one, day_first)
        if one.draft.fields["status"] == "superseded" and one.successor:
            if successor := _successor(one, found):
                one.draft.successor = successor.draft.identity
            elif re.search(r"\d|\]\(", one.successor):
                reading.doubt(
                    one.draft.source, f"its successor was not found: {shorten(one.successor, 100)}"
                )
        reading.drafts.append(one.draft)


def _read_one(reading: Reading, file: Path) -> _Found | None:
    if (text := reading.text(file)) is None:
        return None
    source, adr = reading.name(file), AdrText(text)
    stated = next(adr.values(STATUS), [])
    if why := "it is empty" if not text.strip() else _why_not_a_record(file, adr, bool(stated)):
        reading.skip(source, why)
        return None
    status = status_in(stated)
    named = [
        line
        for lines in adr.values(SUCCESSOR)
        for line in lines[:1]
        if not re.fullmatch(NOBODY, line)
    ]
    if named and re.search(r"\d|\]\(", named[0]):
        status = status_in([f"superseded by {named[0]}"]) or status
    if not status:
        words = (
            f"its status was not understood: {shorten(one_line(stated[0]), 60)}"
            if stated
            else "it gives no status"
        )
        reading.doubt(source, words)
    pointer = next((n for n, line in enumerate(stated) if says_superseded(line)), len(stated))
    successor = re.sub("~~.*?~~", "", " ".join([*named[:1], *stated[pointer : pointer + 2]]))
    written = " ".join(next(adr.values(DATE), [])[:1])
    date = dated[0] if (dated := re.search(_A_DATE, written)) else written.strip("*_ |")
    fields = {"title": adr.title() or _own_name(file), "status": status or "unknown"}
    return _Found(file, Draft("decision", fields, text, source), date, successor)


def _date(reading: Reading, one: _Found, day_first: bool | None) -> str:
    for month in ("%B %Y", "%b %Y", "%Y %m"):
        with suppress(ValueError):
            return datetime.strptime(one_line(re.sub(r"\W", " ", one.date)), month).strftime(
                "%Y-%m"
            )
    in_name = re.match(r"(20\d\d)-?([01]\d)-?([0-3]\d)\D", _own_name(one.file))
    for text in filter(None, (one.date, in_name and "-".join(in_name.groups()))):
        try:
            return parse_date(text, day_first=day_first).isoformat()
        except MementoError as error:
            reading.doubt(one.draft.source, f"its date was not read: {shorten(error.message, 120)}")
    return ""


def _successor(one: _Found, found: list[_Found]) -> _Found | None:
    """By link, else by number. Numbers repeat, so only a match that is alone counts."""
    others = [other for other in found if other is not one]
    tries = []
    for link in re.findall(r"\]\(<?([^()#>]+)|([^\s()\[\]]+\.md)\b", one.successor):
        target = Path(unquote(link[0] or link[1]).strip())
        exact = Path(os.path.normpath(one.file.parent / target))
        tries.append([other for other in others if exact in (other.file, other.file.parent)])
        tries.append([other for other in others if _own_name(other.file) == _own_name(target)])
    words = re.sub(rf"https?://\S+|{_A_DATE}", "", one.successor)
    for number in re.findall(
        r"(?i)(?:\b(?:by|par|durch|por)\b[\W_]*(?:[a-z]+[- ]){0,2}?|adr|^)[\W_]*(\d{1,9})\b", words
    )[:1]:
        same = [other for other in others if _number(other.file) == int(number)]
        near = [other for other in same if other.file.parent == one.file.parent]
        tries += [[other for other in near if other.file.suffixes == one.file.suffixes], near, same]
    return next((matches[0] for matches in tries if len(matches) == 1), None)
