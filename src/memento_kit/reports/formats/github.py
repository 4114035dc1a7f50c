"""The report as annotations and a step summary for GitHub Actions."""

import os
from pathlib import Path

from memento_kit.governance.assessment import NEEDS_ATTENTION
from memento_kit.reports.formats import minutes
from memento_kit.reports.report import Report, Row, details, timing
from memento_kit.workspace.text import printable, shorten

_LEVELS = {"due": "notice", "silent": "warning", "overdue": "warning"}
_SUMMARY_CHARACTERS = 250_000  # GitHub drops a summary above 1 MiB.


def _escaped(text: str, also: str = "") -> str:
    text = printable(text)
    for char in f"%\n{also}":
        text = text.replace(char, f"%{ord(char):02X}")
    return text


def _annotation(row: Row) -> str:
    one, workspace = row.control, row.store.workspace
    file = Path(workspace.folder, one.record.path).as_posix()
    title = _escaped(f"{row.label} is {one.state}", ":,")
    lines = [f"{one.record.title} ({timing(one)})", *(f"{k}: {v}" for k, v in details(one))]
    message = _escaped("\n".join(lines))
    return f"::{_LEVELS.get(one.state, 'error')} file={_escaped(file, ':,')},line=1,title={title}::{message}"


def render(report: Report) -> str:
    lines = [_annotation(row) for row in report.rows if row.control.state in NEEDS_ATTENTION]
    lines += [f"::error::{_escaped(str(error))}" for error in report.unread]
    return "\n".join([*lines, report.summary]) + "\n"


def add_step_summary(report: Report) -> None:
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        with open(summary, "a", encoding="utf-8") as file:
            file.write(shorten(minutes.render(report), _SUMMARY_CHARACTERS))
