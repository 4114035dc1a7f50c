"""memento check"""

from typing import Annotated

import typer

from memento_kit.cli.options import Json, open_store, switch
from memento_kit.cli.output import say, show_json
from memento_kit.reports import audit as audits
from memento_kit.reports import check as checks
from memento_kit.reports.findings import Finding, has_errors
from memento_kit.reports.staged import check_staged
from memento_kit.workspace.clock import today
from memento_kit.workspace.text import count


def check(
    staged: Annotated[bool, switch("--staged", "Judge what is about to be committed.")] = False,
    fix: Annotated[bool, switch("--fix", "Rewrite the generated index first.")] = False,
    as_json: Json = False,
) -> None:
    """Find what is broken. A passing date never fails this."""
    store = open_store()
    if fix:
        checks.repair(store)
    findings = check_staged(store.workspace) if staged else checks.check(store)
    show_findings(findings, as_json)
    if has_errors(findings):
        raise typer.Exit(1)


def audit(
    strict: Annotated[bool, switch("--strict", "Exit 1 if there is any advice.")] = False,
    as_json: Json = False,
) -> None:
    """Advise on stale notes, dead citations and other weeds."""
    findings = audits.audit(open_store(), today())
    show_findings(findings, as_json)
    if strict and findings:
        raise typer.Exit(1)


def show_findings(findings: list[Finding], as_json: bool) -> None:
    if as_json:
        return show_json([finding.as_json() for finding in findings])
    for found in findings:
        say(str(found), stress=found.severity, hang=2)
        say(f"  {found.hint}")
    errors = sum(finding.severity == "error" for finding in findings)
    totals = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    return say(totals if findings else "No problems found.")
