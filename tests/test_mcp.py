import json
import os

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult
from support import DOWN, ENTER, FACTS, converse


def talk(project, conversation, *flags, **options):
    server = StdioServerParameters(
        command="memento", args=["mcp", *flags], cwd=project.root, env=dict(os.environ)
    )

    async def connected():
        async with Client(server, **options) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return ("ERROR " if result.is_error else "") + result.content[0].text

            await conversation(call, (await client.list_tools()).tools)

    anyio.run(connected)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_read_and_a_proposal_waits(project, mode):
    project.run("add decision --title Cents --body 'Floats lose money.' --look-at src/money.py")
    project.write(f"{FACTS}/long.md", "word " * 100_000)

    async def conversation(call, tools):
        assert (
            len(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]))
            < 5000
        )
        assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["propose"]
        assert await call("brief") == project.out("brief")
        for answer in (
            await call("search", query="floats?"),
            await call("why", path="src"),
            await call("list", kind="decision"),
        ):
            assert [record["id"] for record in json.loads(answer)["records"]] == ["D-001"]
        assert json.loads(await call("report"))["summary"] == "4 controls: 4 ok."
        assert len(await call("show", id="long")) == 20_000
        assert "No record has the id" in await call("show", id="D-404")
        assert "outside the repository" in await call("why", path="../x")
        assert "limit is 80" in await call("propose", title="x" * 81)
        assert "Not saved yet" in await call("propose", title="Remove the zebra shim")
        assert json.loads(await call("search", query="zebra"))["records"] == []

    talk(project, conversation, mode=mode)
    (proposal,) = project.json("inbox")
    assert (proposal["kind"], proposal["source"], proposal["id"]) == ("todo", "agent", None)
    assert project.json("inbox approve", proposal["key"])["id"] == "T-001"
    assert project.json("inbox") == []


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_client_that_can_ask_gets_approval_at_once(project, mode):
    async def answer(context, request):
        if "Declined" in request.message:
            return ElicitResult(action="decline")
        return ElicitResult(action="accept", content={"approve": "Wanted" in request.message})

    async def conversation(call, tools):
        assert "Saved as K-001" in await call("propose", title="Wanted", kind="fact")
        for title in ("Declined", "Unticked"):
            assert "Not saved" in await call("propose", title=title, kind="fact")

    talk(project, conversation, mode=mode, elicitation_callback=answer)
    assert project.ids("list --kind fact") == ["K-001", "CHARTER"]
    assert len(project.json("inbox")) == 2


def test_read_only_offers_no_write(project):
    async def conversation(call, tools):
        assert tools and all(tool.annotations.read_only_hint for tool in tools)

    talk(project, conversation, "--read-only")


def test_the_inbox_walk_through(project):
    project.run("add lesson --propose --title First --body Text", today="2027-01-01")
    project.run("add lesson --propose --title Second", today="2027-01-02")
    assert "2 proposals" in project.out("brief") and "First" not in project.out("index")
    converse(
        project.terminal("inbox"),
        ("Text", ""),
        ("Keep this", ENTER),
        ("Second", ""),
        ("Keep this", DOWN * 2 + ENTER),
    )
    assert project.json("show L-001")["body"] == "Text\n"
    assert (project.json("inbox"), project.ids("search Second --kind lesson")) == ([], [])
    assert "No proposal" in project.refused("inbox reject ../config")


def test_approval_keeps_all_that_a_hand_written_proposal_said(project):
    project.write(
        "memento/inbox/mine.md",
        "---\nkind: fact\nname: N\nsummary: S\ndate: 2020-01-01\nticket: 7\n---\n",
    )
    note = project.json("inbox approve mine")
    assert [note[key] for key in ("title", "description", "date", "ticket")] == [
        "N",
        "S",
        "2020-01-01",
        "7",
    ]
