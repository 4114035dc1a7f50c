"""The board's routes. Requests are answered one at a time, since it serves one person."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from memento_kit.errors import MementoError
from memento_kit.freshness.running_survey import RunningSurvey
from memento_kit.memory import inbox, plans
from memento_kit.records.kinds import NOTE_KINDS, Status
from memento_kit.records.store import Store
from memento_kit.records.versions import EditConflict
from memento_kit.reports.formats.html import environment
from memento_kit.web.actions import ACTIONS, perform
from memento_kit.web.forms import FIELDS_BY_ACTION, NO_FORM, Form, read_form
from memento_kit.web.list_query import read_list_query
from memento_kit.web.markup import Linker, web_link
from memento_kit.web.messages import NO_MESSAGE, Message, Messages
from memento_kit.web.pages import brief, controls, memory, records, waiting
from memento_kit.web.pages.origin import origin_of
from memento_kit.web.pages.page import TROUBLE, Page
from memento_kit.workspace.files import RECORD_LIMIT
from memento_kit.workspace.root import open_workspace

_FORM_LIMIT = 4 * RECORD_LIMIT  # Percent-encoding can treble a record's size.

View = Callable[[Store, Request], Page]


class Board:
    def __init__(self, root: Path, read_only: bool) -> None:
        self._root = root
        self._survey = RunningSurvey()
        self._messages = Messages()
        self._jinja = environment(Path(__file__).parent / "templates")
        self._jinja.globals.update(
            read_only=read_only,
            web_link=web_link,
            FIELDS_BY_ACTION=FIELDS_BY_ACTION,
            NOTE_KINDS=NOTE_KINDS,
            Status=Status,
        )

    def routes(self) -> list[Route]:
        views: dict[str, View] = {
            "/": lambda store, _: controls.controls(store),
            "/memory": self._memory,
            "/brief": lambda store, request: brief.brief(store, request.query_params),
            "/waiting": lambda store, _: waiting.waiting(store),
            "/new": lambda store, _: records.new_note(),
            "/records/{name:path}": lambda store, request: records.record(store, _name(request)),
            "/edit/{name:path}": lambda store, request: records.edit(store, _name(request)),
        }
        return [
            *(Route(path, self._endpoint(view)) for path, view in views.items()),
            Route("/style.css", self._style),
            Route("/do/{action}", self._act, methods=["POST"]),
        ]

    async def no_such_page(self, request: Request, _: Exception) -> Response:
        """The answer to an address that no route takes."""
        page = Page("not_found.html", "", {"address": request.scope["path"]})
        try:
            return self._render(self._open_store(), page, HTTPStatus.NOT_FOUND)
        except (MementoError, OSError) as error:
            return self._render(None, page, HTTPStatus.NOT_FOUND, error)

    def _open_store(self) -> Store:
        return Store(open_workspace(self._root))

    def _memory(self, store: Store, request: Request) -> Page:
        query = read_list_query(request.query_params)
        return memory.memory(store, query, self._survey.take(store))

    def _endpoint(self, view: View) -> Callable[[Request], Awaitable[Response]]:
        async def show(request: Request) -> Response:
            message = self._messages.find(request.query_params)
            store = None
            try:
                store = self._open_store()
                return self._render(store, view(store, request), message=message)
            except (MementoError, OSError) as error:
                return self._render(store, TROUBLE, HTTPStatus.NOT_FOUND, error)

        return show

    async def _style(self, _: Request) -> Response:
        sheets = (self._jinja.get_template(name).render() for name in ("style.css", "board.css"))
        return Response("\n".join(sheets), media_type="text/css")

    async def _act(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _FORM_LIMIT:
                refusal = "That is over the limit of 1 MiB. Go back, and shorten it."
                return PlainTextResponse(refusal, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        action = request.path_params["action"]
        if action not in ACTIONS:
            return PlainTextResponse("There is no such action.", HTTPStatus.NOT_FOUND)
        return self._answer(read_form(action, body))

    def _answer(self, form: Form) -> Response:
        """Perform a form and redirect to the result, or show the form again with the refusal."""
        store = None
        try:
            store = self._open_store()
            result = perform(store, form)
        except (MementoError, OSError) as error:
            is_conflict = isinstance(error, EditConflict)
            status = HTTPStatus.CONFLICT if is_conflict else HTTPStatus.UNPROCESSABLE_ENTITY
            page = origin_of(store, form) if store else TROUBLE
            return self._render(store, page, status, error, form)
        if result.record and not form.is_from_waiting_page:
            target = Linker(store).link(result.record)
        else:
            target = "/waiting"
        query = self._messages.save(form.action, result.remarks)
        return RedirectResponse(f"{target}?{query}", HTTPStatus.SEE_OTHER)

    def _render(
        self,
        store: Store | None,
        page: Page,
        status: HTTPStatus = HTTPStatus.OK,
        error: MementoError | OSError | None = None,
        refused: Form = NO_FORM,
        message: Message = NO_MESSAGE,
    ) -> Response:
        """`store` is None if the workspace could not be opened."""
        values = {
            "project": self._root.name,
            "waiting_count": 0,
            "view": page.view,
            "error": MementoError(str(error)) if isinstance(error, OSError) else error,
            "edit_conflict": isinstance(error, EditConflict),
            "refused": refused,
            "message": message,
        }
        if store:
            values |= _workspace_values(store)
        html = self._jinja.get_template(page.template).render(values | page.values)
        return HTMLResponse(html.encode(errors="replace"), status)


def _name(request: Request) -> str:
    return str(request.path_params["name"])


def _workspace_values(store: Store) -> dict[str, Any]:
    """What every page takes from an open workspace."""
    workspace, linker = store.workspace, Linker(store)
    return {
        "project": workspace.config.name or workspace.root.name,
        "waiting_count": len(plans.waiting(store)) + len(inbox.waiting_paths(workspace)),
        "link": linker.link,
        "linked": linker.linked,
        "markdown": linker.markdown,
    }
