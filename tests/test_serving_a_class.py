import asyncio
import subprocess
import sys
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from contextmodel.classroom.experiment import Experiment
from contextmodel.classroom.store import ClassFile
from contextmodel.server.forking import not_inherited
from support.participations import finished_record
from support.servers import Server
from support.visitors import Student, Visitor


def run(coroutine):
    # The browser tests may have an event loop running on this thread.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, coroutine).result()


@pytest.fixture
def server(tmp_path):
    options = "--class", tmp_path / "class.db", "--host", "127.0.0.1", "--max-visitors", 3
    with Server("contextmodel", "serve", *options, cwd=tmp_path) as server:
        yield server


def app_link(server):
    return server.printed(r"join at (\S+)").replace("/join", "/")


def test_a_hundred_take_part_at_once_without_a_kernel(server, diseases, tmp_path):
    experiment, link = Experiment(diseases.study), server.printed(r"join at (\S+)")
    students = [Student(link, finished_record(experiment, number)) for number in range(100)]

    async def lesson():
        for _ in range(2):
            await asyncio.gather(*(student.take_part() for student in students))
        assert not server.kernels()
        return await asyncio.gather(*(student.result() for student in students))

    assert all("You against the model" in result for result in run(lesson()))
    workers = server.kernels()
    assert 1 <= len(workers) <= 3 and all(worker.nice() > 10 for worker in workers)
    server.process.kill()
    assert not psutil.wait_procs(workers, 10)[1] or all(w.status() == "zombie" for w in workers)
    sent = [rating for one in students for _, ratings in one.record["test"] for rating in ratings]
    kept = ClassFile(tmp_path / "class.db").answered(diseases.study).responses
    assert len(sent) == 3000 and sorted(kept["rating"]) == sorted(sent)


def test_a_full_room_still_lets_in_the_lecturer_and_whoever_reloads(server):
    async def lesson():
        visitors = await asyncio.gather(*(Visitor().arrive(app_link(server)) for _ in range(5)))
        inside = [visitor for visitor in visitors if visitor.status == 200]
        assert ["room is full" in v.html for v in visitors if v not in inside] == [True] * 2
        assert all(kernel.nice() > 10 for kernel in server.kernels())
        lecturer = await Visitor().arrive(server.printed(r"dashboard is at (\S+)"))
        assert any("app is full" in state.get("page", "") for state in lecturer.widgets.values())
        pretender = Visitor()
        await pretender.ask_for_page(f"{app_link(server)}&role=lecturer&lecturer=x")
        await inside[0].ask_for_page(app_link(server), inside[0].cookie)
        assert (pretender.status, inside[0].status) == (503, 200)

    run(lesson())
    assert "app is full" in server.log


def test_answers_wait_while_the_file_is_away(server, diseases, tmp_path):
    student = Student(
        server.printed(r"join at (\S+)"), finished_record(Experiment(diseases.study), 1)
    )
    path = (tmp_path / "class.db").rename(tmp_path / "away.db")
    with ThreadPoolExecutor() as pool:
        taking = pool.submit(asyncio.run, student.take_part())
        server.printed("(move it back)")
        path.rename(tmp_path / "class.db")
        taking.result(60)
    assert ClassFile(tmp_path / "class.db").size() == 30


def test_a_visitor_needs_the_token_and_can_neither_fetch_files_nor_run_code(server, tmp_path):
    link = app_link(server)
    token = link.partition("?")[2]
    files = (
        "class.db",
        "voila/files/class.db",
        "voila/files/app.ipynb",
        "api/contents",
        "login",
        "logout",
        "voila/static/index.html",
        "voila/api/themes/x",
        "voila/api/contents",
    )
    for path in (
        "",
        "?token=wrong",
        "join",
        "join?token=wrong",
        *(f"{file}?{token}" for file in files),
    ):
        with pytest.raises(urllib.error.HTTPError) as refusal:
            urllib.request.urlopen(server.url + path)
        assert refusal.value.code in (403, 404)
        if refusal.value.code == 403 and "api/" not in path:
            assert b"Please use the join link" in refusal.value.read()
    assert "Traceback" not in server.log

    async def attempt():
        visitor = await Visitor().arrive(link)
        visitor.send(
            "execute_request", {"code": f"open({str(tmp_path / 'ran')!r}, 'w')", "silent": False}
        )
        await visitor.act("beat", answer="beat")

    run(attempt())
    assert not (tmp_path / "ran").exists()


def test_visitors_share_one_loading_of_the_optimiser():
    code = "import sys, contextmodel.server.preload; sys.exit('scipy.optimize' not in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_spawned_kernel_is_sent_only_what_it_does_not_inherit():
    inherited = {"PATH": "x" * 5000, "QUERY_STRING": ""}
    wanted = inherited | {"QUERY_STRING": "role=student"}
    assert not_inherited(wanted, inherited) == {"QUERY_STRING": "role=student"}
