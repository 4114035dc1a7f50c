"""The report as Markdown minutes for a review meeting."""

import re

from memento_kit.governance.assessment import NEEDS_ATTENTION
from memento_kit.reports.report import Report, Row, details, timing
from memento_kit.workspace.text import one_line, printable

_SECTIONS = {"Needs a verdict": NEEDS_ATTENTION, "In force": ("ok",), "Retired": ("retired",)}


def _text(words: str) -> str:
    """Users' words, with nothing that Markdown would take for markup."""
    return re.sub(r"[\\`*\[\]<>|~&#]|(?<!\w)_|_(?!\w)", r"\\\g<0>", one_line(printable(words)))


def _entry(row: Row) -> str:
    one = row.control
    lines = [
        f"### {_text(row.label)} {_text(one.record.title)}",
        "",
        f"- **{one.state}**: {_text(timing(one))}",
    ]
    lines += [f"- {label}: {_text(text)}" for label, text in details(one)]
    if one.state in NEEDS_ATTENTION:
        lines.append("- Verdict (keep, postpone, amend or retire) and why:")
    return "\n".join(lines)


def render(report: Report) -> str:
    parts = [
        f"# Review of controls, {report.as_of}",
        _text(f"{report.summary} {report.visibility}"),
    ]
    parts += [f"Not read: {_text(str(error))}" for error in report.unread]
    for heading, states in _SECTIONS.items():
        if rows := [row for row in report.rows if row.control.state in states]:
            parts += [f"## {heading}", *map(_entry, rows)]
    if report.since:
        verdicts = [f"- {_text(f'{row.label}: {event}')}" for row, event in report.verdicts]
        parts += [f"## Verdicts since {report.since}", "\n".join(verdicts) or "None."]
    return "\n\n".join(parts) + "\n"
