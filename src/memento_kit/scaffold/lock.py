"""scaffold.lock: what was last rendered, which is the base that upgrades merge from.

It is JSON, one entry a line with blank lines between, so that two branches' changes merge. The
texts are compressed, or a search of the repository would find every rule twice.
"""

import json
import re
import zlib
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from memento_kit.workspace.config import NEWER_HINT
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import MIB, RECORD_LIMIT
from memento_kit.workspace.root import Workspace

LOCK_PATH = "memento/scaffold.lock"
WAY_OUT = (
    f"Restore it with `git checkout HEAD -- {LOCK_PATH}`, or rebuild it with "
    "`memento upgrade --relock`, which changes none of your files."
)
_HEADER = "# Written by memento: the base for merging upgrades. Commit it; do not edit it.\n"
_SCALARS = {"revision": int, "rung": int, "moves": int, "uninstalled": bool}
# A lock comes with a clone, so it may name only what memento itself would write.
_OURS = r"(memento|\.\w+/skills)/(?!.*\.\.)[^\\:]+\.md|[A-Z]+\.md"
_OURS += r"|(\.\./)*\.github/workflows/memento[\w-]*\.yml"


class Entry(NamedTuple):
    base: str | None = None  # None marks a file that is the user's own, and is never merged.
    created: bool = False  # A host file that was not there before.
    gap: str = ""  # What was put between a host file's own text and the block.
    dropped: bool = False  # No longer rendered, and left because the user edited it.


@dataclass
class Lock:
    revision: int = 0
    rung: int = 0
    moves: int = 0
    uninstalled: bool = False
    starters: set[str] = field(default_factory=set)
    files: dict[str, Entry] = field(default_factory=dict)
    wired: dict[str, dict[str, str]] = field(default_factory=dict)

    def as_text(self) -> str:
        lines: list[dict[str, Any]] = [{key: getattr(self, key)} for key in _SCALARS]
        lines += [{"starter": name} for name in sorted(self.starters)]
        lines += [entry_json(path, self.files[path]) for path in sorted(self.files)]
        lines += [{"wired": path, "was": self.wired[path]} for path in sorted(self.wired)]
        return _HEADER + "".join(f"\n{json.dumps(line)}\n" for line in lines)

    def take(self, line: dict[str, Any]) -> None:
        if "path" in line:
            self.files[line["path"]] = _entry(line)
        elif "wired" in line:
            self.wired[str(line["wired"])] = {key: str(was) for key, was in line["was"].items()}
        elif "starter" in line:
            self.starters.add(str(line["starter"]))
        else:
            ((key, value),) = line.items()
            setattr(self, key, _SCALARS[key](value))


def entry_json(path: str, entry: Entry) -> dict[str, Any]:
    line = {key: value for key, value in entry._asdict().items() if value}
    if entry.base is not None:
        line["base"] = b64encode(zlib.compress(entry.base.encode(), 9)).decode()
    return {"path": path} | line


def _entry(line: dict[str, Any]) -> Entry:
    if not re.fullmatch(_OURS, line["path"]):
        raise MementoError(f"The lock names {line['path']}, which memento does not manage.")
    base = None
    if "base" in line:
        reader = zlib.decompressobj()
        base = reader.decompress(b64decode(line["base"]), RECORD_LIMIT).decode()
        if not reader.eof:
            raise ValueError(line["path"])
    gap = "".join(re.findall("[\r\n]", line.get("gap", "")))
    return Entry(base, bool(line.get("created")), gap, bool(line.get("dropped")))


DAMAGE = (
    ValueError,
    KeyError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    zlib.error,
)


def read_lock(workspace: Workspace) -> Lock | None:
    if not workspace.path(LOCK_PATH).exists():
        return None
    lock = Lock()
    for number, line in enumerate(_text(workspace).split("\n"), 1):
        try:
            if line.startswith("<<<<<<<"):
                raise MementoError("The lock holds merge conflict markers.")
            if line.strip() and not line.startswith("#"):
                lock.take(json.loads(line))
        except (MementoError, *DAMAGE) as error:
            message = error.message if isinstance(error, MementoError) else "The lock is damaged."
            raise MementoError(message, hint=WAY_OUT, path=LOCK_PATH, line=number) from None
    if not lock.rung:
        raise MementoError("The lock is incomplete.", hint=WAY_OUT, path=LOCK_PATH)
    return lock


def _text(workspace: Workspace) -> str:
    with open(workspace.path(LOCK_PATH), encoding="utf-8-sig", errors="replace") as file:
        return file.read(8 * MIB)


def refuse_newer(workspace: Workspace, installed: int) -> None:
    """Read by pattern, since a newer or conflicted lock may not parse."""
    if workspace.path(LOCK_PATH).exists():
        theirs = max(map(int, re.findall(r'"revision": *(\d{1,9})', _text(workspace))), default=0)
        if theirs > installed:
            raise MementoError(
                f"This workspace has framework revision {theirs}; this memento has {installed}.",
                hint=NEWER_HINT,
                path=LOCK_PATH,
            )
