"""Problems that the user can fix."""

from collections.abc import Collection

CONFLICT = "Merge conflict markers are still here."


class MementoError(Exception):
    """A refusal, with its cause, its place and what to try."""

    def __init__(self, message: str, *, hint: str = "", path: str = "", line: int = 0) -> None:
        super().__init__(message)
        self.message, self.hint, self.path, self.line = message, hint, path, line

    def __str__(self) -> str:
        where = place(self.path, self.line)
        return f"{where}: {self.message}" if where else self.message

    def at(self, path: str, line: int = 0) -> "MementoError":
        """The same problem, placed in a file by a caller that knows which."""
        return MementoError(self.message, hint=self.hint, path=path, line=line or self.line)


def place(path: str, line: int) -> str:
    if not line:
        return path
    return f"{path}:{line}" if path else f"line {line}"


def nearest(word: str, known: Collection[str]) -> str:
    """A sentence that offers the closest known word, or nothing."""
    from difflib import get_close_matches

    return "".join(f"Did you mean {match}? " for match in get_close_matches(word, known, n=1))


def one_of(word: str, known: Collection[str], what: str) -> str:
    """`word` as it is spelt in `known`, whatever its letter case."""
    spelt = word.strip().lower()
    if spelt not in known:
        hint = f"{nearest(spelt, known)}Choose from: {', '.join(known)}."
        raise MementoError(f"{word!r} is not a known {what}.", hint=hint)
    return spelt


def required(text: str | None, what: str, flag: str) -> str:
    if not text or not text.strip():
        raise MementoError(f"{what} is needed.", hint=f"Give it with {flag}.")
    return text.strip()
