import io

import pandas as pd
from playwright.sync_api import expect

import contextmodel as cm
from contextmodel.classroom.store import ClassFile
from tests.browser.actions import SCREEN, button, practise, rate, shows, tab
from tests.browser.harness import Server

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def test_a_student_takes_part_on_a_phone_through_a_reload(visit, dashboard, diseases):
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
    with page.expect_download() as download:
        button(page, "Download responses.csv").click()
    mine = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert list(mine["rating"]) == [10, -10, 0, -1, 1, -10] * 5
    button(page, "Fit the model to me").click()
    tab(page, "Explore")
    shows(page, cm.fit(diseases.with_study(diseases.study.with_responses(mine))).model)


def test_a_choice_study_can_be_taken(visit, dashboard):
    page = visit(f"{dashboard.url}?study=five-four-shapes&tab=take-part", ".cm-experiment")
    practise(page)
    for _ in range(16):
        red = "red" in page.locator(f"{SCREEN} .cm-stimulus").inner_text()
        button(page, "A" if red else "B").click()
        page.keyboard.press("Enter")
    model = cm.load_model("five-four-shapes")
    choices = model.study.test.assign(response=lambda items: items["color"].map({1: "A", 0: "B"}))
    r = model.with_study(model.study.with_responses(choices)).score().r
    expect(page.locator(".cm-r")).to_have_text(f"r = {r:.3f}")


def test_a_class_loses_nothing_to_a_killed_server(visit, diseases, tmp_path):
    path = tmp_path / "class.db"
    command = "contextmodel", "serve", "--class", path, "--host", "127.0.0.1"
    with Server(*command) as server:
        join = server.printed(r"join at (\S+)")
        projector = visit(server.printed(r"dashboard is at (\S+)"), allow_errors=True)
        expect(projector.locator(".cm-join")).to_contain_text(join)
        expect(projector.locator(".cm-join svg")).to_be_visible()
        student = visit(join, ".cm-experiment", allow_errors=True, **PHONE)
        student.wait_for_timeout(1000)  # reading the instructions, while the page comes to rest
        practise(student)
        rate(student, 1)
        expect(projector.locator(".cm-count")).to_have_text("1 participant", timeout=2000)
        tab(projector, "Join")
        expect(projector.locator(".cm-join-tab")).to_contain_text("1 participant so far")
        assert not projector.locator(".js-plotly-plot").count()
        server.stop(kill=True)
    assert ClassFile(path).size() == 6
    rate(student, 4)
    expect(student.get_by_text("Sending your answers")).to_be_visible()
    with Server(*command, port=server.port) as server:
        assert server.printed(r"join at (\S+)") == join
        button(student, "Reload").click()
        expect(student.get_by_text("Your class has your answers")).to_be_visible()
        projector.reload()
        expect(projector.locator(".cm-join-tab")).to_be_visible()
        tab(projector, "Explore")
        shows(projector, diseases.with_study(ClassFile(path).answered(diseases.study)))
    assert ClassFile(path).size() == 30
