"""Finding, creating and changing records. Every door goes through here."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from memento_kit.records.cache import Cache
from memento_kit.records.document import Document, thawed
from memento_kit.records.ids import issue_ids, normal_id
from memento_kit.records.index import keeps_index, write_index
from memento_kit.records.kinds import CLOSED, CONTROLS, KINDS, NOTE_KINDS, default_status
from memento_kit.records.record import COLUMNS, Record, read_record
from memento_kit.records.scan import package_folders
from memento_kit.workspace import files
from memento_kit.workspace.clock import today
from memento_kit.workspace.errors import MementoError, nearest, required
from memento_kit.workspace.root import Workspace
from memento_kit.workspace.text import one_line, slug

TITLE_LIMIT = 80
STANDING = f"status NOT IN {CLOSED}"
_ORDER = "ORDER BY kind, length(id), id, path"


class Store:
    def __init__(self, workspace: Workspace, *, controls_only: bool = False) -> None:
        """`controls_only` spares a command that needs no notes from looking at them all."""
        self.workspace = workspace
        self.cache = Cache(workspace, CONTROLS if controls_only else None)
        self._scope = "kind = 'control'" if controls_only else "1"
        self._writing = False

    def rows(self, sql: str, *values: Any) -> list[Any]:
        return self.cache.use(lambda db: db.execute(sql, values).fetchall())

    def where(self, condition: str, *values: Any) -> list[Record]:
        sql = f"SELECT {COLUMNS} FROM records WHERE {self._scope} AND ({condition}) {_ORDER}"
        return [Record(*row) for row in self.rows(sql, *values)]

    def each(self, condition: str, *values: Any) -> Iterator[Record]:
        """Like `where` in no set order, but a few at a time, for a pass over a huge workspace."""
        sql = (
            f"SELECT n, {COLUMNS} FROM records WHERE n > ? AND ({condition}) ORDER BY n LIMIT 2000"
        )
        last = 0
        while rows := self.rows(sql, last, *values):
            yield from (Record(*row[1:]) for row in rows)
            last = rows[-1][0]

    def at(self, path: str) -> list[Record]:
        return self.where("path = ?", path)

    def notes(self) -> list[Record]:
        """The standing ones."""
        return self.records(*NOTE_KINDS, standing=True)

    def records(self, *kinds: str, standing: bool = False) -> list[Record]:
        among = f"kind IN ({', '.join('?' * len(kinds))})" if kinds else "1"
        return self.where(f"{among} AND {STANDING}" if standing else among, *kinds)

    def unreadable(self) -> list[Record]:
        return self.where("n IN (SELECT n FROM records WHERE trouble != '')")

    def citing(self, record_id: str) -> list[Record]:
        return self.where("path IN (SELECT path FROM citations WHERE id = ?)", record_id)

    def with_id(self, record_id: str) -> list[Record]:
        return self.where("id = ?", normal_id(record_id))

    def matches(self, name: str) -> list[Record]:
        """The records that go by an id, a path or a file name. There is at least one."""
        found = self.with_id(name) or self.with_id(f"{name[:1]}-{name[1:]}")
        if not found:
            with suppress(MementoError):
                path, stem = self.workspace.relative(name), name.removesuffix(".md")
                found = self.where("path IN (?, ?) OR stem = ?", path, f"{path}.md", stem)
        if not found:
            names = self.rows(f"SELECT id FROM records WHERE {self._scope} AND unnamed")
            hint = f"{nearest(name, [row[0] for row in names])}`memento list --all` shows every id."
            what = "record" if self._scope == "1" else "control"
            raise MementoError(f"No {what} has the id {name!r}.", hint=hint)
        return found

    def get(self, name: str, *kinds: str) -> Record:
        """The one record that goes by `name`, which must be of one of `kinds` if any are given."""
        record, *others = self.matches(name)
        if others:
            paths = ", ".join(match.path for match in (record, *others))
            hint = "Name one by its path, or give one a new id with `memento renumber PATH`."
            raise MementoError(f"{name} stands for several records: {paths}.", hint=hint)
        if kinds and record.kind not in kinds:
            wanted = "note" if kinds == NOTE_KINDS else kinds[0]
            message = f"{record.id} is {_a(record.kind)}, not {_a(wanted)}."
            raise MementoError(message, hint=f"`memento show {record.id}` shows it.")
        return record

    def document(self, record: Record) -> Document:
        """The file as it is now. One that cannot be read is refused, since edits could harm it."""
        document = Document(self.workspace.read(record.path))
        if error := document.loaded.error:
            raise error.at(record.path)
        return document

    def text(self, record: Record) -> str:
        # The scan entered no linked folder, so only the file itself could lead elsewhere.
        file = os.path.join(self.workspace.root, record.path)
        if record.problem or os.path.islink(file):
            return self.workspace.read(record.path)
        return files.read_text(file, name=record.path)

    def body(self, record: Record) -> str:
        """The text of a record, as far as it can be read."""
        try:
            return thawed(Document(self.text(record)).body)
        except (MementoError, OSError):
            return ""

    @contextmanager
    def writing(self, dry_run: bool = False) -> Iterator[None]:
        """Hold the lock and look at the files afresh, so that what is read here holds."""
        if self._writing:
            yield
            return
        with self.workspace.locked():
            self.cache.expire()
            self._writing = True
            try:
                yield
                self.cache.expire()
                if self._scope == "1" and not dry_run and keeps_index(self.workspace):
                    write_index(self.workspace, self.notes())
            finally:
                self._writing = False

    def new_ids(self, kind: str, how_many: int = 1, reserved: Sequence[str] = ()) -> list[str]:
        rows = self.rows("SELECT id FROM records WHERE id LIKE ?", f"{KINDS[kind].prefix}-%")
        return issue_ids(self.workspace, kind, [*(row[0] for row in rows), *reserved], how_many)

    def folder_for(self, kind: str, area: str) -> str:
        if area and kind in NOTE_KINDS:
            for package in reversed(package_folders(self.workspace)):
                inside = f"{area}/".startswith(f"{package}/")
                if inside and not self.workspace.holds(f"{package}/memento/config.yml"):
                    return f"{package}/memento/{kind}s"
        return KINDS[kind].folder

    def create(self, kind: str, fields: Mapping[str, Any], body: str) -> Record:
        head = {"id": "", "title": "", "status": default_status(kind), "date": today()}
        head |= {key: value for key, value in fields.items() if value not in (None, "")}
        encoded(Document.new(head, body))  # Refused input must not use up an id.
        with self.writing():
            head["id"] = record_id = self.new_ids(kind)[0]
            folder = self.folder_for(kind, fields.get("area") or "")
            path = f"{folder}/{file_name(kind, record_id, fields['title'])}"
            return self.save(path, Document.new(head, body))

    def save(self, path: str, document: Document) -> Record:
        files.write_bytes(self.workspace.path(path), encoded(document))
        self.cache.expire()
        return read_record(path, document)

    def move(self, record: Record, path: str, document: Document | None = None) -> Record:
        """Save in place and then rename, so that a kill leaves exactly one file."""
        source, target = self.workspace.own_file(record.path), self.workspace.own_file(path)
        if target != source and target.exists():
            raise MementoError(f"{path} is in the way.", hint="Rename one of the two files.")
        document = document or self.document(record)
        self.save(record.path, document)
        target.parent.mkdir(parents=True, exist_ok=True)
        os.replace(source, target)
        return read_record(path, document)


def _a(kind: str) -> str:
    return kind if kind == "evidence" else f"a {kind}"


def file_name(kind: str, record_id: str, title: str) -> str:
    return f"{record_id}-{slug(title) or kind}.md"


def encoded(document: Document) -> bytes:
    """A record's bytes, refused if it could not be read back."""
    if document.loaded.error:
        raise document.loaded.error
    return files.within_limit(document.text.encode())


def checked_title(title: str | None) -> str:
    title = one_line(required(title, "A title", "--title"))
    if len(title) > TITLE_LIMIT:
        message = f"The title has {len(title)} characters, and the limit is {TITLE_LIMIT}."
        raise MementoError(message, hint="Shorten it, and put the rest in the body.")
    return title
