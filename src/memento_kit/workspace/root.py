"""The workspace: where it is, what lies inside it, and where its untracked state goes."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from memento_kit.errors import MementoError
from memento_kit.workspace import files
from memento_kit.workspace.config import CONFIG_PATH, Config, load_config, read_config
from memento_kit.workspace.git import author, find_repository
from memento_kit.workspace.spelling import true_spelling

LOCAL_STATE = "memento/.local"
_LOCK_PATIENCE_SECONDS = 120
_CACHE_LIMIT = 256 * files.MIB


class Workspace:
    """Paths given as `str` run from the root with forward slashes, as records hold them."""

    def __init__(self, root: Path, *, stateless: bool = False) -> None:
        """A stateless workspace keeps no cache and takes no lock, which suits a dry run."""
        self.root = root.resolve()
        self.repository = find_repository(self.root)
        self.boundary = self.repository.top if self.repository else self.root
        self.folder = self.root.relative_to(self.boundary).as_posix()  # Within the repository.
        self._stateless = stateless
        self._locked = False
        self._state_folders: dict[bool, Path | None] = {}

    @cached_property
    def config(self) -> Config:
        text = self.read(CONFIG_PATH)
        # Remembered, so that a warm command need not import the YAML parser.
        key = [text, self.path(CONFIG_PATH).stat().st_ctime_ns]
        with suppress(TypeError, ValueError, AttributeError, MementoError):
            known_key, values = self.recall("cache/config.json")
            if known_key == key:
                return read_config(values, {})
        loaded = load_config(text)
        if loaded.error:
            raise loaded.error.at(CONFIG_PATH)
        config = read_config(loaded.values, loaded.lines)
        self.remember("cache/config.json", [key, loaded.values])
        return config

    @cached_property
    def author(self) -> str:
        return author(self.root)

    def path(self, name: str) -> Path:
        """The real place of `name`, refused if `..` or a link takes it out of the repository."""
        real = Path(os.path.realpath(self.root / name)) if "\0" not in name else Path()
        if not real.is_relative_to(self.boundary):
            raise _outside(name)
        inner = real.parts[len(self.boundary.parts) :]
        if ".git" in map(str.lower, inner):
            # A git hook may be named outright, as a control's place, but not through a link.
            named_outright = real == Path(os.path.abspath(self.root / name))
            if inner[:2] != (".git", "hooks") or not named_outright:
                raise _outside(name)
        return real

    def holds(self, name: str) -> bool:
        """Whether `name` exists and is inside the repository."""
        try:
            return os.path.exists(self.path(name))
        except MementoError:
            return False

    def relative(self, typed: Path | str, typed_in: Path | None = None) -> str:
        """A path in stored form. It runs from `typed_in` or the current folder, else from the root."""
        if "\0" in str(typed):
            raise _outside(typed)
        full = Path(os.path.abspath(Path(typed_in or ".", typed)))
        full = Path(os.path.realpath(full.parent), full.name)
        if not full.is_relative_to(self.boundary) or (
            not os.path.lexists(full) and os.path.lexists(self.root / typed)
        ):
            full = self.root / typed
        try:
            self.path(str(full))
        except MementoError:
            raise _outside(typed) from None
        name = Path(os.path.relpath(full, self.root)).as_posix()
        return true_spelling(self.root, name) if self._ignores_case else name

    @cached_property
    def _ignores_case(self) -> bool:
        return os.path.exists(self.root / CONFIG_PATH.upper())

    def read(self, name: str, limit: int = files.RECORD_LIMIT) -> str:
        file = self.path(name)
        if file.exists() and not file.is_file():  # Opening a named pipe would hang.
            raise MementoError("This is not a plain file.", path=name)
        return files.read_text(file, limit, name)

    def own_file(self, name: str) -> Path:
        """For a file that is replaced, moved or emptied, which must not happen to a link's target."""
        if os.path.islink(self.root / name):
            hint = "Replace the link with a real file, or delete it."
            raise MementoError(
                "This is a link, and memento will not replace what it points at.",
                hint=hint,
                path=name,
            )
        return self.path(name)

    def write(self, name: str, text: str) -> None:
        files.write_text(self.own_file(name), text)

    def state_places(self, shared: bool) -> list[Path]:
        """Where untracked state may be, best first. All worktrees see what is `shared`."""
        places = []
        if repository := self.repository:
            base = (repository.common_dir if shared else repository.own_dir) / "memento"
            inner = self.root.relative_to(repository.top).parts
            places.append(base.joinpath("in", *inner) if inner else base)
        with suppress(MementoError):
            places.append(self.path(LOCAL_STATE))
        return places

    def state_file(self, name: str, *, shared: bool = False) -> Path | None:
        """A place to write untracked state, or None where nothing can be written."""
        if shared not in self._state_folders:
            places = [] if self._stateless else self.state_places(shared)
            self._state_folders[shared] = next(filter(_claim, places), None)
        if not (folder := self._state_folders[shared]):
            return None
        if name.startswith("cache/") and folder.name == ".local":
            # A clone could bring a forged cache along, but cannot know when it will be checked out.
            name = f"cache/{(folder / '.gitignore').stat().st_ctime_ns}{name.removeprefix('cache')}"
        file = folder / name
        if os.path.realpath(file) != str(file):  # A cloned repository could have planted a link.
            return None
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            return file
        return None

    def recall(self, name: str, *, shared: bool = False) -> Any:
        """What `remember` stored, or None if it is missing or damaged."""
        with suppress(OSError, ValueError, RecursionError, MementoError):
            if file := self.state_file(name, shared=shared):
                return json.loads(files.read_bytes(file, _CACHE_LIMIT))
        return None

    def remember(self, name: str, value: Any, *, shared: bool = False) -> None:
        with suppress(OSError):
            if file := self.state_file(name, shared=shared):
                files.write_bytes(file, json.dumps(value).encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep out other writers, in every worktree of the clone."""
        if self._locked or not (file := self.state_file("write.lock", shared=True)):
            yield
            return
        from filelock import FileLock, Timeout

        try:
            with FileLock(file, timeout=_LOCK_PATIENCE_SECONDS):
                self._locked = True
                try:
                    yield
                finally:
                    self._locked = False
        except Timeout:
            hint = "Wait for it to finish, then try again."
            raise MementoError("Another memento command is still writing.", hint=hint) from None


def _outside(name: Path | str) -> MementoError:
    return MementoError(
        f"{name} leads outside the repository's work tree.",
        hint="memento follows no `..` and no link that leaves it. Use a path inside.",
    )


def _claim(folder: Path) -> bool:
    """Make a state folder that git ignores. Only a write tells whether a sandbox allows it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / ".gitignore").is_symlink():
            return False
        with open(folder / ".gitignore", "ab") as file:
            if not file.tell():
                file.write(b"*\n")
    except OSError:
        return False
    return True


def find_root(start: Path) -> Path | None:
    start = start.resolve()
    for folder in (start, *start.parents):
        if (folder / CONFIG_PATH).is_file():
            return folder
        if (folder / ".git").is_dir():  # A clone inside a workspace is another project.
            break
    return None


def required_root(start: Path) -> Path:
    """The root of the workspace that holds `start`, refused if there is none."""
    if not start.is_dir():
        raise MementoError(f"{start} is not a folder.")
    if not (root := find_root(start)):
        raise MementoError(
            f"There is no {CONFIG_PATH} in {start} or above it.",
            hint="Run `memento init` at the root of your project.",
        )
    return root


def open_workspace(start: Path | None = None, *, stateless: bool = False) -> Workspace:
    workspace = Workspace(required_root(start or Path.cwd()), stateless=stateless)
    _ = workspace.config  # A broken or newer config is refused before anything else is read.
    return workspace
