"""What would clear each flag of a control. A verdict alone clears few of them."""

from collections.abc import Callable

from memento_kit.governance.assessment import DUE_DAYS, Assessment
from memento_kit.governance.states import State
from memento_kit.text import count


def _for_gone(assessment: Assessment) -> str:
    if assessment.control.deleted_blob:
        return "Restore the file from git, or retire the control."
    if assessment.control.gate or (assessment.ci and assessment.ci.disabled):
        return "Put it back to work, or retire the control."
    return "Put it back, amend where it lives, or retire the control."


def _for_failing(assessment: Assessment) -> str:
    sentences = []
    if any(rule.is_about_breaches for rule in assessment.rules_met):
        sentences.append(
            "Commits count from the last keep, or else from the day the rule was written. "
            "Amend its patterns or its thresholds, or excuse a fair exception with "
            f"`memento control log {assessment.id} --outcome false-alarm --commit SHA`."
        )
    if any(not rule.is_about_breaches for rule in assessment.rules_met):
        sentences.append(
            "These figures count until a new review period starts. "
            "Amending its criterion or its thresholds starts one."
        )
    if assessment.drill_failure_stands:
        sentences.append(f"That stands until `memento control drill {assessment.id}` holds.")
    return " ".join([*sentences, "Otherwise retire it, or keep it anyway and say why."])


def _for_silent(assessment: Assessment) -> str:
    if assessment.ci:
        step = "see that its workflow runs and then run `memento control pull`"
    else:
        step = "see that it is wired"
    return f"It stays silent until it runs: {step}, or amend how often it should run."


_REMEDIES: dict[State, Callable[[Assessment], str]] = {
    State.GONE: _for_gone,
    State.FAILING: _for_failing,
    State.OVERDUE: lambda _: "Keep, postpone or retire it.",
    State.SILENT: _for_silent,
    State.DUE: lambda _: f"Keep or postpone it to a day over {DUE_DAYS} days off, or retire it.",
}


def remedies(assessment: Assessment) -> dict[State, str]:
    """What would clear each of its flags, but for those that ask for its file to be mended."""
    return {flag: _REMEDIES[flag](assessment) for flag in assessment.flags if flag in _REMEDIES}


def _cause(assessment: Assessment, flag: State) -> str:
    if flag is State.OVERDUE:
        return f"its review date passed {count(assessment.days_overdue, 'day')} ago"
    if flag is State.DUE:
        return f"its review is within {DUE_DAYS} days"
    return assessment.reasons[flag].removesuffix(".")


def explain_flags(assessment: Assessment) -> list[str]:
    """Each flag that outlasted a verdict, with its cause and what would clear it."""
    return [
        f"It is {flag}: {_cause(assessment, flag)}. {remedy}"
        for flag, remedy in remedies(assessment).items()
    ]
