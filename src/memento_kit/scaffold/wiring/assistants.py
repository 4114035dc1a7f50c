"""Each chosen assistant's hooks and MCP entry."""

import tomllib
from collections.abc import Iterator
from typing import Any

from memento_kit.assistants.catalogue import ASSISTANTS, Assistant
from memento_kit.scaffold.changes import Change, current_text, kept, rewrite
from memento_kit.scaffold.wiring.json_host import MCP_ENTRY, Hook, JsonHost, Wanted
from memento_kit.scaffold.wiring.marked import has_block, marked, with_block, without_block
from memento_kit.workspace.config import Config
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import Workspace

Wired = dict[str, dict[str, str]]  # Each wired file, with what it takes to unwire it exactly.
HOST_FILES = sorted(
    {path for entry in ASSISTANTS.values() for path in (entry.hooks_file, entry.mcp_file)}
)
_TOML = marked('[mcp_servers.memento]\ncommand = "memento"\nargs = ["mcp"]\n')
_EXISTED = "(file)"


def _hook(assistant: Assistant, gate: str, name: str) -> Hook:
    # Some assistants deny the tool on any failure, so a missing memento must still answer.
    call = f"memento-hook {gate} {name}"
    posix = f"command -v memento-hook >/dev/null 2>&1 && {call} || echo '{{}}'"
    event, matcher = assistant.events[gate]
    entry: dict[str, Any] = {"matcher": matcher} if matcher else {}
    if assistant.layout == "nested":
        entry["hooks"] = [{"type": "command", "command": posix, "timeout": assistant.timeout}]
    elif assistant.layout == "cursor":
        entry |= {"command": posix, "timeout": assistant.timeout}
    else:
        windows = (
            f"if (Get-Command memento-hook -ErrorAction SilentlyContinue) {{ {call} }}; exit 0"
        )
        entry |= {
            "type": "command",
            "bash": posix,
            "powershell": windows,
            "timeoutSec": assistant.timeout,
        }
    return Hook(event, entry)


def _wanted(path: str, config: Config) -> Wanted:
    wanted = Wanted({})
    for name in config.assistants:
        assistant = ASSISTANTS[name]
        if path == assistant.hooks_file:
            gates = (gate for gate in assistant.events if gate in config.wired)
            wanted.hooks.update({f"{gate} {name}": _hook(assistant, gate, name) for gate in gates})
            wanted = wanted._replace(versioned=bool(wanted.hooks) and assistant.layout != "nested")
        if path == assistant.mcp_file and "mcp" in config.wired:
            wanted = wanted._replace(mcp={"type": "stdio"} | MCP_ENTRY)
    return wanted


def _json(
    text: str | None, was: dict[str, str] | None, wanted: Wanted
) -> tuple[str | None, dict[str, str]]:
    host = JsonHost(text, was)
    return host.bring_to(wanted), host.was


def _toml(
    text: str | None, was: dict[str, str] | None, wanted: Wanted
) -> tuple[str | None, dict[str, str]]:
    was = ({} if text is None else {_EXISTED: ""}) if was is None else was
    if not wanted.mcp:
        if has_block(rest := without_block(text or "", _TOML), _TOML):
            raise ValueError("memento's lines in it were edited")
        return (rest if rest or (_EXISTED in was and text is not None) else None), was
    if "memento" not in tomllib.loads((text or "").removeprefix("\ufeff")).get("mcp_servers", ()):
        text = with_block(text or "", _TOML)
        tomllib.loads(text.removeprefix("\ufeff"))
    return text, was


def wire_assistants(workspace: Workspace, config: Config, wired: Wired) -> Iterator[Change]:
    """Brings `wired` up to date as it goes. A file that memento never wired is never unwired."""
    for path in HOST_FILES:
        wanted = _wanted(path, config)
        needed = bool(wanted.hooks or wanted.mcp)
        if not needed and path not in wired:
            continue
        edit = _toml if path.endswith(".toml") else _json
        try:
            before = current_text(workspace, path)
            after, wired[path] = edit(before, wired.get(path), wanted)
        except (ValueError, TypeError, RecursionError, MementoError) as error:
            cause = error.message if isinstance(error, MementoError) else _cause(error)
            advice = (
                f"Add this to {path} by hand:\n{edit(None, None, wanted)[0]}"
                if needed
                else f"Take memento out of {path} by hand."
            )
            if not (needed and _pasted(workspace, path, wanted)):
                yield kept(path, f"left alone: {cause}")._replace(advice=advice)
        else:
            if after != before:
                yield rewrite(path, before, after)
        if not needed:
            wired.pop(path, None)


def _cause(error: Exception) -> str:
    line = getattr(error, "lineno", None)
    return f"line {line} has a comment, or does not parse" if line else str(error)


def _pasted(workspace: Workspace, path: str, wanted: Wanted) -> bool:
    try:
        text = current_text(workspace, path) or ""
    except MementoError:
        return False
    marks = [f"memento-hook {name}" for name in wanted.hooks] + ['"memento"'] * bool(wanted.mcp)
    return all(mark in text for mark in marks)
