"""What a chart is: periods of time, and panels of stacked bars that share them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memento_kit.text import count

_LEAST_HEIGHT = 3  # One in a thousand must still be visible.


class Series(NamedTuple):
    """One thing that is counted."""

    name: str  # Also its class in the style sheet.
    singular: str
    plural: str

    def in_words(self, number: int) -> str:
        return count(number, self.singular, self.plural)


class Period(NamedTuple):
    label: str
    counts: Mapping[Series, int]  # A series is left out where there is no data, which is not zero.
    why_no_data: str = ""

    def in_words(self) -> str:
        parts = [series.in_words(number) for series, number in self.counts.items()]
        return f"{self.label}: {', '.join(filter(None, [self.why_no_data, *parts]))}"


class Bar(NamedTuple):
    """Measured in pixels, down from the top of its panel."""

    series: Series
    top: int
    height: int


class Column(NamedTuple):
    period: Period
    has_data: bool
    bars: list[Bar]


class Panel(NamedTuple):
    """Each panel has a scale of its own."""

    title: str
    series: Sequence[Series]
    height: int

    def tallest(self, periods: Sequence[Period]) -> int:
        return max(sum(period.counts.get(one, 0) for one in self.series) for period in periods)

    def columns(self, periods: Sequence[Period]) -> list[Column]:
        tallest = self.tallest(periods)
        return [self._column(period, tallest) for period in periods]

    def _column(self, period: Period, tallest: int) -> Column:
        room = self.height - _LEAST_HEIGHT * len(self.series)
        bars, top = [], self.height
        for series in self.series:
            if number := period.counts.get(series):
                height = _LEAST_HEIGHT + number * room // tallest
                top -= height
                bars.append(Bar(series, top, height))
        return Column(period, any(series in period.counts for series in self.series), bars)


class Marker(NamedTuple):
    """A line on one day."""

    label: str
    place: float  # From 0 at the left edge to 1 at the right.


class Chart(NamedTuple):
    unit: str  # What a period is, such as "month".
    periods: list[Period]  # Oldest first.
    panels: list[Panel]
    marker: Marker | None
    caveats: list[str]

    @property
    def series(self) -> list[Series]:
        return [series for panel in self.panels for series in panel.series]

    @property
    def gaps(self) -> list[str]:
        """Each reason for which a period has no data."""
        return list(dict.fromkeys(one.why_no_data for one in self.periods if one.why_no_data))

    def in_words(self) -> str:
        """The chart for someone who cannot see it."""
        totals = ", ".join(
            series.in_words(sum(period.counts.get(series, 0) for period in self.periods))
            for series in self.series
        )
        span = f"{self.periods[0].label} to {self.periods[-1].label}"
        sentences = [f"By {self.unit}, {span}: {totals}."]
        if self.marker:
            sentences.append(f"{self.marker.label}.")
        if without_data := sum(bool(period.why_no_data) for period in self.periods):
            sentences.append(f"No data for {count(without_data, self.unit)}.")
        return " ".join(sentences)
