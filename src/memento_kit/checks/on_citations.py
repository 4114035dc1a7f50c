"""Audits of the ids that the project's files cite."""

import posixpath
import re
from collections.abc import Callable, Container, Iterator
from datetime import date

from memento_kit.adrs.names import cited_adr_ids
from memento_kit.adrs.status import says_superseded
from memento_kit.checks.findings import Finding, warning_in
from memento_kit.governance.project_files import ProjectFiles
from memento_kit.memory.citations import Citation, adr_citations, citations, pack_citations
from memento_kit.records.kinds import Kind, Status
from memento_kit.records.pack_notes import PACK_KINDS
from memento_kit.records.record import Record
from memento_kit.records.sources import scan_sources
from memento_kit.records.store import Store
from memento_kit.workspace.config import CONFIG_PATH

_ELLIPTIC_CURVES = ("P-192", "P-224", "P-256", "P-384", "P-521")  # They look like plans.
_CHANGELOG = r"(?i)(?:^|/)(?:changelog|changes|history|news|release[-_]?notes)(?:\.\w+)*$"


def bad_citations(store: Store, day: date) -> Iterator[Finding]:
    """A citation should name a record that exists, and a decision that still stands."""
    known = store.paths_by_id()
    superseded = {old.id: old for old in store.with_status(Status.SUPERSEDED, Kind.DECISION)}
    # What is closed or frozen speaks of the past, and rightly names what held then.
    about_the_past = store.paths_about_the_past()
    is_own = _own_files(store)
    for citation in [*citations(store.workspace), *_meant_as_pack_notes(store, known)]:
        if not is_own(citation.path):
            continue
        if citation.id not in known and citation.id not in _ELLIPTIC_CURVES:
            message = f"No record has the id {citation.id}."
            hint = "If it is meant as one, correct it."
            yield _on_citation(citation, "dangling-citation", message, hint)
        elif citation.id in superseded and citation.path not in about_the_past:
            old = superseded[citation.id]
            successors = store.with_id(old.text("superseded_by"))
            if all(successor.file != citation.path for successor in successors):
                yield _superseded_citation(citation, old)


def _meant_as_pack_notes(store: Store, known: Container[str]) -> Iterator[Citation]:
    """Each `PACK/NAME`, unless no note has that id and it may well be a path or a control's name."""
    shared_controls = {control.text("pack") for control in store.records(Kind.CONTROL)}
    for citation in pack_citations(store.workspace):
        pack, _, name = citation.id.partition("/")
        may_be_path = "." in name or name in PACK_KINDS or store.workspace.holds(pack)
        if citation.id in known or not (may_be_path or citation.id in shared_controls):
            yield citation


def superseded_adrs_cited(store: Store, day: date) -> Iterator[Finding]:
    """A number that no ADR has is passed over, since it is often another project's."""
    by_number = store.with_adr_numbers()
    adrs = [adr for namesakes in by_number.values() for adr in namesakes]
    if all(adr.status != Status.SUPERSEDED for adr in adrs):
        return
    # ADRs and their indexes tell the history of each other.
    about_the_past = {*store.paths_about_the_past(), *scan_sources(store.workspace)}
    about_the_past |= {adr.file for adr in adrs} | {_home(adr) for adr in adrs}
    is_own = _own_files(store)
    for citation, line in adr_citations(store.workspace):
        path = citation.path
        if path in about_the_past or re.search(_CHANGELOG, path) or not is_own(path):
            continue
        meant = _nearest(by_number.get(citation.id, []), path)
        is_superseded = meant and all(adr.status == Status.SUPERSEDED for adr in meant)
        if is_superseded and not _knows_better(line, meant[0]):
            yield _superseded_citation(citation, meant[0])


def _own_files(store: Store) -> Callable[[str], bool]:
    """A test for the files whose ids are this project's: no vendored one, nor `ignore` itself."""
    files = ProjectFiles(store.workspace)
    return lambda path: path != CONFIG_PATH and not files.is_foreign(path)


def _home(adr: Record) -> str:
    """The file that its team wrote, even if it was imported since."""
    return adr.text("imported_from") or adr.file


def _nearest(namesakes: list[Record], path: str) -> list[Record]:
    """Of the ADRs with one number, those that share the most folders with the citing file."""

    def shared(adr: Record) -> int:
        return len(posixpath.commonpath([_home(adr), path]))

    most = max(map(shared, namesakes), default=0)
    return [adr for adr in namesakes if shared(adr) == most]


def _knows_better(line: str, old: Record) -> bool:
    """Whether the line names the successor too, or says that something was superseded."""
    successor = cited_adr_ids(old.text("superseded_by"))
    return says_superseded(line) or not set(successor).isdisjoint(cited_adr_ids(line))


def _superseded_citation(citation: Citation, old: Record) -> Finding:
    message = f"{citation.id} is {old.status_and_successor}."
    hint = "See whether this still holds, then cite what is current."
    return _on_citation(citation, "superseded-citation", message, hint)


def _on_citation(citation: Citation, code: str, message: str, hint: str) -> Finding:
    return warning_in(citation.path, citation.line, code, message, hint)._replace(id=citation.id)
