"""Reading within limits, and writing so that a kill loses nothing."""

import os
import re
from pathlib import Path

from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.text import line_at

MIB = 1024 * 1024
RECORD_LIMIT = MIB
_DATA_FOLDER = Path(__file__).parents[1] / "data"


def shipped(name: str) -> Path:
    """A data folder: inside the package in a wheel, at the checkout's root otherwise."""
    return (_DATA_FOLDER if _DATA_FOLDER.is_dir() else Path(__file__).parents[3]) / name


def read_bytes(path: Path | str, limit: int = RECORD_LIMIT) -> bytes:
    size = os.stat(path).st_size
    with open(path, "rb") as file:
        # Pipes and devices report no size; for the rest, a small buffer is much quicker.
        return within_limit(file.read(min(size or limit, limit) + 1), limit)


def within_limit(data: bytes, limit: int = RECORD_LIMIT) -> bytes:
    if len(data) > limit:
        raise MementoError(
            f"The text is over the limit of {limit // MIB} MiB.",
            hint="Split it, or keep the bulk in another file and link to that.",
        )
    return data


def decode(data: bytes) -> str:
    """UTF-8 text. A byte-order mark is kept, so that an edit can write it back."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise MementoError("The text is not UTF-8.", hint="Save it as UTF-8.", line=line) from None


def read_text(path: Path | str, limit: int = RECORD_LIMIT, name: str = "") -> str:
    try:
        return decode(read_bytes(path, limit))
    except MementoError as error:
        raise error.at(name or str(path)) from None


def write_bytes(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace `path` in one step. The scratch name is fixed, so a rerun clears a kill's litter."""
    if path.is_char_device() or path.is_fifo():  # Such as --output /dev/null.
        path.write_bytes(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # Without a record's id, since the rerun will take another.
    scratch = path.with_name(f".{re.sub('^[A-Z]-[0-9a-z]+-', '', path.name)}.memento-tmp")
    replacing = path.exists()
    try:
        scratch.unlink(missing_ok=True)
        with open(scratch, "xb") as file:
            file.write(data)
            if replacing:  # Only here could a power cut cost text that was already safe.
                file.flush()
                os.fsync(file.fileno())
        if mode or replacing:
            scratch.chmod(mode or path.stat().st_mode)
        os.replace(scratch, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def digest(data: bytes) -> str:
    from hashlib import sha256

    return "sha256-v1:" + sha256(data).hexdigest()[:24]


def conflict_line(text: str) -> int:
    """The line where merge conflict markers start, or 0. Examples in code fences do not count."""
    if "<<<<<<< " not in text:
        return 0
    for match in re.finditer(r"^<{7} (.*)", text, re.M):
        fenced = len(re.findall(r"^(?:```|~~~)", text[: match.start()], re.M)) % 2
        if not fenced or match[1].strip() == "yours":
            return line_at(text, match.start())
    return 0
