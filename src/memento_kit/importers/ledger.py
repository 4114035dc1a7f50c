"""friction.md, todo.md and decision.md, each with many entries that already have ids."""

import re
from pathlib import Path

from memento_kit.importers.drafts import Draft, Reading, files_below
from memento_kit.records.document import ends_open, unfenced_lines
from memento_kit.records.ids import is_id, normal_id
from memento_kit.records.kinds import CLOSED, default_status
from memento_kit.workspace.clock import parse_date
from memento_kit.workspace.errors import MementoError

_KINDS = {"F": "friction", "T": "todo", "D": "decision"}
_SECTION = r"(?i)##\s+(open|resolved|done|active|superseded|manual|retired)\s*"
_ID = r"[`*]*([FTDftd]-\d+)[`*]*"
_ENTRY = rf"###\s+{_ID}\s*[-—–:]+\s*(.*)"
_STUB = rf"\s*[-*]\s+{_ID}\s*[-—–:]*\s*(.*)"


def ledger_files(start: Path) -> list[Path]:
    named = (
        file
        for file in files_below(start)
        if re.fullmatch(r"(?i)(friction|todo|decision)s?\.md", file.name)
    )
    return [file for file in named if file.is_file() and file.resolve().is_relative_to(start)]


def has_entries(text: str) -> bool:
    return bool(re.search(rf"(?m)^{_ENTRY}|^{_STUB}|<!-- memory:index", text))


def read(reading: Reading, start: Path) -> None:
    for file in [start] if start.is_file() else ledger_files(start):
        if (text := reading.text(file)) is not None:
            _read_file(reading, reading.name(file), re.sub("\r\n?", "\n", text))
    by_id = {draft.id: draft for draft in reading.drafts}
    for draft in reading.drafts:
        if later := draft.fields.pop("superseded_by", None):
            draft.successor = by_id[later].identity if later in by_id else ("", later)


def _starts(text: str, lines: list[str]) -> list[int]:
    """The lines where entries and sections start. A body may have a `## Done` of its own."""
    starts, in_entry = [], False
    for number, line in unfenced_lines(text):
        section = re.fullmatch(_SECTION, line)
        if section and in_entry:
            following = next(filter(str.strip, lines[number : number + 5]), "#")
            is_list = section[1].lower() in ("manual", "retired") and following.lstrip()[0] in "-*"
            section = (
                section
                if is_list or re.match(r"#|[_*(]*(?i:none|nothing|no entries)", following)
                else None
            )
        if section or re.fullmatch(_ENTRY, line):
            starts.append(number)
            in_entry = not section
    return starts


def _read_file(reading: Reading, source: str, text: str) -> None:
    lines, section, before = text.split("\n"), "", len(reading.drafts) + len(reading.manual)
    starts = _starts(text, lines)
    if ends_open(text):
        message = "A code fence or comment is never closed, and would swallow the entries below it."
        reading.problems.append(
            MementoError(message, path=source, line=starts[-1] if starts else 0)
        )
    for start, end in zip(starts, [*starts[1:], len(lines) + 1], strict=False):
        heading, rest = lines[start - 1].rstrip(), lines[start : end - 1]
        try:
            if entry := re.fullmatch(_ENTRY, heading):
                draft = _entry(entry[1], entry[2], section, "\n".join(rest))
                draft.source, draft.line = source, start
                reading.drafts.append(draft)
                continue
        except MementoError as error:
            reading.problems.append(error.at(source, start))
            continue
        section = heading.lstrip("# ").lower()
        for number, line in enumerate(rest, start + 1):
            if section == "manual" and line.strip():
                reading.manual.append(line.rstrip())
            elif section == "retired" and (stub := re.fullmatch(_STUB, line)):
                reading.drafts.append(_stub(stub[1], stub[2].strip(), source, number))
            elif line.strip():
                reading.skip(source, "this line belongs to no entry", number)
    if len(reading.drafts) + len(reading.manual) == before:
        reading.skip(source, "it has no entries")


def _new(written_id: str, fields: dict[str, str], body: str) -> Draft:
    record_id = normal_id(written_id)
    return Draft(_KINDS[record_id[0].upper()], fields, body, "", key=record_id, id=record_id)


def _entry(written_id: str, title: str, section: str, text: str) -> Draft:
    if not is_id(normal_id(written_id)) or not title:
        raise MementoError(f"The entry {written_id} needs a usable id and a title.")
    fields = {"title": title, "status": section if section not in ("manual", "retired") else ""}
    if meta := re.match(r"\s*>\s*[_*]*(\d.*?[·•|].*?)[_*]*[ \t]*(?:\n|$)", text):
        date, *more = (part.strip(" `") for part in re.split("[·•|]", meta[1]))
        fields |= {"date": parse_date(date).isoformat(), "area": more[0].replace("\\_", "_")}
        fields["status"] = "".join(more[1:2]).lower() or fields["status"]
        text = text[meta.end() :]
    for _, line in unfenced_lines(text):
        if later := re.match(rf"[_*]*Superseded by {_ID}", line):
            fields["superseded_by"] = normal_id(later[1])
    draft = _new(written_id, fields, text.strip("\n"))
    fields["status"] = fields["status"] or default_status(draft.kind)
    if fields["status"] not in CLOSED:
        fields.pop("superseded_by", None)
    return draft


def _stub(written_id: str, ending: str, source: str, line: int) -> Draft:
    """The text is long gone, but the id may still be cited."""
    word = ending.partition(" ")[0].lower()
    fields = {"title": f"(retired: {ending})", "status": word if word in CLOSED else "removed"}
    fields["closed"] = "".join(re.findall(r"\d{4}-\d\d-\d\d", ending)[-1:])
    if later := re.search(rf"(?i)superseded by {_ID}", ending):
        fields["superseded_by"] = normal_id(later[1])
    draft = _new(written_id, fields, "")
    draft.source, draft.line, draft.is_stub = source, line, True
    return draft
