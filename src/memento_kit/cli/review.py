"""memento review"""

from typing import Annotated

from memento_kit.cli import prompts
from memento_kit.cli.options import (
    Json,
    Owner,
    Reason,
    announce,
    flag,
    id_argument,
    open_store,
    switch,
)
from memento_kit.cli.output import complain, remark, say, show_json
from memento_kit.cli.report import show_control
from memento_kit.governance import verdicts
from memento_kit.governance.assessment import Assessment
from memento_kit.governance.control import Control, what_remains
from memento_kit.governance.register import assess, assess_all
from memento_kit.records.record import Record
from memento_kit.records.store import Store
from memento_kit.reports.dossier import dossier
from memento_kit.workspace.clock import today, typed_date
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import count

_CHOICES = {
    "keep": "Keep: it works, and here is the evidence",
    "postpone": "Postpone: it is too early to say",
    "amend": "Amend: change its criterion or date, or record a hand edit",
    "retire": "Retire: it failed, or is no longer needed",
    "skip": "Skip for now",
    "stop": "Stop the review",
}
_FOR_SCRIPTS = (
    "Give each verdict with `memento review ID --keep --evidence TEXT`, "
    "`memento review ID --postpone DATE --reason TEXT` or `memento control retire ID`."
)


def review(
    name: Annotated[
        str | None, id_argument("One control; by default, all that need it.", "[ID]")
    ] = None,
    until: Annotated[str | None, flag("DATE", "Also those due by then: the next meeting.")] = None,
    owner: Owner = None,
    keep: Annotated[bool, switch("--keep", "Keep the control.")] = False,
    evidence: Annotated[str | None, flag("TEXT", "With --keep: what shows that it works.")] = None,
    next_date: Annotated[
        str | None, flag("DATE", "With --keep: the next review.", "--next")
    ] = None,
    override: Annotated[
        str | None, flag("REASON", "With --keep: why, though it is failing.")
    ] = None,
    postpone: Annotated[str | None, flag("DATE", "Put the review off until then.")] = None,
    reason: Reason = None,
    as_json: Json = False,
) -> None:
    """Give verdicts on the controls that need one."""
    if keep and postpone:
        raise MementoError("--keep and --postpone are different verdicts.", hint="Choose one.")
    if (not keep and (evidence or next_date or override)) or (reason and not postpone):
        hint = "--evidence, --next and --override go with --keep; --reason goes with --postpone."
        raise MementoError("These flags do not make a verdict.", hint=hint)
    if (keep or postpone) and not name:
        raise MementoError("A verdict needs the id of a control.", hint=_FOR_SCRIPTS)
    store = open_store()
    if name and keep:
        evidence = prompts.given_or_asked(evidence, "What shows that it works?")
        day = typed_date(next_date) if next_date else None
        record = verdicts.keep(store, name, evidence, day, override)
        announce(record, _outcome(store, record, "keep"), as_json)
    elif name and postpone:
        reason = prompts.given_or_asked(reason, "Why put it off?")
        record = verdicts.postpone(store, name, typed_date(postpone), reason)
        announce(record, _outcome(store, record, "postpone"), as_json)
    elif name:
        _go_through(store, [assess(store, store.get(name, "control"), today())], as_json)
    else:
        register = assess_all(store, today(), owner)
        _go_through(store, register.to_review(typed_date(until) if until else None), as_json)


def _outcome(store: Store, record: Record, verdict: str) -> str:
    if verdict == "retire":
        return f"Retired {record.id}. {what_remains(store.workspace, Control(record))}"
    done = {"keep": "Kept", "amend": "Amended", "postpone": "Postponed"}[verdict]
    times = Control(record).postponed
    again = f" This review has been put off {count(times, 'time')}." if times else ""
    if "silent" in assess(store, record, today()).flags:
        again += (
            " It stays silent until it runs: see that it is wired, or amend --expect-run-every."
        )
    return f"{done} {record.id}. The next review is on {record.text('review_by')}.{again}"


def _go_through(store: Store, agenda: list[Assessment], as_json: bool) -> None:
    if as_json:
        return show_json([one.as_json() for one in agenda])
    if not agenda:
        return say("No control needs a verdict. `memento report` shows what is coming.")
    for number, one in enumerate(agenda, 1):
        say(f"[{number} of {len(agenda)}]")
        show_control(one, one.id, dossier(store, one))
        if prompts.interactive() and one.state != "retired" and not _settle(store, one):
            break
    return None if prompts.interactive() else remark(_FOR_SCRIPTS)


def _settle(store: Store, one: Assessment) -> bool:
    """Ask until a verdict is taken. False stops the review."""
    unsound = one.state in ("invalid", "altered")
    choices = {
        key: text
        for key, text in _CHOICES.items()
        if not unsound or key not in ("keep", "postpone")
    }
    while (verdict := prompts.choose(f"Verdict on {one.id}", choices)) not in ("skip", "stop"):
        try:
            say(_outcome(store, _ask_details(store, one, verdict), verdict) + "\n")
            return True
        except MementoError as error:
            complain(error)
    return verdict == "skip"


def _ask_details(store: Store, one: Assessment, verdict: str) -> Record:
    path, control, ask = one.record.path, one.control, prompts.ask
    if verdict == "keep":
        evidence = ask("What shows that it works?")
        override = ask("It is failing. Why keep it anyway?") if "failing" in one.flags else None
        typed = ask(
            f"Next review (Enter for {verdicts.next_review(control)})",
            optional=True,
            check=typed_date,
        )
        return verdicts.keep(store, path, evidence, typed_date(typed) if typed else None, override)
    if verdict == "postpone":
        day = typed_date(ask("Until (a date, or 30d)", check=typed_date))
        return verdicts.postpone(store, path, day, ask("Why put it off?"))
    if verdict == "retire":
        return verdicts.retire(store, path, ask("Why retire it?"), ask("What is the lesson?"))
    criterion = ask("Failure criterion", control.terms["failure_criterion"] or "")
    day = typed_date(ask("Review by", control.terms["review_by"] or "", check=typed_date))
    terms = {"failure_criterion": criterion, "review_by": day.isoformat()}
    return verdicts.amend(store, path, ask("Why does it change?"), terms)
