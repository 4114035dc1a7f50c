"""Labelled lines, in which every interface tells about a record."""

from collections.abc import Iterable
from typing import NamedTuple

from memento_kit.records.history import HistoryEntry
from memento_kit.text import one_line

_NOT_TOLD = ("at", "action", "by", "status", "digest", "wording", "counts_from")
_ABOUT_THE_PACK = ("pack", "pack_commit", "from_pack", "withdrawn")


class Line(NamedTuple):
    label: str
    text: str


def filled_lines(lines: Iterable[tuple[str, str]]) -> list[Line]:
    """Those of the labelled texts that say something, each on one line."""
    return [Line(label, one_line(text)) for label, text in lines if text]


def short_commit(commit: str) -> str:
    """A pack's commit, or the digest of a pack that is a plain folder, as people quote it."""
    return commit[:8]


def _pack_step(entry: HistoryEntry) -> str:
    """As in "amended from the pack acme at 1a2b3c4d, in an upgrade by NAME"."""
    text = "withdrawn by" if entry.text("withdrawn") else f"{entry.action} from"
    text += f" the pack {entry.text('pack').partition('/')[0]}"
    if commit := entry.text("pack_commit"):
        text += f" at {short_commit(commit)}"
    if who := entry.text("by"):
        text += f", in an upgrade by {who}"
    return text


def describe_entry(entry: HistoryEntry) -> str:
    """As in "2027-01-31 kept by NAME (evidence: It refused two commits.)"."""
    values = {key: entry.text(key) for key in entry.values if key not in _NOT_TOLD}
    if entry.text("pack"):
        step = _pack_step(entry)
        values = {key: value for key, value in values.items() if key not in _ABOUT_THE_PACK}
        if packs_reason := entry.text("withdrawn"):
            values["reason"] = packs_reason
    elif who := entry.text("by"):
        step = f"{entry.action} by {who}"
    else:
        step = entry.action
    text = f"{entry.day} {step}"
    told = [f"{key}: {value or 'cleared'}" for key, value in values.items()]
    return f"{text} ({'; '.join(told)})" if told else text
