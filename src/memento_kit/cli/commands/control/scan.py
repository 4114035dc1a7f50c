"""memento control scan"""

import sys
from functools import partial
from typing import Annotated

from memento_kit.cli import prompts
from memento_kit.cli.options import Json, flag, open_store, switch
from memento_kit.cli.output import progress, say, show_json, table, warn
from memento_kit.errors import MementoError, one_of
from memento_kit.governance.scan.candidates import Candidate
from memento_kit.governance.scan.found_rule import FoundRule
from memento_kit.governance.scan.mechanism import Mechanism
from memento_kit.governance.scan.rules import total_size
from memento_kit.reports.scan import NOTHING_FOUND, Scan
from memento_kit.text import count, shorten

_FORMS = ("text", "json", "csv")
_LONGEST_SENTENCE = 160
_RULES_LISTED = 20  # Beyond these, only a rule that has a draft or a control is listed unasked.
_BY_SHEET = (
    "`memento control scan --format csv > register.csv`, fill in the criteria, "
    "and `memento import register.csv`"
)


def scan(
    every_rule: Annotated[bool, switch("--all", "List every rule, however many.")] = False,
    register: Annotated[bool, switch("--register", "Pick some, and register them.")] = False,
    form: Annotated[
        str, flag("FORMAT", "text, json, or csv for a register to fill in and import.", "--format")
    ] = "",
    as_json: Json = False,
) -> None:
    """Find the written rules, hooks and workflows that have no control."""
    form = _chosen_format(form, as_json, register)
    store = open_store()
    found = Scan(store, partial(progress, "Dating rules"))
    if form == "json":
        everything: list[Candidate] = [*found.mechanisms, *found.dated(found.rules_with_copies)]
        warn(found.warnings)
        show_json([each.as_json() for each in everything])
    elif form == "csv":
        from memento_kit.reports.scan_sheet import scan_sheet

        sys.stdout.write(scan_sheet(_candidates(found)))
    elif register:
        from memento_kit.cli.commands.control.picker import pick_and_register

        pick_and_register(store, _candidates(found))
    else:
        shown = found.dated(found.rules if every_rule else _listed_unasked(found.rules))
        warn(found.warnings)
        _show(found.mechanisms, found.rules, shown)


def _chosen_format(form: str, as_json: bool, register: bool) -> str:
    chosen = one_of(form, _FORMS, "format") if form else "json" if as_json else "text"
    if as_json and chosen != "json":
        raise MementoError(f"--json and --format {chosen} ask for different things.")
    if register and chosen != "text":
        raise MementoError("--register asks questions, so it gives no JSON or CSV.")
    if register and not prompts.interactive():
        raise MementoError("--register needs a terminal to ask on.", hint=f"Run {_BY_SHEET}.")
    return chosen


def _candidates(found: Scan) -> list[Candidate]:
    candidates = found.candidates()
    warn(found.warnings)
    return candidates


def _listed_unasked(rules: list[FoundRule]) -> list[FoundRule]:
    return [
        rule
        for index, rule in enumerate(rules)
        if index < _RULES_LISTED or rule.checkable or rule.control
    ]


def _show(mechanisms: list[Mechanism], rules: list[FoundRule], shown: list[FoundRule]) -> None:
    if not mechanisms and not rules:
        say(NOTHING_FOUND)
        return
    if mechanisms:
        rows = [
            (found.control or "unregistered", found.kind, found.look_at) for found in mechanisms
        ]
        table(("CONTROL", "KIND", "WHERE"), rows)
        say()
    for rule in shown:
        _show_rule(rule)
    if shown:
        say()
    if mechanisms:
        unregistered = sum(not found.control for found in mechanisms)
        say(f"{count(len(mechanisms), 'mechanism')}, {unregistered} with no control.")
    say(_rules_summary(rules, left_out=len(rules) - len(shown)))
    listed: list[Candidate] = [*mechanisms, *shown]
    if any(not found.control for found in listed):
        say(f"Register those you rely on with `memento control scan --register`, or {_BY_SHEET}.")


def _show_rule(rule: FoundRule) -> None:
    written = f"written {rule.written}" if rule.written else "undated"
    kind = "section" if rule.is_section else rule.kind
    about = f"{rule.path}:{rule.line}  {written}  {count(rule.size, 'character')}"
    say(f"{rule.control or 'unregistered'}  {kind}  {about}", hang=4)
    say(f"  {shorten(rule.name, _LONGEST_SENTENCE)}")
    for pattern in () if rule.control else rule.broken_by:
        say(f"  Try: {pattern}", hang=4)


def _rules_summary(rules: list[FoundRule], left_out: int) -> str:
    if not rules:
        return "No written rules were found in AGENTS.md, CLAUDE.md or their like."
    size = count(total_size(rules), "character")
    checkable = sum(rule.checkable for rule in rules)
    summary = f"{count(len(rules), 'written rule')} in {size}, {checkable} with a drafted check."
    return f"{summary} --all lists {left_out} more." if left_out else summary
