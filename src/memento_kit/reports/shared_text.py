"""A shared control in words, for the terminal, Markdown and HTML."""

from collections import defaultdict
from collections.abc import Collection

from memento_kit.governance.pack_standing import Difference
from memento_kit.governance.states import NEEDS_VERDICT
from memento_kit.reports.backtests import span_text
from memento_kit.reports.control_text import counts_in_words, mistakes_line
from memento_kit.reports.lines import Line, filled_lines
from memento_kit.reports.pack_text import difference_text
from memento_kit.reports.shared import Conduct, SharedControl, projects_of
from memento_kit.text import count, listed

_FEW_NAMES = 5


def _repositories(number: int) -> str:
    return count(number, "repository", "repositories")


def headline(shared: SharedControl) -> str:
    """As in "Ignored in 14 of 20 repositories; no evidence in 3 more"."""
    in_force = len(projects_of(shared.in_force))
    no_evidence = len(shared.without_evidence)
    if not shared.can_be_ignored:
        total = len(shared.projects) + len(shared.missing)
        text = f"In force in {in_force:,} of {_repositories(total)}"
        return f"{text}; no evidence in {no_evidence:,} of them" if no_evidence else text
    ignored = len(shared.by_conduct[Conduct.IGNORED])
    judged = ignored + len(shared.by_conduct[Conduct.FOLLOWED])
    if judged:
        parts, which = [f"Ignored in {ignored:,} of {_repositories(judged)}"], " more"
    else:
        parts, which = [f"In force in {_repositories(in_force)}"], " of them"
    if no_evidence:
        parts.append(f"no evidence in {no_evidence:,}{which}")
    if unread := len(shared.by_conduct[Conduct.UNREAD]):
        parts.append(f"history could not be read in {unread:,}{which}")
    return "; ".join(parts)


def _where(shared: SharedControl, projects: Collection[str]) -> str:
    """As in "in a and b" or "in all but c". Nothing if there are none."""
    if not projects:
        return ""
    others = [project for project in shared.all_projects if project not in projects]
    if len(projects) <= _FEW_NAMES or len(others) > _FEW_NAMES:
        return f"in {listed(sorted(projects))}"
    return f"in all but {listed(others)}" if others else f"in all {_repositories(len(projects))}"


def _verdict_lines(shared: SharedControl) -> list[tuple[str, str]]:
    """Each copy that needs a verdict, under each of its flags."""
    lines = []
    for state in NEEDS_VERDICT:
        labels = sorted(row.label for row in shared.rows if state in row.assessment.flags)
        lines.append((state.capitalize(), ", ".join(labels)))
    return lines


def _evidence_lines(shared: SharedControl) -> list[tuple[str, str]]:
    pooled = counts_in_words(shared.counts)
    if shared.commits.commits:
        pooled.insert(0, f"{span_text(shared.commits)} broke it")
    return [
        ("Pooled", "; ".join(pooled)),
        mistakes_line(shared.counts),
        ("Ignored", _where(shared, shared.by_conduct[Conduct.IGNORED])),
        ("No evidence", _where(shared, shared.without_evidence)),
        ("History unread", _where(shared, shared.by_conduct[Conduct.UNREAD])),
    ]


def _difference_lines(shared: SharedControl) -> list[tuple[str, str]]:
    """One line for each difference, however many repositories have it."""
    differences: dict[str, Difference] = {}  # By its words, since a list cannot be a key.
    projects: dict[str, set[str]] = defaultdict(set)
    for copy in shared.differing:
        for difference in copy.standing.differences:
            words = difference_text(difference)
            differences[words] = difference
            projects[words].add(copy.row.project)
    lines = [
        ("Differs", difference_text(differences[words], _where(shared, projects[words])))
        for words in sorted(differences)
    ]
    if reworded := projects_of(copy for copy in shared.differing if copy.standing.text_differs):
        lines.append(("Differs", f"its text is not the pack's {_where(shared, reworded)}"))
    return lines


def _retirement_lines(shared: SharedControl) -> list[tuple[str, str]]:
    """One line for each reason and lesson."""
    projects: dict[str, set[str]] = defaultdict(set)
    for copy in shared.retired:
        retirement = copy.row.assessment.control.retirement
        lesson = f" (lesson: {retirement.lesson})" if retirement.lesson else ""
        projects[retirement.reason + lesson].add(copy.row.project)
    return [
        ("Retired", f"{_where(shared, names)}: {why}" if why else _where(shared, names))
        for why, names in projects.items()
    ]


def _version_lines(shared: SharedControl) -> list[tuple[str, str]]:
    lines = []
    if shared.latest and (behind := _where(shared, projects_of(shared.behind))):
        lines.append(("Behind", f"{behind}; the latest here is {shared.latest.commit}"))
    if missing := _where(shared, shared.missing):
        lines.append(("Missing", f"{missing}, though config.yml lists the pack"))
    lines.append(("Pack removed", _where(shared, projects_of(shared.pack_removed))))
    return lines


def shared_details(shared: SharedControl) -> list[Line]:
    """What a reader needs to judge a control on everyone's evidence."""
    lines = _verdict_lines(shared)
    if shared.withdrawn:
        lines.append(("Withdrawn", f"by the pack: {shared.withdrawn}"))
    lines.append(("Fails if", shared.terms.failure_criterion))
    lines += [("Broken by", str(pattern)) for pattern in shared.terms.broken_by]
    lines.append(("In force", _where(shared, projects_of(shared.in_force))))
    lines += _evidence_lines(shared)
    lines += _difference_lines(shared)
    lines += _version_lines(shared)
    lines += _retirement_lines(shared)
    if shared.review_by:
        lines.append(("Next review", str(shared.review_by)))
    return filled_lines(lines)
