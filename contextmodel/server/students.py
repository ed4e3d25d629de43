"""The students' page and its requests. They need no kernel, and hold no connection open."""

import asyncio
import gzip
import hmac
import json
import os
import time
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
import tornado.web

from contextmodel.classroom import screens
from contextmodel.classroom.experiment import Participation
from contextmodel.classroom.store import ClassFile
from contextmodel.classroom.trouble import TroubleBoard
from contextmodel.server import results
from contextmodel.server.visitor import PROCESSES
from contextmodel.studies.errors import InputError, StudyError

MOST_PARTICIPANTS, _MOST_WAITING = 5000, 1000
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1", "[::1]")
_ERROR_PAGE = jinja2.Template((Path(__file__).parent / "pages/error.html").read_text())


class Hall:
    """A class under way. Disks and fits are slow, so the server's own thread waits for neither."""

    def __init__(self, classroom: ClassFile, served: str, board: TroubleBoard) -> None:
        self.classroom, self._served, self._board = classroom, served, board
        self.allowed, self._looked = classroom.allowed(), time.monotonic()
        self.page = gzip.compress(screens.page(classroom.experiment, classroom.key, True).encode())
        self._disk, self._writing = ThreadPoolExecutor(1), asyncio.Lock()
        self._unwritten: list[tuple[Participation, asyncio.Future[None]]] = []
        self._known, self._waiting = set[str](), 0

    @cached_property
    def pictures(self) -> bytes:
        return gzip.compress(screens.picture_styles(self.classroom.experiment).encode(), 1)

    @cached_property
    def _workers(self) -> ProcessPoolExecutor:
        count = min(max((os.cpu_count() or 1) - 1, 1), 3)
        return ProcessPoolExecutor(count, PROCESSES, results.start_worker)

    async def _on_disk(self, topic: str, work: Any, *arguments: Any) -> Any:
        try:
            done = await asyncio.wrap_future(self._disk.submit(work, *arguments))
        except StudyError as error:
            self._board.post(
                topic, f"{error} Students’ browsers keep their answers, and send them again."
            )
            raise
        self._board.post(topic, "")
        return done

    async def look_at_file(self) -> None:
        """For what the lecturer allows, and to notice a moved file before a student does."""
        if time.monotonic() - self._looked > 1:
            self._looked = time.monotonic()
            with suppress(StudyError):
                self.allowed = await self._on_disk("file", self.classroom.allowed)

    async def take(self, record: Any) -> dict[str, str]:
        """Returns the receipt once the record is on disk."""
        experiment, undealt = self.classroom.experiment, record["condition"] is None
        first = next(iter(experiment.tasks))
        person = experiment.participation(record | {"condition": first} if undealt else record)
        if person.participant not in self._known and len(self._known) >= MOST_PARTICIPANTS:
            raise InputError(f"A class can have {MOST_PARTICIPANTS:,} participants.")
        self._known.add(person.participant)
        if undealt:
            dealt = await self._on_disk("answers", self.classroom.deal, person.participant)
            return {"id": person.participant, "condition": dealt}
        written: asyncio.Future[None] = asyncio.Future()
        self._unwritten.append((person, written))
        # Whatever arrives during one write shares the next.
        async with self._writing:
            batch, self._unwritten = self._unwritten, []
            try:
                if batch:
                    await self._on_disk("answers", self.classroom.add, [one for one, _ in batch])
            except StudyError as error:
                for _, waiting in batch:
                    waiting.set_exception(error)
            else:
                for _, waiting in batch:
                    waiting.set_result(None)
        await written
        return {"id": person.participant, "condition": person.condition}

    async def result(self, record: Any, to_fit: bool, app_link: str) -> str:
        if not self.classroom.experiment.participation(record).finished:
            raise InputError("A result needs a finished experiment.")
        if self._waiting >= _MOST_WAITING:
            raise StudyError("Too many are waiting for a result.")
        arguments = self._served, self.classroom.path, record, to_fit, self.allowed, app_link
        self._waiting += 1
        try:
            return await asyncio.wrap_future(self._workers.submit(results.result, *arguments))
        except BrokenExecutor as error:
            vars(self).pop("_workers", None)
            raise StudyError("A worker has stopped.") from error
        finally:
            self._waiting -= 1

    def close(self) -> None:
        if "_workers" in vars(self):
            self._workers.shutdown(wait=False, cancel_futures=True)


class StudentHandler(tornado.web.RequestHandler):
    def initialize(self, hall: Hall, token: str) -> None:
        self.hall, self._token = hall, token

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        # The browser then hangs up. Three hundred idle connections would use up a laptop's files.
        self.set_header("Connection", "close")

    def check_xsrf_cookie(self) -> None:
        """Another site's page can send JSON only with a permission that is never given."""
        if self.request.headers.get("Content-Type") != "application/json":
            raise tornado.web.HTTPError(403)

    def prepare(self) -> None:
        given = self.get_query_argument("token", "").encode()
        is_known = self.settings["allow_remote_access"] or self.request.host_name in LOCAL_NAMES
        if not is_known or (self._token and not hmac.compare_digest(given, self._token.encode())):
            raise tornado.web.HTTPError(403)

    def write_error(self, status_code: int, **_: Any) -> None:
        if self.request.method == "POST":
            self.finish({"trouble": "The server did not take this. Open the join link again."})
        else:
            self.finish(_ERROR_PAGE.render(status_code=status_code))

    def get(self, what: str | None) -> None:
        if what not in (None, "pictures.css"):
            raise tornado.web.HTTPError(404)
        self.set_header("Content-Type", f"text/{'css' if what else 'html'}; charset=utf-8")
        content = self.hall.pictures if what else self.hall.page
        if "gzip" in self.request.headers.get("Accept-Encoding", ""):
            self.set_header("Content-Encoding", "gzip")
        else:
            content = gzip.decompress(content)
        self.finish(content)

    async def post(self, what: str | None) -> None:
        try:
            self.finish(await self._answer(what, json.loads(self.request.body)))
        except StudyError:
            self.set_status(503)
            self.finish(
                {"trouble": "The server cannot take this just now. This page keeps trying."}
            )
        except (LookupError, TypeError, ValueError) as error:
            self.set_status(400)
            self.finish(
                {"trouble": str(error) if isinstance(error, InputError) else "A bad request."}
            )

    async def _answer(self, what: str | None, sent: Any) -> dict[str, Any]:
        hall = self.hall
        if sent["key"] != hall.classroom.key:
            raise InputError(
                "This page is of another class. Download your answers, and join again."
            )
        if what == "record":
            return await hall.take(sent["record"])
        if what == "allowed":
            return {"allowed": json.dumps(hall.allowed)}
        if what == "result":
            query = urlencode({"token": self._token} if self._token else {})
            return {"html": await hall.result(sent["record"], bool(sent["fit"]), f"/?{query}")}
        raise tornado.web.HTTPError(404)
