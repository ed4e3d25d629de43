import os
import subprocess
import sys

import pandas as pd
import pytest
from playwright.sync_api import expect

import contextmodel as cm
from contextmodel.classroom.store import ClassFile
from contextmodel.cli import main
from support.servers import ROOT, Server
from tests.browser.actions import SCREEN, button, middle, practise, rate, shows, swipe, tab
from tests.browser.engines import ENGINES, is_installed

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def downloaded(page, folder):
    with page.expect_download() as download:
        button(page, "Download my answers").click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


@pytest.fixture
def task(tmp_path):
    def write(study):
        assert main(["experiment", study, "-o", str(tmp_path / "task.html")]) == 0
        return (tmp_path / "task.html").as_uri()

    return write


def test_a_student_takes_part_in_the_app_through_a_reload(visit, dashboard, diseases, tmp_path):
    page = visit(dashboard.url, **PHONE)
    tab(page, "Take part")
    practise(page)
    assert not page.locator(".js-plotly-plot").count() and not page.get_by_role("tab").count()
    rate(page, 2)
    patient = page.locator(f"{SCREEN} .cm-stimulus").inner_text()
    page.locator(f"{SCREEN} input").first.tap()
    page.reload()
    expect(page.locator(f"{SCREEN} output")).to_have_text(["0", "", "", "", "", ""])
    assert page.locator(f"{SCREEN} .cm-stimulus").inner_text() == patient
    expect(button(page, "Next")).to_be_disabled()
    rate(page, 3)
    expect(page.get_by_role("heading", name="Thank you")).to_be_focused()
    mine = downloaded(page, tmp_path)
    assert list(pd.read_csv(mine)["rating"].dropna()) == [10, -10, 0, -1, 1, -10] * 5
    button(page, "Fit the model to me").click()
    tab(page, "Explore")
    shows(page, cm.fit(diseases.with_study(diseases.study.with_responses(mine))).model)


def test_scrolling_never_answers_and_the_cases_fit_a_small_phone(visit, task):
    page = visit(task("diseases"), SCREEN, **PHONE | {"viewport": {"width": 320, "height": 480}})
    button(page, "Start").click()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.evaluate("localStorage.clear()")
    page.reload()
    practise(page)
    sliders, outputs = page.locator(f"{SCREEN} input"), page.locator(f"{SCREEN} output")
    sliders.first.press("Home")
    for number in (0, 1):
        page.evaluate("scrollTo(0, 0)")
        x, y = middle(sliders.nth(number))
        swipe(page, (x + 80, y), *[(1, -15)] * 8)
        assert page.evaluate("scrollY") > 30
    expect(outputs).to_have_text(["-10", "", "", "", "", ""])
    assert [sliders.nth(number).input_value() for number in (0, 1)] == ["-10", "0"]
    page.wait_for_timeout(800)
    swipe(page, middle(sliders.nth(2)), *[(20, 0)] * 7)
    expect(outputs).to_have_text(["-10", "", "10", "", "", ""])


def test_a_folder_of_downloads_loads_as_a_class(visit, task, tmp_path):
    url, folder = task("five-four-shapes"), tmp_path / "handed-in"
    page = visit(url, SCREEN)
    page.on("dialog", lambda dialog: dialog.accept())
    for rightly, trials in ((True, 9), (False, 9 * 16)):
        assert practise(page, rightly) == trials
        for _ in range(16):
            look = page.locator(f"{SCREEN} .cm-picture").get_attribute("aria-label")
            button(page, "A" if ("orange" in look) == rightly else "B").click()
            page.keyboard.press("Enter")
        assert pd.read_csv(downloaded(page, folder))["practice_choice"].count() == trials
        button(page, "Start again").click()
    study = cm.load_study("five-four-shapes").with_responses(folder)
    assert len(study.participants) == 2 and (study.observed.counts == 1).all()


def test_a_stale_tab_changes_nothing(visit, task, tmp_path):
    page = visit(task("diseases"), SCREEN)
    practise(page)
    stale = page.context.new_page()
    stale.add_init_script("addEventListener('storage', event => event.stopImmediatePropagation())")
    stale.goto(page.url)
    rate(page, 5)
    stale.locator(f"{SCREEN} input").first.press("Home")
    expect(stale.get_by_role("heading", name="Thank you")).to_be_visible()
    assert (
        list(pd.read_csv(downloaded(stale, tmp_path))["rating"].dropna())
        == [10, -10, 0, -1, 1, -10] * 5
    )


