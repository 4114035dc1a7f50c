"""Three-way merging of text."""

import subprocess
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.git import environment
from memento_kit.workspace.text import newline_of, split_lines, with_newline


class Merged(NamedTuple):
    text: str
    conflict: bool = False


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[str]


def plain(text: str) -> str:
    """`text` without what editors and checkouts change on their own."""
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    return text if not text or text.endswith("\n") else text + "\n"


def unedited(base: str, yours: str) -> bool:
    """A formatter that only rewraps lines has written nothing."""
    return plain(yours).split() == base.split()


def merge(base: str, yours: str, theirs: str) -> Merged:
    """Bring the change from `base` to `theirs` into `yours`, which keeps its line ends."""
    ours = plain(yours)
    if theirs in (base, ours):
        return Merged(yours)
    merged = Merged(theirs) if unedited(base, ours) else _git_merge(base, ours, theirs)
    if merged.conflict and (woven := _weave(base, ours, theirs)) is not None:
        merged = Merged(woven)
    bom = "\ufeff" if yours.startswith("\ufeff") else ""
    return merged._replace(text=bom + with_newline(merged.text, newline_of(yours)))


def _git_merge(base: str, ours: str, theirs: str) -> Merged:
    sides = {"yours": ours, "base": base, "memento": theirs}
    with TemporaryDirectory() as scratch:
        for name, text in sides.items():
            Path(scratch, name).write_bytes(text.encode(errors="surrogateescape"))
        command = ["git", "merge-file", "--stdout", *sides]
        result = subprocess.run(command, cwd=scratch, env=environment(), capture_output=True)
    if not 0 <= result.returncode < 128:
        raise MementoError(f"git could not merge: {result.stderr.decode(errors='replace').strip()}")
    return Merged(result.stdout.decode(errors="surrogateescape"), result.returncode > 0)


def _edits(base: list[str], changed: str) -> list[_Edit]:
    lines = split_lines(changed)
    steps = SequenceMatcher(None, base, lines, autojunk=False).get_opcodes()
    return [_Edit(a, b, lines[c:d]) for step, a, b, c, d in steps if step != "equal"]


def _weave(base: str, ours: str, theirs: str) -> str | None:
    """Git gives up when two edits merely touch. Apply both, unless they rewrite the same line."""
    lines = split_lines(base)
    mine = _edits(lines, ours)
    edits = mine + [edit for edit in _edits(lines, theirs) if edit not in mine]
    woven: list[str] = []
    position = 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < position:
            return None
        woven += lines[position : edit.start] + edit.lines
        position = edit.end
    return "".join(woven + lines[position:])


def added_lines(base: str, yours: str) -> str:
    """The lines of `yours` that the user wrote."""
    known = set(split_lines(base))
    lines = [] if unedited(base, yours) else split_lines(yours)
    return "".join(line for line in lines if line.strip() and plain(line) not in known)


def descends_from(pristine: str, yours: str) -> bool:
    """Whether a file with no recorded base looks like an edited copy of ours."""
    ours = {line for line in split_lines(pristine) if len(line) > 30}
    return len(ours & set(split_lines(plain(yours)))) * 2 >= len(ours)
