"""An assistant's JSON settings, with memento's hooks and MCP entry put in or taken out."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from memento_kit.scaffold.wiring import json_text
from memento_kit.scaffold.wiring.json_text import Step

MCP_ENTRY = {"command": "memento", "args": ["mcp"]}
_OUR_HOOK = r"memento-hook (\w+ \w+)"
_FILE, _VERSION, _OWN_MCP = "(file)", "(version)", "(own mcp)"
_FIRST = "before any hooks"


class Hook(NamedTuple):
    event: str
    entry: dict[str, Any]


class Wanted(NamedTuple):
    hooks: dict[str, Hook]  # By "GATE ASSISTANT".
    mcp: dict[str, Any] | None = None
    versioned: bool = False


class JsonHost:
    """`was` remembers what stood empty before memento came, so that it can be left empty again.

    Raises ValueError for text that is not plain JSON of the expected shape.
    """

    def __init__(self, text: str | None, was: dict[str, str] | None) -> None:
        self.first_time, self.was = was is None, dict(was or {})
        self.text = text if text and text.strip("\ufeff \t\r\n") else "{}\n"
        self._ours_alone = self.text != text
        if text is not None and self._ours_alone:
            self.was[_FILE] = text
        if not isinstance(self._value(()), dict):
            raise ValueError("it is not a JSON object")

    def _value(self, path: Sequence[Step]) -> Any:
        value = json.loads(self.text.removeprefix("\ufeff"))
        for step in path:
            value = value.get(step) if isinstance(value, dict) else None
        return value

    def _our_hooks(self) -> Iterator[tuple[str, list[Step]]]:
        events = self._value(["hooks"])
        for event, entries in events.items() if isinstance(events, dict) else ():
            for number, entry in enumerate(entries if isinstance(entries, list) else ()):
                group = entry.get("hooks") if isinstance(entry, dict) else None
                shared = isinstance(group, list) and len(group) > 1
                for inner, handler in enumerate(group if shared and group else [entry]):
                    if found := re.search(_OUR_HOOK, json.dumps(handler)):
                        path: list[Step] = ["hooks", event, number]
                        yield found[1], [*path, "hooks", inner] if shared else path

    def _add(self, path: list[str], key: str | None, value: Any) -> None:
        container = self._value(path)
        if container is None and path[-1] not in (self._value(path[:-1]) or ()):
            return self._add(path[:-1], path[-1], {key: value} if key else [value])
        if not isinstance(container, dict if key else list):
            raise ValueError(f"{'.'.join(path)} has an unexpected shape")
        blank = json_text.blank_inside(self.text, path)
        if blank is not None and not self._ours_alone:
            self.was["/".join(path)] = blank
        self.text = json_text.insert(self.text, path, key, value)
        return None

    def _remove(self, path: list[Step]) -> None:
        """Containers that this leaves empty go too, unless the user had them so."""
        parent = path[:-1]
        blank = self.was.get("/".join(map(str, parent)))
        self.text = json_text.remove(
            self.text, path, (blank or "") if (blank or " ").isspace() else ""
        )
        if parent and blank is None and json_text.blank_inside(self.text, parent) is not None:
            self._remove(parent)

    def bring_to(self, wanted: Wanted) -> str | None:
        """The new text, or None if the file should not exist. An entry that is there is not reset."""
        if wanted.versioned and self._value(["version"]) is None:
            self._add([], "version", 1)
            self.was[_VERSION] = "" if self._value(["hooks"]) is not None else _FIRST
        present = dict(self._our_hooks())
        for name, hook in wanted.hooks.items():
            if name not in present:
                self._add(["hooks", hook.event], None, hook.entry)
        server = self._value(["mcpServers", "memento"])
        if server is not None and self.first_time:
            self.was[_OWN_MCP] = ""
        if server is None and wanted.mcp:
            self._add(["mcpServers"], "memento", wanted.mcp)
        while unwanted := [path for name, path in self._our_hooks() if name not in wanted.hooks]:
            self._remove(unwanted[-1])
        if server is not None and not wanted.mcp and _OWN_MCP not in self.was:
            self._remove(["mcpServers", "memento"])
        # Hooks that the user added after ours may rely on the version that came with them.
        hooks = self._value(["hooks"])
        relied_on = wanted.versioned or (hooks and self.was.get(_VERSION) == _FIRST)
        if _VERSION in self.was and not relied_on and self._value(["version"]) is not None:
            self._remove(["version"])
        return self.text if self._value(()) or "" in self.was else self.was.get(_FILE)
