"""Choosing the reader."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from memento_kit.importers import adr, batch, controls, facts, ledger
from memento_kit.importers.adr_text import STATUS, AdrText
from memento_kit.importers.drafts import Reading, files_below
from memento_kit.importers.tables import tables
from memento_kit.records.document import Document
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.root import Workspace

READERS = {
    "batch": batch.read,
    "adr": adr.read,
    "facts": facts.read,
    "ledger": ledger.read,
    "controls": controls.read,
}
_BY_SUFFIX = {
    ".json": "batch",
    ".yml": "batch",
    ".yaml": "batch",
    ".csv": "controls",
    ".tsv": "controls",
    ".txt": "controls",
}
_SAMPLED = 200


def _start_of(file: Path) -> str:
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        return opened.read(20_000)


def _looks_like(file: Path) -> str | None:
    text = _start_of(file)
    keys = Document(text).fields.keys()
    if "look_at" in keys or {"name", "description"} <= keys or file.name == "MEMORY.md":
        return "facts"
    adr_text = AdrText(text)
    if (
        any(adr_text.values(STATUS))
        or adr_text.has_decision_section()
        or re.match(r"(?i)adr|\d{3}", file.name)
    ):
        return "adr"
    return "facts" if keys & {"description", "metadata", "type"} else None


def detect(start: Path) -> str:
    if start.is_file() and start.suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[start.suffix.lower()]
    if any(ledger.has_entries(_start_of(file)) for file in ledger.ledger_files(start)):
        return "ledger"
    with suppress(MementoError):
        if start.is_file() and any(tables(_start_of(start), True, controls.is_header)):
            return "controls"
    markdown = (
        file for file in files_below(start) if file.suffix.lower() == ".md" and file.is_file()
    )
    looks = [_looks_like(file) for file in islice(markdown, _SAMPLED) if file.name != "SKILL.md"]
    votes = list(filter(None, looks))
    if (
        len(votes) * 2 < len(looks) or not votes
    ):  # A few look-alikes do not make a whole tree one format.
        raise MementoError(
            f"The format of {start.name} is not clear.",
            hint=f"Name it with --from: {', '.join(READERS)}.",
        )
    return max(sorted(set(votes)), key=votes.count)


def read_source(workspace: Workspace, path: Path, form: str | None) -> tuple[str, Reading]:
    start = path.resolve()
    if not (start.is_file() or start.is_dir()):
        raise MementoError(f"{path} is not a file or a folder.")
    if start.is_relative_to(workspace.root / "memento/memory-prosthesis"):
        raise MementoError(f"{path} is already in the memory.", hint="Its files count as they are.")
    form = one_of(form, READERS, "format") if form else detect(start)
    reading = Reading(workspace)
    READERS[form](reading, start)
    return form, reading
