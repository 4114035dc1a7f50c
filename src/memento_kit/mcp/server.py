"""The stdio server: the reading tools, and one that proposes a note."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from memento_kit import __version__
from memento_kit.mcp.tools import READERS
from memento_kit.memory import inbox
from memento_kit.memory.notes import Given
from memento_kit.records.store import Store
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.root import open_workspace
from memento_kit.workspace.text import shorten

_INSTRUCTIONS = (
    "This project's memory. Call brief at the start, and search before you decide or debug."
)


class Consent(BaseModel):
    approve: bool = Field(description="Save this note to the project's memory")


def _explained(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK passes on the message of a ToolError alone."""

    @wraps(tool)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        try:
            return tool(*args, **kwargs)
        except (MementoError, OSError, UnicodeError) as error:
            raise ToolError(
                shorten(f"{error} {getattr(error, 'hint', '')}".strip(), 1000)
            ) from None

    return wrapped


def _given(title: str, body: str, area: str, look_at: Sequence[str], link: str) -> Given:
    return Given(title, body, area, look_at=look_at, link=link, source="agent")


@_explained
def _ask(
    context: Context, title: str, body: str, kind: str, area: str, look_at: Sequence[str], link: str
) -> Elicit[Consent] | Consent:
    # Checked first, so that the user is never asked about a note that would then be refused.
    draft = inbox.draft(open_workspace(), kind, _given(title, body, area, look_at, link))
    if not (context.client_capabilities and context.client_capabilities.elicitation):
        return Consent(approve=False)
    return Elicit(f"Save this {draft.fields['kind']}?\n\n{title}\n\n{shorten(body, 4000)}", Consent)


def propose(
    title: str,
    consent: Annotated[ElicitationResult[Consent], Resolve(_ask)],
    body: str = "",
    kind: str = "",
    area: str = "",
    look_at: Sequence[str] = (),
    link: str = "",
) -> str:
    """Propose a note; it is saved only if the user approves. Title: 80 characters at most.

    Kind: decision, fact, todo, friction or lesson. look_at: the files it depends on.
    """
    workspace = open_workspace()
    proposal = inbox.propose(workspace, kind, _given(title, body, area, look_at, link))
    # The fallback for a client that cannot ask arrives as accepted too, so only the data counts.
    if consent.action == "accept" and consent.data.approve:
        return f"The user approved it. Saved as {inbox.approve(Store(workspace), proposal.key).id}."
    return f"Not saved yet. This {proposal.kind} waits for the user in `memento inbox`, key {proposal.key}."


def build_server(read_only: bool) -> MCPServer:
    server = MCPServer(
        "memento", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    for name, tool in (READERS if read_only else READERS | {"propose": propose}).items():
        reads = name in READERS
        hints = ToolAnnotations(read_only_hint=reads, destructive_hint=False, open_world_hint=False)
        description = " ".join((tool.__doc__ or "").split())
        server.tool(name, description=description, annotations=hints, structured_output=False)(
            _explained(tool)
        )
    return server
