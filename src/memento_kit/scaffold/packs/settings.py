"""A pack's copier.yml: the settings that memento follows, and its questions."""

import posixpath
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from memento_kit.errors import MementoError
from memento_kit.frontmatter.read import as_list, as_text, is_true, load_value

FILE_NAMES = ("copier.yml", "copier.yaml")
_NEVER_RUN = ("_tasks", "_migrations", "_jinja_extensions")
_TYPES: dict[type, str] = {bool: "bool", int: "int", float: "float"}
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


def _merged_documents(text: str) -> dict[str, Any]:
    """Values are text, as everywhere in memento. Each question has its long form, with a `type`."""
    import yaml

    merged: dict[str, Any] = {}
    for document in re.split(r"(?m)^---[ \t]*$", text):
        written = load_value(document) or {}  # This comes first, since it holds YAML to our limits.
        if not isinstance(written, dict):
            raise MementoError("This is not a mapping of questions and settings.")
        try:
            typed = yaml.safe_load(document) or {}
        except (yaml.YAMLError, ValueError):
            raise MementoError("This holds a tag, such as !include, or a bad date.") from None
        for key, value in written.items():
            merged[key] = value if key.startswith("_") else _question(value, typed.get(key))
    return merged


def _question(written: Any, typed: Any) -> dict[str, Any]:
    """As in copier, one with no type takes that of its default."""
    if not isinstance(written, dict) or not isinstance(typed, dict):
        written, typed = {"default": written}, {"default": typed}
    default = typed.get("default")
    kind = "yaml" if isinstance(default, list | dict) else _TYPES.get(type(default), "str")
    details: dict[str, Any] = {"type": kind} | written
    return details if default is not None else details | {"default": None}


def read_settings(files: Mapping[str, str]) -> Settings:
    name = next((name for name in FILE_NAMES if name in files), FILE_NAMES[0])
    try:
        written = _merged_documents(files.get(name, ""))
    except MementoError as error:
        raise error.at(name) from None
    options = written.get("_envops") or {}
    if not isinstance(options, dict):
        raise MementoError("_envops is not a mapping.", path=name)
    subdirectory = posixpath.normpath(as_text(written.get("_subdirectory")))
    if subdirectory.startswith(("/", "..")):
        raise MementoError("_subdirectory leads out of the pack.", path=name)
    return Settings(
        subdirectory="" if subdirectory == "." else f"{subdirectory}/",
        suffix=as_text(written.get("_templates_suffix", ".jinja")),
        exclude=as_list(written.get("_exclude"), commas=False),
        jinja={key: is_true(options[key]) for key in _SWITCHES if key in options}
        | {key: as_text(options[key]) for key in _DELIMITERS if key in options},
        questions={key: details for key, details in written.items() if not key.startswith("_")},
        never_run=[key for key in _NEVER_RUN if written.get(key)],
    )
