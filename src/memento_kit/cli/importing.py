"""memento import"""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from memento_kit.cli.options import DryRun, Json, flag, open_store
from memento_kit.cli.output import complain, progress, remark, say, show_json
from memento_kit.importers.apply import Importer
from memento_kit.importers.formats import READERS, read_source
from memento_kit.records.kinds import MANUAL_TODO
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import count

_LISTED = 200


def import_records(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A file or folder. It is never changed.")
    ],
    form: Annotated[
        str | None,
        flag("FORMAT", f"{', '.join(READERS)}. Told from the files if left out.", "--from"),
    ] = None,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Bring in decision records, notes or a register of controls."""
    store = open_store(stateless=dry_run)
    form, reading = read_source(store.workspace, path, form)
    with store.writing(dry_run):
        importer = Importer(store, reading, dated_today=form in ("batch", "controls"))
        for problem in reading.problems:
            complain(problem)
        if reading.problems:
            raise MementoError(
                f"Nothing was imported, because of {count(len(reading.problems), 'problem')}."
            )
        outcomes = importer.run(dry_run, partial(progress, "Importing"))
    totals = dict.fromkeys(("added", "updated", "unchanged"), 0) | Counter(
        one.action for one in outcomes
    )
    if as_json:
        told = {"skipped": reading.skipped, "warnings": reading.doubts}
        places = {
            key: [{"path": e.path, "line": e.line or None, "reason": e.message} for e in told[key]]
            for key in told
        }
        return show_json(
            {"format": form, "dry_run": dry_run}
            | totals
            | places
            | {"records": [one._asdict() for one in outcomes]}
        )
    changed = [one for one in outcomes if one.action != "unchanged"]
    for one in changed if len(changed) <= _LISTED else ():
        say(f"  {one.action:<8} {one.id or '(new)'}  {one.title}", stress=one.action, hang=11)
    for label, errors in (("skipped", reading.skipped), ("warning", reading.doubts)):
        for error in errors:
            remark(f"{label}: {error}", label)
    summary = ", ".join(f"{number:,} {action}" for action, number in totals.items())
    manual = f" The manual list goes in {MANUAL_TODO}." * bool(reading.manual)
    say(f"Read as {form}: {summary}, {len(reading.skipped):,} skipped.{manual}")
    return say("This was a dry run: nothing was written.") if dry_run else None
