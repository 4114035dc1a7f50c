"""memento control backtest"""

from functools import partial
from typing import Annotated, Any

import typer

from memento_kit.cli.commands.control.terms import BrokenBy, LivesIn, Written, given_terms
from memento_kit.cli.options import Json, id_argument, open_store
from memento_kit.cli.output import progress, remark, say, show_json
from memento_kit.governance.backtest.trial import Trial, try_every_control, try_patterns
from memento_kit.reports.backtests import (
    NOT_PROOF,
    backtest_json,
    cost_of,
    rule_lines,
)
from memento_kit.reports.control_remarks import remarks_on_backtest


def backtest(
    context: typer.Context,
    name: Annotated[
        str | None, id_argument("One control; by default, all with a pattern.", "[ID]")
    ] = None,
    broken_by: BrokenBy = None,
    written: Written = None,
    look_at: LivesIn = None,
    as_json: Json = False,
) -> None:
    """Count the commits that broke a rule, before and since it was written.

    Nothing is saved, so a pattern can be tried before it is registered.
    """
    store = open_store(controls_only=True)
    typed, bar = given_terms(context.params), partial(progress, "Reading commits")
    is_one = bool(name or typed)
    trials = [try_patterns(store, name, typed, bar)] if is_one else try_every_control(store, bar)
    if as_json:
        shown = list(map(_trial_json, trials))
        show_json(shown[0] if is_one else shown)
        return
    for trial in trials:
        _show(trial)
    say(NOT_PROOF if trials else "No control has a pattern. Try one with --broken-by.")


def _trial_json(trial: Trial) -> dict[str, Any]:
    about = {"id": trial.control and trial.control.id, "broken_by": list(map(str, trial.patterns))}
    return about | backtest_json(trial.backtest) | {"cost": cost_of(trial.rule)}


def _show(trial: Trial) -> None:
    if trial.control:
        say(f"{trial.control.id}  {trial.control.record.title}", stress=trial.control.id, hang=4)
    for label, text in rule_lines(trial.patterns, trial.backtest, trial.rule):
        say(f"  {label}: {text}", hang=4)
    for text in remarks_on_backtest(trial.backtest):
        remark(text)
    say()
