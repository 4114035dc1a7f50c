"""The pre-commit hook, placed so that whatever hooks there are keep working."""

import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memento_kit.assistants import managers
from memento_kit.scaffold.changes import Change, as_bytes, kept
from memento_kit.scaffold.wiring import lefthook
from memento_kit.scaffold.wiring.marked import has_block, marked, with_block, without_block
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import write_bytes
from memento_kit.workspace.git import hooks_folder
from memento_kit.workspace.root import Workspace

_ASIDE = "pre-commit.before-memento"
_SHEBANG = "#!/bin/sh\n"
_CHAIN = (
    f'earlier="$(dirname "$0")/{_ASIDE}"\nif [ -x "$earlier" ]; then exec "$earlier" "$@"; fi\n'
)
_SHELL_SCRIPT = r"#!.*\b(?:ba|da|z|k)?sh\b.*\n"


class GitHook:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._top = workspace, workspace.boundary
        self._place = hooks_folder(workspace.root) if workspace.repository else None
        self._folder = "" if workspace.folder == "." else shlex.quote(workspace.folder)
        # Only exit code 3 is a refusal. Anything else is our own trouble, and must not block.
        call = f"memento-hook commit {self._folder}".strip()
        self.line = f"! command -v memento-hook >/dev/null 2>&1 || {call} </dev/null || [ $? -ne 3 ] || exit 1"
        self._block = marked(f"# Runs `memento check --staged`.\n{self.line}\n", self._folder)
        self._husky = self._top / managers.HUSKY / "pre-commit"
        self._lefthook = next(
            (f for name in managers.LEFTHOOK if (f := self._top / name).exists()), None
        )

    def _scripts(self) -> list[Path]:
        names = ("pre-commit", "pre-commit.legacy") if self._place and self._place.inside else ()
        return [self._husky, *(self._place.folder / name for name in names if self._place)]

    def _label(self, file: Path) -> str:
        if self._place and file.parent == self._place.folder:
            return f"{self._place.label}/{file.name}"
        return Path(os.path.relpath(file, self._workspace.root)).as_posix()

    def _holder(self) -> Path | None:
        files = filter(None, [self._lefthook, *self._scripts()])
        return next((file for file in files if has_block(_text(file), self._block)), None)

    def _target(self) -> Path | None:
        place = self._place
        if not place:
            return None
        if self._husky.parent.is_dir() and (
            managers.HUSKY in place.folder.parts or ".git/" in place.label
        ):
            return self._husky
        if self._lefthook or not place.inside:
            return self._lefthook
        hook = place.folder / "pre-commit"
        # The pre-commit framework rewrites its own script, and runs this one first.
        return hook.with_suffix(".legacy") if managers.PRE_COMMIT_MARK in _text(hook) else hook

    @property
    def home(self) -> str:
        """Where the hook lives, or would."""
        file = self._holder() or self._target()
        return self._label(file) if file else ""

    def trouble(self) -> str:
        """Why commits in this clone are not checked, or nothing if they are."""
        holder, place = self._holder(), self._place
        if not place or f"memento-hook commit {self._folder}".strip() in _text(
            place.folder / "pre-commit"
        ):
            return ""
        if not holder:
            return "This clone's git hook is missing: `memento upgrade` adds it."
        if holder in (self._husky, self._lefthook) and not (place.folder / "pre-commit").exists():
            return f"This clone's git hook is missing: install the tool that reads {self._label(holder)}."
        return ""

    def install(self) -> Iterator[Change]:
        if not self._place or self._holder():
            return
        target = self._target()
        advice = f"Add this to your pre-commit hook by hand:\n{self.line}"
        if not target or not self._writable(target):
            label = self._label(target) if target else "core.hooksPath"
            if self.trouble():
                yield kept(label, "left alone: outside the repository, or read-only")._replace(
                    advice=advice
                )
            return
        text = _text(target)
        if target == self._lefthook:
            after = lefthook.with_command(text, self.line, self._folder)
            note = "left alone: its layout was not understood"
            yield (
                self._write(target, text, after)
                if after
                else kept(self._label(target), note)._replace(advice=advice)
            )
        elif target == self._husky or _is_live_shell_script(target, text):
            # At the top, because the lines below may end in `exit` or `exec`.
            start = (
                len(text.partition("\n")[0]) + 1 if text.startswith("#!") and "\n" in text else 0
            )
            yield self._write(
                target, text if target.exists() else None, with_block(text, self._block, start)
            )
        else:
            yield self._wrap(target)

    def _writable(self, file: Path) -> bool:
        folder = next(parent for parent in file.parents if parent.exists())
        tracked = file in (self._husky, self._lefthook)
        return os.access(folder, os.W_OK) and not (tracked and file.resolve() != file)

    def _write(self, file: Path, before: str | None, after: str) -> Change:
        def perform() -> None:
            if _text(file) != (before or ""):
                raise MementoError(
                    f"{self._label(file)} changed a moment ago.", hint="Run the command again."
                )
            write_bytes(file, as_bytes(after), 0o755 if before is None else None)

        return Change(
            self._label(file),
            "added" if before is None else "updated",
            before,
            after,
            perform=perform,
        )

    def _wrap(self, hook: Path) -> Change:
        """A hook in another language, or a link to one, is moved aside and called from ours."""
        script, aside = _SHEBANG + self._block + _CHAIN, hook.with_name(_ASIDE)
        if os.path.lexists(hook) and os.path.lexists(aside):
            advice = f"Have your pre-commit hook run this:\n{self.line}"
            return kept(self._label(hook), f"left alone: {_ASIDE} is in the way")._replace(
                advice=advice
            )

        def perform() -> None:
            if os.path.lexists(hook):
                os.replace(hook, aside)
            write_bytes(hook, script.encode(), 0o755)

        note = f"yours still runs, as {_ASIDE}" if os.path.lexists(hook) else ""
        return Change(self._label(hook), "added", None, script, note, perform=perform)

    def remove(self) -> Iterator[Change]:
        if not (holder := self._holder()) or holder.is_symlink():
            return
        text, aside = _text(holder), holder.with_name(_ASIDE)
        is_yaml = holder == self._lefthook
        rest = (
            lefthook.without_command(text, self.line, self._folder)
            if is_yaml
            else without_block(text, self._block)
        )
        if rest == text or not self._writable(holder):
            yield kept(
                self._label(holder), "take out the marked lines by hand; they do nothing now"
            )
        elif not is_yaml and rest.replace("\r", "") in ("", _SHEBANG + _CHAIN):
            perform = (
                partial(os.replace, aside, holder) if os.path.lexists(aside) else holder.unlink
            )
            yield Change(self._label(holder), "removed", text, None, perform=perform)
        else:
            yield self._write(holder, text, rest)


def _text(file: Path) -> str:
    return file.read_bytes().decode(errors="surrogateescape") if file.is_file() else ""


def _is_live_shell_script(file: Path, text: str) -> bool:
    return (
        bool(re.match(_SHELL_SCRIPT, text)) and os.access(file, os.X_OK) and not file.is_symlink()
    )
