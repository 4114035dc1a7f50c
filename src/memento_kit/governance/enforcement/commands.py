"""Holding a shell line against the `runs` patterns."""

from memento_kit.governance.backtest.patterns import Pattern, Verb
from memento_kit.governance.enforcement.firings import Firing, controls_among
from memento_kit.governance.outcomes import Outcome
from memento_kit.records.store import Store
from memento_kit.workspace.root import Workspace


def judge_command(store: Store, line: str) -> list[Firing]:
    """A firing for each control that the line breaks, whatever its enforcement."""
    records = store.controls_with_patterns()
    if not records:
        return []
    from memento_kit.approvals.named_commands import line_runs

    def is_run(pattern: Pattern) -> bool:
        return pattern.verb is Verb.RUNS and line_runs(line, pattern.command, store.workspace.root)

    return [
        Firing(control, next(filter(is_run, control.broken_by)))
        for control in controls_among(records, is_run)
    ]


def log_command(workspace: Workspace, firings: list[Firing], was_stopped: bool) -> None:
    """History cannot show a command, so one that goes through is logged as a breach too."""
    outcomes = [Outcome.BLOCKED] if was_stopped else [Outcome.PASSED, Outcome.BREACH]
    for firing in firings:
        for outcome in outcomes:
            firing.log(workspace, outcome)
