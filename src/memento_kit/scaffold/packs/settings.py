"""A pack's copier.yml: the settings that memento follows, and its questions."""

import posixpath
from collections.abc import Mapping
from typing import Any, NamedTuple

from memento_kit.errors import MementoError
from memento_kit.frontmatter.read import as_list, as_text, is_true, load_value

FILE_NAMES = ("copier.yml", "copier.yaml")
_NEVER_RUN = ("_tasks", "_migrations", "_jinja_extensions")
_SWITCHES = ("trim_blocks", "lstrip_blocks")
_DELIMITERS = tuple(
    f"{what}_{end}_string" for what in ("block", "variable", "comment") for end in ("start", "end")
)


class Settings(NamedTuple):
    subdirectory: str  # Empty, or ending with a slash.
    suffix: str  # Of the files that are rendered.
    exclude: list[str]
    jinja: dict[str, Any]
    questions: dict[str, dict[str, Any]]
    never_run: list[str]


def read_settings(files: Mapping[str, str]) -> Settings:
    name = next((name for name in FILE_NAMES if name in files), FILE_NAMES[0])
    try:
        written = load_value(files.get(name, "")) or {}
    except MementoError as error:
        raise error.at(name) from None
    options = written.get("_envops") or {} if isinstance(written, dict) else None
    if not isinstance(options, dict):
        raise MementoError("This is not a mapping of questions and settings.", path=name)
    subdirectory = posixpath.normpath(as_text(written.get("_subdirectory")))
    if subdirectory.startswith(("/", "..")):
        raise MementoError("_subdirectory leads out of the pack.", path=name)
    return Settings(
        subdirectory="" if subdirectory == "." else f"{subdirectory}/",
        suffix=as_text(written.get("_templates_suffix", ".jinja")),
        exclude=as_list(written.get("_exclude"), commas=False),
        jinja={key: is_true(options[key]) for key in _SWITCHES if key in options}
        | {key: as_text(options[key]) for key in _DELIMITERS if key in options},
        questions={
            key: details if isinstance(details, dict) else {"default": details}
            for key, details in written.items()
            if not key.startswith("_")
        },
        never_run=[key for key in _NEVER_RUN if written.get(key)],
    )
