"""An assistant's JSON settings, with memento's hooks and MCP entry put in or taken out."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memento_kit.scaffold.lock import UndoNotes
from memento_kit.scaffold.wiring import json_text
from memento_kit.scaffold.wiring.json_text import KeyPath
from memento_kit.scaffold.wiring.wanted import (
    MCP_ENTRY_NAME,
    Rewired,
    Slot,
    Wanted,
    is_our_call,
    pristine_entries,
)

_OUR_CALL = r"memento-hook \w+ [\w-]+"

# Keys of the undo notes. Any other key is the path of an object or array that stood empty, and its
# note is the white space that was inside.
_BLANK_FILE = "(file)"  # The file held only white space, which is the note.
_ADDED_VERSION = "(version)"  # Memento added the `version` key.
_ADDED_FIRST_KEYS = "(new file)"  # Memento began the file with keys that its assistant expects.
_USERS_MCP_ENTRY = "(own mcp)"  # The user had an entry named memento, which stays.
_BEFORE_ANY_HOOKS = "before any hooks"  # The note on a version added to a file without hooks.


class _PresentHook(NamedTuple):
    slot: Slot
    path: KeyPath
    edited: bool  # Whether it differs in any way from what memento writes.


def rewire_json(text: str | None, undo_notes: UndoNotes | None, wanted: Wanted) -> Rewired:
    """`undo_notes` is None for a file that was never wired. An entry that is there is not reset,
    and one that the user edited is not removed.

    Raises ValueError for text that is not plain JSON of the expected shape.
    """
    settings = _Settings(text, undo_notes, wanted)
    # Adding comes first, so that a container is not taken out only to be put back elsewhere.
    settings.add_missing()
    settings.remove_unwanted()
    return settings.result()._replace(edited=settings.still_there())


def with_current_entries(text: str, undo_notes: UndoNotes | None, wanted: Wanted) -> str:
    """`text` with today's entry in place of each unedited one of an earlier release."""
    if wanted.keeps_old_entries or not text.strip():
        return text
    for path, entry in _Settings(text, undo_notes, wanted).outdated():
        text = json_text.replace(text, path, entry)
    return text


def _note_key(path: KeyPath) -> str:
    return "/".join(map(str, path))


