"""memento check"""

import typer

from memento_kit.cli.options import Json, open_store
from memento_kit.cli.output import say, show_json
from memento_kit.reports import check as checks
from memento_kit.reports.findings import Finding
from memento_kit.workspace.errors import place
from memento_kit.workspace.text import count


def check(as_json: Json = False) -> None:
    """Find what is broken. A passing date never fails this."""
    findings = checks.check(open_store())
    show_findings(findings, as_json)
    if any(finding.severity == "error" for finding in findings):
        raise typer.Exit(1)


def show_findings(findings: list[Finding], as_json: bool) -> None:
    if as_json:
        return show_json([finding.as_json() for finding in findings])
    for found in findings:
        where = place(found.path, found.line)
        say(
            f"{where}: {found.severity} [{found.code}] {found.message}",
            stress=found.severity,
            hang=2,
        )
        say(f"  {found.hint}")
    errors = sum(finding.severity == "error" for finding in findings)
    totals = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}."
    return say(totals if findings else "No problems found.")
