"""Labelled lines, in which every interface tells about a record."""

from collections.abc import Iterable
from typing import NamedTuple

from memento_kit.records.history import HistoryEntry
from memento_kit.text import one_line

_NOT_TOLD = ("at", "action", "by", "status", "digest", "wording", "counts_from")
_IN_A_PACKS_STEP = ("pack", "pack_commit", "reason", "withdrawn")


class Line(NamedTuple):
    label: str
    text: str


def filled_lines(lines: Iterable[tuple[str, str]]) -> list[Line]:
    """Those of the labelled texts that say something, each on one line."""
    return [Line(label, one_line(text)) for label, text in lines if text]


def _packs_step(entry: HistoryEntry) -> str:
    """What a pack did, and why."""
    text = entry.text("reason")
    source = " at ".join(filter(None, (entry.text("pack"), entry.text("pack_commit"))))
    if source not in text:  # The reason that an upgrade writes names it already.
        text = f"From the pack {source}. {text}".strip()
    if withdrawn := entry.text("withdrawn"):
        text += f" The pack's reason: {withdrawn}"
    return text


def describe_entry(entry: HistoryEntry) -> str:
    """As in "2027-01-31 kept by NAME (evidence: It refused two commits.)"."""
    text = f"{entry.day} {entry.action}"
    if who := entry.text("by"):
        text += f" by {who}"
    keys = [key for key in entry.values if key not in _NOT_TOLD]
    if entry.text("pack"):
        text += f": {_packs_step(entry)}"
        keys = [key for key in keys if key not in _IN_A_PACKS_STEP]
    told = [f"{key}: {entry.text(key) or 'cleared'}" for key in keys]
    return f"{text} ({'; '.join(told)})" if told else text
