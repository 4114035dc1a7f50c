"""A shared control as JSON. These keys are public."""

from typing import Any

from memento_kit.governance.outcomes import Outcome
from memento_kit.governance.states import NEEDS_VERDICT, State
from memento_kit.reports.control_json import runs_json
from memento_kit.reports.shared import Conduct, SharedControl, projects_of
from memento_kit.reports.shared_text import headline


def shared_json(shared: SharedControl) -> dict[str, Any]:
    return {
        "name": shared.name,
        "title": shared.title,
        "state": shared.state,
        "summary": headline(shared),
        "latest_commit": shared.latest.commit if shared.latest else None,
        "withdrawn": shared.withdrawn or None,
        "controls": sorted(row.label for row in shared.rows),
        "needs_verdict": sorted(
            row.label for row in shared.rows if row.assessment.state in NEEDS_VERDICT
        ),
        "in_force": projects_of(shared.in_force),
        "failing": projects_of(shared.flagged(State.FAILING)),
        "differing": projects_of(shared.differing),
        "retired": projects_of(shared.retired),
        "behind": projects_of(shared.behind),
        "missing": shared.missing,
        "pack_removed": projects_of(shared.pack_removed),
        "ignored": shared.by_conduct[Conduct.IGNORED],
        "followed": shared.by_conduct[Conduct.FOLLOWED],
        "history_unread": shared.by_conduct[Conduct.UNREAD],
        "no_evidence": shared.without_evidence,
        "runs": runs_json(shared.counts),
        "commits": shared.commits.commits,
        "breaches": shared.commits.breaches,
        "command_breaches": shared.counts[Outcome.BREACH],
    }
