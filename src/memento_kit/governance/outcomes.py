"""What can be logged about a control."""

from collections.abc import Collection, Mapping
from enum import StrEnum

from memento_kit.errors import in_field, one_of, required


class Outcome(StrEnum):
    PASSED = "passed"
    BLOCKED = "blocked"
    ERROR = "error"
    MISSED = "missed"
    FALSE_ALARM = "false-alarm"
    BREACH = "breach"  # A command that a `runs` pattern names was let through.
    DRILL_HELD = "drill-held"
    DRILL_FAILED = "drill-failed"


RUN_OUTCOMES = (Outcome.PASSED, Outcome.BLOCKED, Outcome.ERROR)  # How a run can end.
MISTAKES = (Outcome.MISSED, Outcome.FALSE_ALARM)  # Where the control itself was wrong.
COUNTED_OUTCOMES = (*RUN_OUTCOMES, *MISTAKES)
DRILL_OUTCOMES = (Outcome.DRILL_HELD, Outcome.DRILL_FAILED)


def total_runs(counts: Mapping[Outcome, int]) -> int:
    """Misses and false alarms are remarks on runs, and add none."""
    return sum([counts[outcome] for outcome in RUN_OUTCOMES])


def outcome_named(typed: str | None) -> Outcome:
    """The outcome that a person typed."""
    word = required(typed, "An outcome", "outcome").replace("_", "-")
    with in_field("outcome"):
        return one_of(word, COUNTED_OUTCOMES, "outcome")


def outcome_of(exit_code: int, blocks_on: Collection[int]) -> Outcome:
    """What a command's exit code means. A crash is an error, never a block."""
    if exit_code == 0:
        return Outcome.PASSED
    could_not_start = exit_code in (126, 127)
    crashed = exit_code < 0 or exit_code > 255  # A signal, or Windows' way to report a crash.
    if could_not_start or crashed:
        return Outcome.ERROR
    if blocks_on:
        return Outcome.BLOCKED if exit_code in blocks_on else Outcome.ERROR
    signal_seen_by_a_shell = exit_code in range(129, 160)
    return Outcome.ERROR if signal_seen_by_a_shell else Outcome.BLOCKED
