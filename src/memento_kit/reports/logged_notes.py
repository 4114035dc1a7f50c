"""What was said about a control's runs in this review period, as lines for its review."""

from memento_kit.governance.assessment import Assessment
from memento_kit.governance.logbook import LoggedNote, notes_logged
from memento_kit.governance.outcomes import MISTAKES, RUN_OUTCOMES, Outcome
from memento_kit.reports.control_text import outcomes_in_words
from memento_kit.reports.lines import Line
from memento_kit.text import count
from memento_kit.workspace.root import Workspace

_LATEST_OF_EACH_OUTCOME = 5
_LABELS = {
    Outcome.MISSED: "Miss",
    Outcome.FALSE_ALARM: "False alarm",
    Outcome.BREACH: "Broke it",
    Outcome.PASSED: "Passed",
    Outcome.BLOCKED: "Blocked",
    Outcome.ERROR: "Error",
}


def _line(note: LoggedNote) -> Line:
    return Line(_LABELS[note.run.outcome], f"{note.run.day} {note.text}")


def _about(outcome: Outcome, notes: list[LoggedNote]) -> list[LoggedNote]:
    return [note for note in notes if note.run.outcome is outcome]


def _mistake_lines(assessment: Assessment, notes: list[LoggedNote]) -> list[Line]:
    """Every note on a miss or a false alarm, and a count of those that have none."""
    lines: list[Line] = []
    without_note = {}
    for outcome in MISTAKES:
        noted = _about(outcome, notes)
        lines += map(_line, noted)
        without_note[outcome] = assessment.counts[outcome] - len(noted)
    if words := outcomes_in_words(without_note, MISTAKES):
        why = "A note stays in the clone that logged it"
        why += ", and runs from CI have none." if assessment.ci else "."
        lines.append(Line("No note", f"{words}. {why}"))
    return lines


def _latest_lines(outcome: Outcome, notes: list[LoggedNote]) -> list[Line]:
    """The latest notes on one outcome, after a count of the earlier ones."""
    noted = _about(outcome, notes)
    lines = [_line(note) for note in noted[-_LATEST_OF_EACH_OUTCOME:]]
    if left_out := len(noted) - len(lines):
        lines.insert(0, Line(_LABELS[outcome], f"({count(left_out, 'earlier note')} left out)"))
    return lines


def logged_lines(workspace: Workspace, assessment: Assessment) -> list[Line]:
    """Mistakes come first. Each other outcome has its own share, so that none hides another."""
    notes = notes_logged(workspace, assessment.period_runs)
    lines = _mistake_lines(assessment, notes)
    for outcome in (Outcome.BREACH, *reversed(RUN_OUTCOMES)):
        lines += _latest_lines(outcome, notes)
    return lines
