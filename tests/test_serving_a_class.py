import asyncio
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from tests.browser.harness import Server
from tests.browser.visitors import Visitor
from tests.classroom.participations import finished_record


def run(coroutine):
    # The browser tests may have an event loop running on this thread.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, coroutine).result()


@pytest.fixture
def server(tmp_path):
    options = "--class", tmp_path / "class.db", "--host", "127.0.0.1", "--max-visitors", 30
    with Server("contextmodel", "serve", *options, cwd=tmp_path) as server:
        yield server


def test_thirty_arrive_together_the_rest_wait_and_no_rating_is_lost_or_doubled(
    server, diseases, tmp_path
):
    experiment, link = Experiment(diseases.study), server.printed(r"join at (\S+)")
    records = [finished_record(experiment, number) for number in range(30)]

    async def lesson():
        visitors = await asyncio.gather(*(Visitor().arrive(link) for _ in range(34)))
        inside = [visitor for visitor in visitors if visitor.status == 200]
        assert ["room is full" in v.html for v in visitors if v not in inside] == [True] * 4
        for _ in range(2):
            await asyncio.gather(*map(Visitor.hand_in, inside, records))

    run(lesson())
    server.stop(kill=True)
    sent = [
        answer.rating for record in records for answer in experiment.participation(record).answers
    ]
    kept = ClassFile(tmp_path / "class.db").answered(diseases.study).responses
    assert len(sent) == 900 and sorted(kept["rating"]) == sorted(sent)


def test_a_visitor_needs_the_token_and_can_neither_fetch_files_nor_run_code(server, tmp_path):
    link = server.printed(r"join at (\S+)")
    token = link.partition("?")[2]
    files = (
        "class.db",
        "voila/files/class.db",
        "voila/files/app.ipynb",
        "api/contents",
        "voila/api/contents",
    )
    for path in ("", "?token=wrong", *(f"{file}?{token}" for file in files)):
        with pytest.raises(urllib.error.HTTPError) as refusal:
            urllib.request.urlopen(server.url + path)
        assert refusal.value.code in (403, 404)

    async def attempt():
        visitor = await Visitor().arrive(link)
        visitor.send(
            "execute_request", {"code": f"open({str(tmp_path / 'ran')!r}, 'w')", "silent": False}
        )
        await visitor.act("beat", answer="beat")

    run(attempt())
    assert not (tmp_path / "ran").exists()
