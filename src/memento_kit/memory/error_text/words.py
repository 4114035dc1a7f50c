"""The words of an error message, which stay the same from one run to the next.

A hook passes a command's whole output through here, so the bulk of the work is done on bytes.
"""

import re

_COLOUR_CODE = r"\x1b\[[0-?]*[ -/]*[@-~]"
_CAPITALS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LETTERS = _CAPITALS.lower()
_BETWEEN_PIECES = b"!\"#$%&'()*+,:;<=>?[]^`{|}"
_NOT_LETTERS = bytes(byte for byte in range(256) if byte not in _CAPITALS + _LETTERS)
_TO_PIECES = bytes.maketrans(_BETWEEN_PIECES + b"\\", b" " * len(_BETWEEN_PIECES) + b"/")
_TO_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_TO_LETTERS = bytes.maketrans(_CAPITALS + _NOT_LETTERS, _LETTERS + b" " * len(_NOT_LETTERS))
_EXTENSIONS = frozenset(
    re.findall(
        r"\w+",
        "c cc cfg cjs class conf cpp cs css csv db dll env exe go gz h hpp html ini jar java js "
        "json jsx kt lock log md mjs o php py rb rs sh so sql sqlite swift tmp toml ts tsx txt vue "
        "whl xml yaml yml zip",
    )
)
# These two see each digit as 0. A number takes its unit with it, as in `30s`.
_NUMBER_OR_ID = (
    r"(?<![^\W_])(?:[0a-f]{8}(?:-[0a-f]{4}){3}-[0a-f]{12}|0[0a-z]*|[a-f]+0[0a-f]*|[a-f]{7,})"
    r"(?![^\W_])"
)
_WORD = r"[^\W\d_]+(?:[-_]+[^\W\d_]+)*"


def without_colour(text: str) -> str:
    return re.sub(_COLOUR_CODE, "", text) if "\x1b" in text else text


def letter_runs(text: str) -> list[bytes]:
    """The runs of ASCII letters, in lower case. Far quicker than `stable_words`, and has them all."""
    return without_colour(text).encode(errors="replace").translate(_TO_LETTERS).split()


def stable_words(text: str) -> str:
    """The words in lower case, a space apart, without numbers, hex ids, paths or punctuation."""
    pieces = _plain(text).translate(_TO_ZEROS).decode().split()
    words_of = {piece: _words_of_piece(piece) for piece in set(pieces)}
    return " ".join(filter(None, map(words_of.get, pieces)))


def file_names(text: str) -> list[str]:
    """The last part of each path, in lower case."""
    paths = filter(_is_path, _plain(text).decode().split())
    return [path.rstrip("/.").rpartition("/")[2].strip("‘’“”") for path in paths]


def _plain(text: str) -> bytes:
    """`text` in lower case, with spaces for the punctuation that is in no name or path."""
    data = without_colour(text).lower().encode(errors="replace")
    # Without its colon, a drive letter or an address's scheme stays part of the path.
    return data.replace(b":\\", b"/").replace(b":/", b"/").translate(_TO_PIECES)


def _words_of_piece(piece: str) -> str:
    if piece.isalpha() and piece.strip("abcdef"):
        return piece
    if _is_path(piece):
        return ""
    return " ".join(re.findall(_WORD, re.sub(_NUMBER_OR_ID, " ", piece)))


def _is_path(piece: str) -> bool:
    if "/" in piece:
        return not piece.startswith("@")  # `@scope/name` is a package.
    _, dot, extension = piece.rstrip(".’”").rpartition(".")
    return bool(dot) and extension in _EXTENSIONS
