"""A written rule's breaches, month by month."""

from calendar import monthrange
from datetime import date

from memento_kit.governance.backtest.result import Backtest
from memento_kit.reports.charts.chart import Chart, Marker, Panel, Period, Series
from memento_kit.text import count

_BREACHES = Series("breach", "breach", "breaches")
_COMMITS = Series("commit", "commit", "commits")
_PANELS = [Panel("Breaches", [_BREACHES], 64), Panel("Commits in scope", [_COMMITS], 28)]
_LEAST_MONTHS, _MOST_MONTHS = 12, 96


def _months(first_day: date, last_day: date) -> list[date]:
    """The first days of the months to draw, which end with that of `last_day`."""
    first, last = (day.year * 12 + day.month - 1 for day in (first_day, last_day))
    how_many = min(max(last - first + 1, _LEAST_MONTHS), _MOST_MONTHS)
    months = (divmod(number, 12) for number in range(last - how_many + 1, last + 1))
    return [date(year, month + 1, 1) for year, month in months]


def _period(backtest: Backtest, month: date) -> Period:
    label, span = f"{month:%b %Y}", backtest.in_month_of(month)
    if not span.commits:
        return Period(label, {}, "no commit in scope" if backtest.complete else "no commit seen")
    return Period(label, {_BREACHES: span.breaches, _COMMITS: span.commits})


def _marker(written: date, months: list[date]) -> Marker | None:
    """At the end of the day of writing, which counts as before."""
    if (month := written.replace(day=1)) not in months:
        return None
    _, days_in_month = monthrange(written.year, written.month)
    place = (months.index(month) + written.day / days_in_month) / len(months)
    return Marker(f"Written {written}", place)


def breaches_by_month(backtest: Backtest, day: date) -> Chart | None:
    """The months up to that of `day`. None if no commit was ever in scope."""
    if not (first_commit := backtest.first_day):
        return None
    months = _months(min(first_commit, backtest.written), day)
    periods = [_period(backtest, month) for month in months]
    marker = _marker(backtest.written, months)
    caveats = []
    if not marker:
        caveats.append(f"It was written on {backtest.written}, outside these months.")
    drawn = sum(period.counts.get(_COMMITS, 0) for period in periods)
    if outside := len(backtest.counted.commits) - drawn:
        caveats.append(f"Not drawn: {count(outside, 'commit')} outside these months.")
    if not backtest.complete:
        caveats.append("This clone is shallow, so earlier commits cannot be seen.")
    return Chart("month", periods, _PANELS, marker, caveats)
