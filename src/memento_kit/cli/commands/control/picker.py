"""The questions of `memento control scan --register`."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from memento_kit.cli import prompts
from memento_kit.cli.commands.control.terms import register
from memento_kit.cli.output import complain, progress, say
from memento_kit.errors import MementoError
from memento_kit.governance.backtest.patterns import parse_pattern, seen_in_commits
from memento_kit.governance.backtest.trial import try_patterns
from memento_kit.governance.register import assess
from memento_kit.governance.scan.candidates import Candidate, drafted_terms
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.governance.scan.mechanism import Mechanism
from memento_kit.governance.states import State
from memento_kit.records.store import Store, checked_title
from memento_kit.reports.backtests import rule_lines
from memento_kit.reports.control_remarks import remarks_on_backtest
from memento_kit.text import one_line, shorten
from memento_kit.workspace.clock import today, typed_date

_LONGEST_TEXT = 400
_ASK_CRITERION = "What would show that it is failing?"
_CHOICES = {
    "save": "Register it",
    "patterns": "Change what breaks it",
    "terms": "Change its title, criterion or review date",
    "skip": "Leave it out",
}


def pick_and_register(store: Store, offered: Sequence[Candidate]) -> None:
    """Let the user tick some, and register each with as few questions as it allows."""
    if not offered:
        say("There is nothing to register.")
        return
    labels = {str(index): _label(found) for index, found in enumerate(offered)}
    ticked = prompts.tick("Register which of them?", labels, ())
    if not ticked:
        say("Nothing was ticked, so nothing was registered.")
    for found in (offered[int(index)] for index in ticked):
        say(f"\n{found.title}\n  At: {found.look_at}", hang=4)
        if isinstance(found, Mechanism):
            _save(store, drafted_terms(found, {"failure_criterion": prompts.ask(_ASK_CRITERION)}))
        elif agreed := _agreed_terms(store, found):
            _save(store, agreed)


def _label(found: Candidate) -> str:
    label = f"rule: {found.title}" if isinstance(found, FoundRule) else found.title
    return shorten(label, prompts.LABEL_LIMIT)


def _agreed_terms(store: Store, rule: FoundRule) -> dict[str, Any] | None:
    """The terms of a rule's control once its author has seen them tried, or None to leave it out."""
    say(f"  Says: {shorten(one_line(rule.text), _LONGEST_TEXT)}", hang=4)
    terms = rule.known_terms()
    if not terms["broken_by"]:
        terms["broken_by"] = _ask_patterns([])
    _try(store, terms)
    while True:
        proposed = drafted_terms(rule, terms)
        if "failure_criterion" not in proposed:
            return proposed | {"failure_criterion": prompts.ask(_ASK_CRITERION)}
        say(f"  Fails if: {proposed['failure_criterion']}", hang=4)
        say(f"  Review by: {typed_date(proposed['review_by'])}")
        choice = prompts.choose("What now?", _CHOICES)
        if choice == "patterns":
            terms["broken_by"] = _ask_patterns(terms["broken_by"])
            _try(store, terms)
        elif choice == "terms":
            terms |= _ask_changes(proposed)
        else:
            return proposed if choice == "save" else None


def _ask_patterns(present: list[str]) -> list[str]:
    if not present:
        say(
            "  A pattern lets git judge it: `adds /REGEX/ in GLOB`, `changes GLOB`, `runs COMMAND`."
        )
    question = "Broken by (empty for none)"
    answers = [
        prompts.ask(question, pattern, optional=True, check=parse_pattern)
        for pattern in present or [""]
    ]
    return [answer for answer in answers if answer]


def _ask_changes(proposed: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {
        "title": prompts.ask("Title", proposed["title"], check=checked_title)
    }
    criterion = prompts.ask(_ASK_CRITERION, proposed["failure_criterion"])
    if criterion != proposed["failure_criterion"]:
        # The drafted threshold would go on testing the old criterion.
        changes |= {"failure_criterion": criterion, "fails_when": []}
    changes["review_by"] = prompts.ask("Review it by", proposed["review_by"], check=typed_date)
    return changes


def _try(store: Store, terms: dict[str, Any]) -> None:
    """Show how often the patterns were broken, before and since the rule was written."""
    patterns = [parse_pattern(text) for text in terms["broken_by"]]
    backtest = None
    if seen_in_commits(patterns):
        bar = partial(progress, "Reading commits")
        try:
            backtest = try_patterns(store, None, terms, bar, store.workspace.root).backtest
        except MementoError as error:
            complain(error)
    for label, text in rule_lines(patterns, backtest, None):
        say(f"  {label}: {text}", hang=4)
    for text in remarks_on_backtest(backtest) if backtest else []:
        say(f"  {text}")
    if patterns and not seen_in_commits(patterns):
        say("  History cannot show a command. The shell hook counts it, at rung 3.")


def _save(store: Store, terms: dict[str, Any]) -> None:
    record = register(store, terms, typed_in=store.workspace.root)
    say(f"Registered {record.id}, to be reviewed by {record.text('review_by')}.")
    if reason := assess(store, record.path, today()).reasons.get(State.FAILING):
        say(f"It is failing already: {reason}.", stress=State.FAILING)