def test_it_runs_and_says_so_where_storage_is_blocked(visit, task):
    blocked = "Object.defineProperty(window, 'localStorage', { get() { throw new Error('no') } })"
    page = visit(task("diseases"), SCREEN, before=blocked)
    practise(page)
    expect(page.get_by_text("do not reload")).to_be_visible()
    rate(page, 5)
    expect(button(page, "Download my answers")).to_be_visible()


def test_a_class_loses_nothing_to_a_killed_server(visit, diseases, tmp_path):
    path = tmp_path / "class.db"
    command = "contextmodel", "serve", "--class", path, "--host", "127.0.0.1"
    with Server(*command) as server:
        join = server.printed(r"join at (\S+)")
        projector = visit(server.printed(r"dashboard is at (\S+)"), allow_errors=True)
        expect(projector.locator(".cm-join")).to_contain_text(join)
        assert "lecturer" not in projector.url and server.log.split()[-1] == join
        student = visit(join, SCREEN, allow_errors=True, **PHONE)
        practise(student)
        rate(student, 1)
        expect(projector.locator(".cm-count")).to_have_text("1 participant", timeout=3000)
        tab(projector, "Join")
        expect(projector.locator(".cm-count")).to_contain_text(
            "1 joined · 0 practising · 1 in the test"
        )
        projector.get_by_label("the model’s answers").uncheck()
        assert not projector.locator(".js-plotly-plot").count() and len(server.kernels()) == 1
        server.stop(kill=True)
    assert ClassFile(path).size() == 6
    rate(student, 4)
    expect(student.get_by_text("Sending your answers")).to_be_visible()
    with Server(*command, port=server.port) as server:
        assert server.printed(r"join at (\S+)") == join
        expect(student.get_by_text("when your lecturer shows")).to_be_visible()
        projector.reload()
        projector.get_by_label("the model’s answers").check()
        model = diseases.with_study(ClassFile(path).answered(diseases.study))
        expect(student.locator(".cm-r")).to_have_text(
            f"r = {model.score().r:.3f}".replace("-", "−")
        )
        button(student, "Fit the model to me").click()
        expect(student.locator(".cm-r")).to_have_text(
            f"r = {cm.fit(model).score.r:.3f}".replace("-", "−")
        )
        tab(projector, "Explore")
        shows(projector, model)
        student.get_by_role("link", name="Open the whole app").click()
        shows(student, model)
        expect(button(student, "Mine")).to_have_attribute("aria-pressed", "true")
        assert not student.get_by_role("tab", name="Join").count()
    assert ClassFile(path).size() == 30


_THROUGH = """(async () => {
  const shown = (part) => document.querySelector(`[data-screens] form:not([hidden]) ${part}`);
  while (!shown("[data-fit]")) {
    (shown(".cm-right") ?? shown(".cm-choices button"))?.click();
    shown(".cm-next button")?.click();
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return shown(".cm-still-scatter").querySelectorAll("circle").length;
})()"""


@pytest.mark.parametrize("engine", ENGINES)
def test_the_students_page_in_other_browsers(engine, tmp_path):
    if not is_installed(engine):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{engine} was not found")
    with Server("contextmodel", "serve", "colours", "--class", tmp_path / "class.db") as server:
        assert ENGINES[engine](server.printed(r"join at (\S+)"), _THROUGH) == 12
    classroom = ClassFile(tmp_path / "class.db")
    assert classroom.size() == 12 and len(classroom.practice()) == 12


_IN_A_NETWORK = """
import sys, urllib.request
from support.servers import Server
with Server("contextmodel", "serve", "--class", sys.argv[1], "--host", "0.0.0.0") as server:
    link = server.printed(r"join at (\\S+)")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    print(link, b"Take the experiment" in direct.open(link).read())
"""


def test_the_join_link_names_the_machines_address_on_its_network(tmp_path):
    network = (
        "ip link set lo up && ip link add wlan0 type veth peer name veth0 && ip link set veth0 up"
    )
    network += " && ip address add 10.9.8.7/24 dev wlan0 && ip link set wlan0 up"
    apart = ["unshare", "--map-root-user", "--net", "sh", "-c"]
    if (
        not is_installed("unshare")
        or subprocess.run([*apart, network], capture_output=True).returncode
    ):
        pytest.skip("a network namespace cannot be made here")
    python = [sys.executable, "-c", _IN_A_NETWORK, tmp_path / "class.db"]
    said = subprocess.check_output(
        [*apart, f'{network} && exec "$@"', "-", *python], cwd=ROOT, text=True
    )
    assert said.startswith("http://10.9.8.7:") and said.split()[-1] == "True"
