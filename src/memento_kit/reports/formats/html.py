"""The report as one self-contained HTML file. The board builds on the same templates."""

from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memento_kit.governance.assessment import Assessment
from memento_kit.governance.outcomes import RUN_OUTCOMES
from memento_kit.governance.states import NEEDS_VERDICT, State
from memento_kit.reports.control_text import details, timing
from memento_kit.reports.lines import describe_entry
from memento_kit.reports.report import Report, review_date_of
from memento_kit.reports.report_text import limits, nothing_needs_a_verdict, summary
from memento_kit.reports.review_evidence import details_with_notes
from memento_kit.reports.row import Row
from memento_kit.reports.shared import SharedControl
from memento_kit.reports.shared_text import headline, shared_details
from memento_kit.text import count, printable

TEMPLATES = Path(__file__).parent / "templates"
_WEEKS, _BAR_HEIGHT = 12, 20


class Bar(NamedTuple):
    label: str
    heights: dict[str, int]


def _runs_by_week(assessment: Assessment) -> list[Counter[str]]:
    """The outcomes in each of the last twelve weeks, latest first."""
    weeks = [Counter[str]() for _ in range(_WEEKS)]
    for run in assessment.runs:
        with suppress(ValueError):
            weeks_ago = (assessment.day - date.fromisoformat(run.day)).days // 7
            if run.outcome in RUN_OUTCOMES and weeks_ago in range(_WEEKS):
                weeks[weeks_ago][run.outcome] += run.times
    return weeks


def _height(runs: int, tallest: int) -> int:
    """A single run must still be visible."""
    return max(2, round(runs * _BAR_HEIGHT / tallest)) if runs else 0


def weekly_bars(assessment: Assessment) -> list[Bar]:
    """The last twelve weeks, oldest first; empty if nothing ran in them."""
    weeks = _runs_by_week(assessment)
    if not (tallest := max(week.total() for week in weeks)):
        return []
    bars = []
    for weeks_ago, week in enumerate(weeks):
        counts = ", ".join(f"{week[outcome]} {outcome}" for outcome in RUN_OUTCOMES)
        heights = {str(outcome): _height(week[outcome], tallest) for outcome in RUN_OUTCOMES}
        bars.append(
            Bar(f"Week to {assessment.day - timedelta(weeks=weeks_ago)}: {counts}", heights)
        )
    return list(reversed(bars))


class Review(NamedTuple):
    day: date
    label: str
    title: str


def timeline(report: Report) -> list[tuple[str, list[Review]]]:
    """The coming reviews, month by month. A shared control stands at its earliest."""

    def month(review: Review) -> str:
        return "Past" if review.day < report.as_of else f"{review.day:%B %Y}"

    reviews = []
    for entry in report.entries_in(*NEEDS_VERDICT, State.OK):
        if not (day := review_date_of(entry)):
            continue
        if isinstance(entry, Row):
            reviews.append(Review(day, entry.label, entry.assessment.record.title))
        else:
            reviews.append(Review(day, entry.name, entry.title))
    reviews.sort(key=lambda review: review.day)
    return [(name, list(due)) for name, due in groupby(reviews, month)]


def environment(*more: Path) -> Environment:
    loader = FileSystemLoader([*more, TEMPLATES])
    jinja = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (
        count,
        describe_entry,
        details,
        details_with_notes,
        headline,
        shared_details,
        summary,
        timeline,
        timing,
        weekly_bars,
        limits,
        nothing_needs_a_verdict,
    )
    jinja.globals.update({helper.__name__: helper for helper in helpers})
    jinja.globals.update(State=State, NEEDS_VERDICT=NEEDS_VERDICT)
    jinja.tests["shared"] = lambda entry: isinstance(entry, SharedControl)
    return jinja


def render(report: Report) -> str:
    return printable(environment().get_template("report.html").render(report=report))
