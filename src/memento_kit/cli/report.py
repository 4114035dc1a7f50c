"""memento report"""

import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from memento_kit.cli.options import Json, Owner, flag
from memento_kit.cli.output import on_terminal, remark, say, show_json, verbatim, warn
from memento_kit.governance.assessment import Assessment
from memento_kit.reports import formats
from memento_kit.reports.report import Report, details, read_states, timing
from memento_kit.workspace.clock import today, typed_date
from memento_kit.workspace.errors import MementoError, one_of
from memento_kit.workspace.files import write_bytes

_FORMS = ("text", "json", *formats.FORMATS)


def report(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Repositories to cover; by default, this one."),
    ] = None,
    as_of: Annotated[str | None, flag("DATE", "Judge the controls as on this day.")] = None,
    since: Annotated[
        str | None, flag("DATE", "List the verdicts since then; 30d looks back.")
    ] = None,
    owner: Owner = None,
    state: Annotated[
        list[str] | None, flag("STATE", "Only controls flagged so. Repeatable.")
    ] = None,
    fail_on: Annotated[
        list[str] | None, flag("STATES", "Exit 1 on any of these, or on an invalid control.")
    ] = None,
    form: Annotated[str, flag("FORMAT", f"{', '.join(_FORMS)}.", "--format")] = "",
    output: Annotated[
        Path | None,
        flag("FILE", "Write it here; the ending can give the format.", "--output", "-o"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Show which controls are overdue, failing or retired."""
    fatal = read_states(fail_on or [])
    day = typed_date(as_of) if as_of else today()
    result = Report(day, typed_date(since, -1) if since else None, state or [])
    form = form and one_of(form, _FORMS, "format")
    if as_json and form not in ("", "json"):
        raise MementoError("--json and --format ask for different things.", hint="Choose one.")
    suffix = output.suffix.lower().replace(".md", ".markdown")[1:] if output else ""
    form = "json" if as_json else form or (suffix if suffix in _FORMS else "text")
    result.add_folders(folders or [Path.cwd()], owner)
    warn([*result.unread, *result.problems])
    if output:
        with redirect_stdout(io.StringIO(newline="")) as captured:
            _show_as(result, form)
        write_bytes(output.resolve(), captured.getvalue().encode())
        remark(f"Wrote {output}. {result.summary}")
    else:
        _show_as(result, form)
    if failures := result.failures(fatal):
        remark(f"Failed because of: {', '.join(failures)}.")
        raise typer.Exit(1)


def _show_as(result: Report, form: str) -> None:
    if form == "text":
        _show(result)
    elif form == "json":
        show_json(result.as_json())
    else:
        sys.stdout.write(formats.render(result, form))
    if form == "github":
        from memento_kit.reports.formats.github import add_step_summary

        add_step_summary(result)


def _plain(one: Assessment, label: str, more: Sequence[tuple[str, str]] = ()) -> str:
    """All that places a control is on its first line, for grep."""
    lines = "".join([f"  {name}: {text}\n" for name, text in (*details(one), *more)])
    return f"{label}  {one.state}  {one.record.title} ({timing(one)})\n{lines}"


def show_control(one: Assessment, label: str, more: Sequence[tuple[str, str]] = ()) -> None:
    if not on_terminal():
        return verbatim(_plain(one, label, more))
    say(f"{label}  {one.state}  {one.record.title}", stress=one.state, hang=4)
    for line in (timing(one), *(f"{name}: {text}" for name, text in (*details(one), *more))):
        say(f"  {line}", hang=4)
    return say()


def _show(result: Report) -> None:
    say(f"Controls as of {result.as_of}\n")
    if on_terminal():
        for row in result.rows:
            show_control(row.control, row.label)
    elif result.rows:
        say("".join([_plain(row.control, row.label) for row in result.rows]))
    if result.since:
        say(f"Verdicts since {result.since}:" + ("" if result.verdicts else " none."))
        for row, event in result.verdicts:
            say(f"  {row.label}  {event}", hang=4)
        say()
    for line in filter(None, (result.summary, result.visibility, f"Next: {result.next_step}")):
        say(line)
