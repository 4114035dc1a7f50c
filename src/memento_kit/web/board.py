"""The board's routes. Requests are answered one at a time, since it serves one person."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from memento_kit.memory import inbox, plans
from memento_kit.memory.notes import Overtaken
from memento_kit.records.kinds import NOTE_KINDS
from memento_kit.records.store import Store
from memento_kit.reports.formats.page import environment
from memento_kit.web import pages
from memento_kit.web.actions import ACTIONS, perform
from memento_kit.web.markup import Linker, web_link
from memento_kit.web.pages import Page
from memento_kit.web.shelf import Asked, Watched
from memento_kit.workspace.errors import MementoError
from memento_kit.workspace.files import RECORD_LIMIT
from memento_kit.workspace.root import open_workspace

_FORM_LIMIT = 4 * RECORD_LIMIT  # Percent-encoding can treble a record's size.
_TROUBLE = Page("trouble.html", "", {})


class Board:
    def __init__(self, root: Path, read_only: bool) -> None:
        self._root, self._read_only = root, read_only
        self._jinja = environment(Path(__file__).parent / "templates")
        self._watched = Watched()

    def routes(self) -> list[Route]:
        views: dict[str, Callable[[Store, Request], Page]] = {
            "/": lambda store, _: pages.controls(store),
            "/memory": lambda store, request: pages.memory(store, _asked(request), self._watched),
            "/waiting": lambda store, _: pages.waiting(store),
            "/new": lambda store, _: pages.edit(store),
            "/records/{name:path}": lambda store, request: pages.record(
                store, request.path_params["name"]
            ),
            "/edit/{name:path}": lambda store, request: pages.edit(
                store, request.path_params["name"]
            ),
        }
        routes = [Route(path, self._showing(view)) for path, view in views.items()]
        return [
            *routes,
            Route("/style.css", self._style),
            Route("/do/{action}", self._act, methods=["POST"]),
        ]

    def _store(self) -> Store:
        return Store(open_workspace(self._root))

    def _showing(
        self, view: Callable[[Store, Request], Page]
    ) -> Callable[[Request], Awaitable[Response]]:
        async def show(request: Request) -> Response:
            done = ACTIONS.get(request.query_params.get("done", ""))
            store = None
            try:
                store = self._store()
                return self._render(store, view(store, request), done=done.done if done else "")
            except (MementoError, OSError) as error:
                return self._render(store, _TROUBLE, 404, error)

        return show

    async def _style(self, _: Request) -> Response:
        sheets = (self._jinja.get_template(name).render() for name in ("style.css", "board.css"))
        return Response("\n".join(sheets), media_type="text/css")

    async def _act(self, request: Request) -> Response:
        action, body = request.path_params["action"], b""
        async for chunk in request.stream():
            if len(body := body + chunk) > _FORM_LIMIT:
                return PlainTextResponse(
                    "That is over the limit of 1 MiB. Go back, and shorten it.", 413
                )
        if action not in ACTIONS:
            return PlainTextResponse("There is no such action.", 404)
        pairs = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        typed = {key: value.replace("\r\n", "\n") for key, value in pairs} | {"action": action}
        store = None
        try:
            store = self._store()
            record = perform(store, action, typed)
        except (MementoError, OSError) as error:
            status = 409 if isinstance(error, Overtaken) else 422
            return self._render(store, _page_of(store, typed), status, error, typed)
        stay = typed.get("view") == "/waiting" or not record
        target = Linker(store.with_id).link(record) if record and not stay else "/waiting"
        return RedirectResponse(f"{target}?done={action}", 303)

    def _render(
        self,
        store: Store | None,
        page: Page,
        status: int = 200,
        error: Exception | None = None,
        typed: Mapping[str, str] | None = None,
        done: str = "",
    ) -> Response:
        values = {
            "project": self._root.name,
            "waiting_count": 0,
            "view": page.view,
            "read_only": self._read_only,
            "error": MementoError(str(error)) if isinstance(error, OSError) else error,
            "overtaken": isinstance(error, Overtaken),
            "typed": typed or {},
            "done": done,
            "note_kinds": NOTE_KINDS,
            "web_link": web_link,
        }
        if store:
            linker = Linker(cache(store.with_id))
            values |= {"link": linker.link, "linked": linker.linked, "markdown": linker.markdown}
            values["project"] = store.workspace.config.name or self._root.name
            values["waiting_count"] = len(plans.waiting(store)) + len(
                inbox.waiting_paths(store.workspace)
            )
        html = self._jinja.get_template(page.template).render(values | page.values)
        return HTMLResponse(html.encode(errors="replace"), status)


def _asked(request: Request) -> Asked:
    query = request.query_params
    page = query.get("page", "")
    words = (query.get(key, "").strip() for key in Asked._fields[:-1])
    return Asked._make([*words, max(int(page), 1) if page.isdecimal() and len(page) < 7 else 1])


def _page_of(store: Store | None, typed: Mapping[str, str]) -> Page:
    """The page that a refused form came from. If that is gone too, one that shows what was typed."""
    name = typed.get("name", "")
    with suppress(MementoError, OSError):
        if store and typed["action"] in ("add", "edit"):
            return pages.edit(store, name)
        if store:
            return (
                pages.waiting(store)
                if typed.get("view") == "/waiting"
                else pages.record(store, name)
            )
    return _TROUBLE