class _Settings:
    def __init__(self, text: str | None, undo_notes: UndoNotes | None, wanted: Wanted) -> None:
        self._wanted = wanted
        self._mcp_path = (wanted.mcp_entry.section, "memento")
        self._notes = dict(undo_notes or {})
        self._text, self._started_blank = wanted.mcp_entry.new_file, True
        if text is not None and text.strip(" \t\r\n"):
            self._text, self._started_blank = text, False
        elif text is not None:
            self._notes[_BLANK_FILE] = text
        if self._started_blank and self.value_at():
            self._notes[_ADDED_FIRST_KEYS] = ""
        if not isinstance(self.value_at(), dict):
            raise ValueError("it is not a JSON object")
        if undo_notes is None and self._has_mcp_entry():
            self._notes[_USERS_MCP_ENTRY] = ""

    def add_missing(self) -> None:
        wanted = self._wanted
        if wanted.versioned and self.value_at("version") is None:
            self._add([], "version", 1)
            has_hooks = self.value_at("hooks") is not None
            self._notes[_ADDED_VERSION] = "" if has_hooks else _BEFORE_ANY_HOOKS
        present = {hook.slot for hook in self._our_hooks()}
        for slot, entry in wanted.hooks.items():
            if slot not in present:
                self._add(["hooks", slot.event], None, entry)
        if wanted.mcp and not self._has_mcp_entry():
            self._add([wanted.mcp_entry.section], "memento", wanted.mcp_entry.value)

    def remove_unwanted(self) -> None:
        # Looked up afresh each time, since a removal changes the paths of its neighbours.
        while removable := [hook for hook in self._unwanted_hooks() if not hook.edited]:
            self._remove(removable[-1].path)
        ours = self._wanted.mcp_entry
        if self._unwanted_mcp_entry() in (ours.value, *ours.former_values):
            self._remove(self._mcp_path)
        needs_version = self._wanted.versioned or self._unwanted_hooks()
        if not needs_version and self._version_is_ours_alone():
            self._remove(["version"])

    def still_there(self) -> tuple[str, ...]:
        """A name for each entry of ours that is in the file though it is not wanted."""
        names = [f"the hook `{hook.slot.call}`" for hook in self._unwanted_hooks()]
        if self._unwanted_mcp_entry() is not None:
            names.append(MCP_ENTRY_NAME)
        return tuple(dict.fromkeys(names))

    def outdated(self) -> Iterator[tuple[KeyPath, Any]]:
        """Where an earlier release's entry stands unedited, and what belongs there today."""
        for slot, current in self._wanted.hooks.items():
            entries = self.value_at("hooks", slot.event)
            for index, entry in enumerate(entries if isinstance(entries, list) else ()):
                if entry != current and entry in pristine_entries(slot):
                    yield ["hooks", slot.event, index], current
        ours = self._wanted.mcp_entry
        is_ours = self._wanted.mcp and _USERS_MCP_ENTRY not in self._notes
        if is_ours and self.value_at(*self._mcp_path) in ours.former_values:
            yield self._mcp_path, ours.value

    def _unwanted_hooks(self) -> list[_PresentHook]:
        wanted_calls = {slot.call for slot in self._wanted.hooks}
        return [hook for hook in self._our_hooks() if hook.slot.call not in wanted_calls]

    def _unwanted_mcp_entry(self) -> Any:
        if self._wanted.mcp or _USERS_MCP_ENTRY in self._notes:
            return None
        return self.value_at(*self._mcp_path)

    def result(self) -> Rewired:
        was_empty_object = _note_key([]) in self._notes
        new_file = json.loads(self._wanted.mcp_entry.new_file)
        is_all_ours = _ADDED_FIRST_KEYS in self._notes and self.value_at() == new_file
        if (self.value_at() and not is_all_ours) or was_empty_object:
            return Rewired(self._text, self._notes)
        return Rewired(self._notes.get(_BLANK_FILE), self._notes)

    def value_at(self, *keys: str) -> Any:
        """The value under these keys, or None. With no key, the whole object."""
        value = json.loads(self._text)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def _has_mcp_entry(self) -> bool:
        return self.value_at(*self._mcp_path) is not None

    def _version_is_ours_alone(self) -> bool:
        if _ADDED_VERSION not in self._notes or self.value_at("version") != 1:
            return False
        # Hooks that the user added after ours may rely on the version that came with them.
        relied_on = self._notes[_ADDED_VERSION] == _BEFORE_ANY_HOOKS and self.value_at("hooks")
        return not relied_on

    def _our_hooks(self) -> Iterator[_PresentHook]:
        entries_by_event = self.value_at("hooks")
        if not isinstance(entries_by_event, dict):
            return
        for event, entries in entries_by_event.items():
            if isinstance(entries, list):
                for index, entry in enumerate(entries):
                    yield from _our_hooks_in(event, entry, ["hooks", event, index])

    def _add(self, path: list[str], key: str | None, value: Any) -> None:
        """Add `value` to the object at `path`, or with no key, to the array there."""
        container = self.value_at(*path)
        if container is None:
            *parent, name = path
            if name not in (self.value_at(*parent) or ()):
                self._add(parent, name, {key: value} if key else [value])
                return
        if not isinstance(container, dict if key else list):
            raise ValueError(f"{'.'.join(path)} has an unexpected shape")
        blank = json_text.blank_inside(self._text, path)
        if blank is not None and not self._started_blank:
            self._notes[_note_key(path)] = blank
        self._text = json_text.insert(self._text, path, key, value)

    def _remove(self, path: KeyPath) -> None:
        """Take out a value, and the containers that this empties, unless the user had them empty."""
        parent = path[:-1]
        note = self._notes.get(_note_key(parent))
        # The note comes from the lock, so nothing but white space is taken from it.
        blank = note if note and note.isspace() else ""
        self._text = json_text.remove(self._text, path, blank)
        if parent and note is None and json_text.blank_inside(self._text, parent) is not None:
            self._remove(parent)


def _our_hooks_in(event: str, entry: Any, path: KeyPath) -> Iterator[_PresentHook]:
    """The entry itself if it is ours, or our part of it where it groups several commands."""
    group = entry.get("hooks") if isinstance(entry, dict) else None
    if isinstance(group, list) and len(group) > 1:
        for index, member in enumerate(group):
            for slot in _slots_in(event, member):
                is_ours = any(ours.get("hooks") == [member] for ours in pristine_entries(slot))
                yield _PresentHook(slot, [*path, "hooks", index], edited=not is_ours)
    else:
        for slot in _slots_in(event, entry):
            yield _PresentHook(slot, path, edited=entry not in pristine_entries(slot))


def _slots_in(event: str, entry: Any) -> list[Slot]:
    calls = re.findall(_OUR_CALL, json.dumps(entry))
    return [Slot(event, call) for call in calls if is_our_call(call)]
