"""The report as one self-contained HTML file. The board builds on the same templates."""

from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memento_kit.governance.assessment import NEEDS_ATTENTION, Assessment
from memento_kit.governance.rules import RUN_OUTCOMES
from memento_kit.reports.report import Report, Row, details, timing
from memento_kit.workspace.text import count, printable

TEMPLATES = Path(__file__).parent / "templates"
_WEEKS, _BAR_HEIGHT = 12, 20


class Bar(NamedTuple):
    label: str
    heights: dict[str, int]


def weekly_bars(one: Assessment) -> list[Bar]:
    """The last twelve weeks, oldest first; empty if nothing ran in them."""
    weeks = [Counter[str]() for _ in range(_WEEKS)]
    for _, day, outcome, number in one.tallies:
        with suppress(ValueError):
            if (
                outcome in RUN_OUTCOMES
                and 0 <= (ago := (one.day - date.fromisoformat(day)).days // 7) < _WEEKS
            ):
                weeks[ago][outcome] += number
    if not (tallest := max(week.total() for week in weeks)):
        return []
    bars = []
    for ago, week in reversed(list(enumerate(weeks))):
        counts = ", ".join(f"{week[outcome]} {outcome}" for outcome in RUN_OUTCOMES)
        heights = {
            o: week[o] and max(2, round(week[o] * _BAR_HEIGHT / tallest)) for o in RUN_OUTCOMES
        }
        bars.append(Bar(f"Week to {one.day - timedelta(weeks=ago)}: {counts}", heights))
    return bars


def timeline(report: Report) -> list[tuple[str, list[Row]]]:
    def month(row: Row) -> str:
        return "Past" if "overdue" in row.control.flags else f"{row.control.review_by:%B %Y}"

    dated = [row for row in report.rows if row.control.review_by and row.control.state != "retired"]
    dated.sort(key=lambda row: row.control.review_by or date.min)
    return [(name, list(rows)) for name, rows in groupby(dated, month)]


def environment(*more: Path) -> Environment:
    loader = FileSystemLoader([*more, TEMPLATES])
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals.update(
        details=details, timing=timing, weekly_bars=weekly_bars, timeline=timeline, count=count
    )
    jinja.globals["NEEDS_ATTENTION"] = NEEDS_ATTENTION
    return jinja


def render(report: Report) -> str:
    return printable(environment().get_template("report.html").render(report=report))
