"""What must be in a command's output for an error to count as having come back."""

import re
from typing import NamedTuple

from memento_kit.memory.error_text.general import GENERAL_LINES, GENERAL_WORDS
from memento_kit.memory.error_text.quotes import error_lines
from memento_kit.memory.error_text.words import file_names, letter_runs, stable_words

_SHORTEST = 10  # In characters of stable words.
_SHELL_PREFIX = r"^(?:(?:ba|z)?sh )?(?:line )?"  # It differs with how the shell was started.
_ABOUT_A_FILE = r"no such file|not found|cannot find|cannot open|permission denied"


class Signature(NamedTuple):
    words: str  # They must stand in the output in this order, with no other between.
    file_name: str  # If there is one, it must be on the same line as the words.
    anchor: str  # Letters that any such output has, and most others lack. May be empty.


def signature_of(error: str) -> Signature | None:
    """The signature of one message, or None if unrelated failures would have it too."""
    words = re.sub(_SHELL_PREFIX, "", stable_words(error))
    if len(words) < _SHORTEST or re.fullmatch(GENERAL_LINES, words):
        return None
    if telling := [word for word in words.split() if len(word) > 1 and word not in GENERAL_WORDS]:
        return Signature(words, "", _longest_run(" ".join(telling)))
    # In "zlib.h: No such file or directory", only the file tells one failure from another.
    names = file_names(error) if re.search(_ABOUT_A_FILE, words) else []
    if names and (anchor := _longest_run(names[-1])):
        return Signature(words, names[-1], anchor)
    return None


def signatures_of(given: str) -> set[Signature]:
    """Those of an error that someone gave. Of several lines, each that reports an error counts."""
    messages = (error_lines(given) if "\n" in given else []) or [given]
    return set(filter(None, map(signature_of, messages)))


def _longest_run(text: str) -> str:
    return max(letter_runs(text), key=len, default=b"").decode()
