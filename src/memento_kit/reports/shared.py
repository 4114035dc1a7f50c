"""A pack's control across several repositories: where it stands how, and its pooled evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memento_kit.governance.assessment import Assessment
from memento_kit.governance.backtest.patterns import Verb, seen_in_commits
from memento_kit.governance.backtest.result import Span
from memento_kit.governance.outcomes import Outcome, total_runs
from memento_kit.governance.pack_link import Offer
from memento_kit.governance.pack_standing import PackStanding
from memento_kit.governance.states import State
from memento_kit.reports.row import Row


class Conduct(Enum):
    """What a repository's present review period shows of a rule."""

    IGNORED = auto()
    FOLLOWED = auto()
    UNREAD = auto()  # No breach was seen, but some or all of its history could not be read.
    NO_EVIDENCE = auto()


def conduct_of(assessment: Assessment) -> Conduct:
    backtest, patterns = assessment.backtest, assessment.control.broken_by
    if assessment.counts[Outcome.BREACH] or (backtest and backtest.period.breaches):
        return Conduct.IGNORED
    if seen_in_commits(patterns) and not (backtest and backtest.complete):
        return Conduct.UNREAD
    if backtest and backtest.period.commits:
        return Conduct.FOLLOWED
    if total_runs(assessment.counts) and any(pattern.verb is Verb.RUNS for pattern in patterns):
        return Conduct.FOLLOWED
    return Conduct.NO_EVIDENCE


class Copy(NamedTuple):
    """A shared control as one repository has it."""

    row: Row
    standing: PackStanding


def projects_of(copies: Iterable[Copy]) -> list[str]:
    """Each repository once, though a merge may have left it two copies."""
    return sorted({copy.row.project for copy in copies})


def _supersedes(later: Offer, earlier: Offer) -> bool:
    if not earlier.order or later.order <= earlier.order:
        return False
    return later.version != earlier.version or bool(later.withdrawn) != bool(earlier.withdrawn)


class SharedControl:
    """Its figures cover every repository. Only `rows`, and so its state, follow a filter."""

    def __init__(
        self, copies: list[Copy], rows: list[Row], packs: Mapping[str, Collection[str]]
    ) -> None:
        """`rows` are the copies that were asked for, and `packs` what each repository lists."""
        self.copies = copies
        self.rows = sorted(rows, key=lambda row: (row.assessment.rank, row.label))
        self.name, self.pack = copies[0].standing.name, copies[0].standing.pack
        self.state = self.rows[0].assessment.state
        self.all_projects = sorted(packs)
        self.projects = projects_of(copies)
        self.missing = [
            project
            for project in self.all_projects
            if self.pack in packs[project] and project not in self.projects
        ]
        self.in_force = [copy for copy in copies if not copy.row.assessment.control.retired]
        self.retired = [copy for copy in copies if copy.row.assessment.control.retired]
        self._offers = [copy.standing.offer for copy in copies if copy.standing.offer]
        self.latest = max(self._offers, key=lambda offer: offer.order, default=None)
        self.terms = self.latest.terms if self.latest else self.rows[0].assessment.control.terms
        self.title = self.terms.title or self.rows[0].assessment.record.title

    @property
    def review_by(self) -> date | None:
        """The earliest review of those that were asked for."""
        judged = [row.assessment for row in self.rows if not row.assessment.control.retired]
        return min((one.review_by for one in judged if one.review_by), default=None)

    def flagged(self, state: State) -> list[Copy]:
        return [copy for copy in self.copies if state in copy.row.assessment.flags]

    @property
    def differing(self) -> list[Copy]:
        return [
            copy for copy in self.copies if copy.standing.differences or copy.standing.text_differs
        ]

    @property
    def behind(self) -> list[Copy]:
        """The copies of which another repository has a later and different version."""
        editions = {(one.order, one.version, one.withdrawn): one for one in self._offers}.values()
        return [
            copy
            for copy in self.copies
            if copy.standing.follows_the_pack
            and (offer := copy.standing.offer)
            and any(_supersedes(other, offer) for other in editions)
        ]

    @property
    def pack_removed(self) -> list[Copy]:
        return [copy for copy in self.in_force if copy.standing.is_removed]

    @property
    def withdrawn(self) -> str:
        """The pack's reason, if it gave the control up in the latest version that is here."""
        return self.latest.withdrawn if self.latest else ""

    @cached_property
    def can_be_ignored(self) -> bool:
        """Whether anything says what breaks it."""
        judged = [copy.row.assessment for copy in self.in_force]
        return any(one.control.broken_by or one.counts[Outcome.BREACH] for one in judged)

    @cached_property
    def by_conduct(self) -> dict[Conduct, list[str]]:
        """The repositories where it is in force, each under the first conduct that it shows."""
        shown: dict[str, set[Conduct]] = defaultdict(set)
        for copy in self.in_force:
            shown[copy.row.project].add(conduct_of(copy.row.assessment))
        found: dict[Conduct, list[str]] = {conduct: [] for conduct in Conduct}
        for project, conducts in sorted(shown.items()):
            found[next(conduct for conduct in Conduct if conduct in conducts)].append(project)
        return found

    @property
    def without_evidence(self) -> list[str]:
        """For a rule that can be broken, only what could have shown a breach is evidence."""
        if self.can_be_ignored:
            return self.by_conduct[Conduct.NO_EVIDENCE]
        return projects_of(copy for copy in self.in_force if not copy.row.assessment.has_evidence)

    @cached_property
    def counts(self) -> dict[Outcome, int]:
        """What was logged in the present review periods, where it is in force."""
        judged = [copy.row.assessment for copy in self.in_force]
        return {outcome: sum(one.counts.get(outcome, 0) for one in judged) for outcome in Outcome}

    @property
    def commits(self) -> Span:
        """The commits in scope in the present review periods, and those that broke it."""
        backtests = [copy.row.assessment.backtest for copy in self.in_force]
        spans = [backtest.period for backtest in backtests if backtest]
        return Span(sum(span.commits for span in spans), sum(span.breaches for span in spans))


def shared_controls(
    every_row: Sequence[Row], asked_for: Sequence[Row], packs: Mapping[str, Collection[str]]
) -> list[SharedControl]:
    """The controls that several repositories have or should have, if any copy was asked for."""
    copies: dict[str, list[Copy]] = defaultdict(list)
    for row in every_row:
        if standing := row.assessment.pack:
            copies[standing.name].append(Copy(row, standing))
    rows: dict[str, list[Row]] = defaultdict(list)
    for row in asked_for:
        if standing := row.assessment.pack:
            rows[standing.name].append(row)
    groups = [SharedControl(copies[name], rows[name], packs) for name in sorted(rows)]
    return [group for group in groups if len(group.projects) + len(group.missing) > 1]
