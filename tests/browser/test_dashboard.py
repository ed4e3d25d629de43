import http.client
import os
import shutil
import time

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

import contextmodel as cm
from contextmodel.models.conditions import by_condition
from support import pages, shapes
from support.servers import DRAWN, ROOT, Server, wait_until
from tests.browser.actions import button, click_middle, press, shows, tab, value_box
from tests.examples import HOSTILE, hostile_study


def explore_a_little(page, diseases):
    shows(page, diseases)
    press(page, "s[D3]", "ArrowRight", 2)
    shows(page, diseases.with_params({"s[D3]": 0.37}))
    click_middle(page.locator(".barlayer .point").nth(19))
    expect(page.locator(".cm-working h2")).to_have_text("Why XBC is 0.46 in B")
    page.get_by_label("Study", exact=True).select_option("five-four-faces")
    shows(page, cm.load_model("five-four-faces"))


@pytest.mark.parametrize("command", [("contextmodel", "serve"), ("voila", "app.ipynb")])
def test_under_voila_with_no_kernel_left_and_no_file_served(visit, diseases, command):
    with Server(*command, cwd=ROOT) as server:
        page = visit(server.url)
        explore_a_little(page, diseases)
        page.reload()
        shows(page, cm.load_model("five-four-faces"))
        wait_until(lambda: len(server.kernels()) == 1, 10)
        for path in (
            "README.md",
            "docs/screenshot.png",
            "voila/files/docs/screenshot.png",
            "app.ipynb",
        ):
            assert page.request.get(server.url + path).status in (403, 404)
        listening = [
            c
            for c in psutil.net_connections()
            if (c.pid, c.status) == (server.process.pid, psutil.CONN_LISTEN)
        ]
        assert {c.laddr.ip for c in listening} <= {"127.0.0.1", "::1"}
        page.close(run_before_unload=True)
        wait_until(lambda: not server.kernels(), 10)


def test_under_jupyterlab_where_a_reload_keeps_the_state(visit, diseases):
    with Server("contextmodel", "lab", "work") as server:
        token = server.printed(r"token=(\w+)")
        page = visit(
            f"{server.url}lab/tree/app.ipynb?token={token}",
            ".jp-Notebook .cm-content",
            viewport={"width": 1600, "height": 1100},
        )
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Notebook .cm-content").first.press("Control+Enter")
        page.wait_for_selector(DRAWN)
        explore_a_little(page, diseases)
        press(page, "s[nose_length]", "ArrowRight", 5)
        moved = cm.load_model("five-four-faces").with_params({"s[nose_length]": 0.15})
        shows(page, moved)
        page.keyboard.press("Control+s")
        wait_until(lambda: "widget-view" in (server.home / "work/app.ipynb").read_text())
        page.reload()
        page.wait_for_selector(DRAWN)
        shows(page, moved)
        expect(value_box(page, "s[nose_length]")).to_have_value("0.150")


def test_showing_a_value_never_rounds_it(visit, dashboard, diseases):
    page = visit(dashboard.url)
    value_box(page, "w[B:D2=B]").click()
    page.get_by_role("slider", name="w[B:D2=B]").click()
    value_box(page, "s[D1]").fill("0,365")
    page.keyboard.press("Enter")
    shows(page, diseases.with_params({"s[D1]": 0.365}))
    button(page, "Link").click()
    assert "=0.8333333333333334&" in page.get_by_label("Text to copy").input_value()
    button(page, "Fit").click()
    fitted = cm.fit(diseases.with_params({"s[D1]": 0.365})).model
    shows(page, fitted)
    button(page, "Link").click()
    link = page.get_by_label("Text to copy").input_value()
    assert f"={float(fitted.params['s[D2]'])!r}&" in link
    shows(visit(link), fitted)
    button(page, "Undo").click()
    expect(value_box(page, "s[D1]")).to_have_value("0.365")


def test_a_drag_tears_no_frame_and_ends_as_plotly_would_draw_it(visit, dashboard, diseases):
    page = visit(dashboard.url)
    _, torn = pages.drag(page, pages.watch(page, 2), 40)
    assert torn == 0 and page.evaluate("frames_seen.length") > 1
    value = float(value_box(page, "s[D3]").input_value())
    assert value != 0.35
    moved = diseases.with_params({"s[D3]": value})
    shows(page, moved)
    expect(page.locator(".cm-sums b").last).to_have_text(f"{moved.predict().iloc[0, 0]:.3f}")
    assert_drawn_as_by_plotly(page)


@pytest.mark.parametrize("shape", [(360, 90, 8, 30), (12, 6, 2, 2)])
def test_images_follow_a_drag_as_plotly_would_draw_them(visit, tmp_path, shape):
    model = shapes.answered(shapes.design(*shape))
    with Server("contextmodel", "serve", cm.save(model, tmp_path / "a.zip")) as server:
        page = visit(server.url)
        press(page, "c", "PageUp", 2)
        value = page.get_by_role("slider", name="c", exact=True).get_attribute("aria-valuenow")
        moved = model.with_params({"c": float(value)})
        expect(page.locator(".cm-r")).to_have_text(f"r = {moved.score().r:.3f}")
        assert page.locator(".hm image").count()
        assert_drawn_as_by_plotly(page)
        page.close()


def assert_drawn_as_by_plotly(page):
    marks = """plot => [...plot.querySelectorAll('.point, .point path, .textpoint text, .yerror')]
        .map(node => [node.getAttribute('transform'), node.getAttribute('d'), node.textContent,
                      node.style.fill, node.style.fontWeight || '400'])"""
    pixels = """async plot => {
        const image = plot.querySelector('.hm image');
        if (!image) return [];
        const bitmap = await createImageBitmap(await (await fetch(image.href.baseVal)).blob());
        const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
        canvas.drawImage(bitmap, 0, 0);
        return [...canvas.getImageData(0, 0, bitmap.width, bitmap.height).data];
    }"""
    for plot in page.locator(".js-plotly-plot").all():
        nudged = plot.evaluate(marks), plot.evaluate(pixels)
        plot.evaluate("plot => Plotly.newPlot(plot, plot.data, plot.layout).then(() => null)")
        assert nudged[0] == plot.evaluate(marks)
        np.testing.assert_allclose(nudged[1], plot.evaluate(pixels), atol=1)


@pytest.mark.parametrize("size", [(1366, 768), (1920, 1080)])
def test_points_the_trace_and_the_landscape_can_be_clicked(visit, dashboard, diseases, size):
    page = visit(dashboard.url, viewport={"width": size[0], "height": size[1]})
    press(page, "s[D1]", "PageUp", 1)
    shows(page, diseases.with_params({"s[D1]": 0.25}))
    click_middle(page.locator(".cm-scatter-figure .point").nth(5))
    expect(page.locator(".cm-working h2")).to_contain_text("Why CYB")
    page.locator("[data-trace]").click(position={"x": 1, "y": 10})
    shows(page, diseases)
    tab(page, "Robustness")
    click_middle(page.locator(".cm-landscape-figure .nsewdrag"))
    expect(value_box(page, "s[D2]")).to_have_value("0.500")


@pytest.mark.parametrize("victim", ["kernel", "server"])
def test_a_page_says_when_it_has_lost_its_kernel(visit, victim):
    with Server("contextmodel", "serve") as server:
        page = visit(server.url, allow_errors=True)
        time.sleep(2)
        expect(button(page, "Reload")).to_be_hidden()
        kernel = server.kernels()[0]
        (kernel if victim == "kernel" else server.process).kill()
        expect(button(page, "Reload")).to_be_visible(timeout=5000)
        assert not psutil.wait_procs([kernel], 10)[1] or kernel.status() == psutil.STATUS_ZOMBIE


def test_a_page_from_before_a_restart_leaves_the_links_on_the_screen(visit):
    with Server("contextmodel", "serve") as first:
        page = visit(first.url, allow_errors=True)
        first.stop(kill=True)
    with Server("contextmodel", "serve", port=first.port) as second:
        second.printed(r"(Ctrl\+C)")
        started = second.log
        kernel = page.evaluate("JSON.parse(settings.textContent).kernelId")
        for path in (kernel, f"{kernel}/channels"):
            assert page.request.get(f"{second.url}api/kernels/{path}").status == 404
        button(page, "Reload").click()
        page.wait_for_selector(DRAWN)
        assert second.log == started


@pytest.mark.parametrize("script", ["**/plotly-*.js", "**/static/*.voila.js"])
def test_a_script_that_does_not_arrive_is_tried_again_and_then_named(
    visit, dashboard, diseases, script
):
    page = visit("about:blank", "html", allow_errors=True)
    page.route(script, lambda route: route.abort(), times=1)
    page.goto(dashboard.url, wait_until="commit")
    shows(page, diseases)
    page.route(script, lambda route: route.abort())
    page.reload()
    expect(page.get_by_text("did not arrive")).to_be_in_viewport()


def test_a_users_own_kernel_and_another_sites_name_are_not_used(visit, tmp_path):
    spec = tmp_path / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text('{"argv": ["false"], "display_name": "Broken", "language": "python"}')
    with Server(
        "contextmodel", "serve", "rectangles", env={"JUPYTER_PATH": str(tmp_path)}
    ) as server:
        page = visit(server.url)
        shows(page, cm.load_model("rectangles"))
        expect(page.locator(".cm-space-figure .hm > image")).to_be_visible()
        connection = http.client.HTTPConnection("127.0.0.1", server.port)
        connection.request("GET", "/", headers={"Host": "rebound.invalid"})
        assert connection.getresponse().status == 403


def test_edits_pastes_and_uploads(visit, dashboard, diseases, tmp_path):
    page = visit(dashboard.url)
    tab(page, "Data")
    cell = page.get_by_label("category, row 7", exact=True)
    cell.fill("")
    cell.press("Enter")
    expect(page.get_by_role("alert").last).to_contain_text("row 7: the category is empty")
    expect(cell).to_have_value("B")
    paste = """(cell, text) => { const clipboardData = new DataTransfer();
        clipboardData.setData('text/plain', text);
        cell.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true})) }"""
    page.get_by_label("D1, row 16", exact=True).evaluate(paste, "X\tY\tC\tC\nZ\tA\tB\tA\n")
    expect(page.get_by_label("D1, row 17", exact=True)).to_have_value("Z")

    huge = tmp_path / "huge.csv"
    huge.touch()
    os.truncate(huge, 2**31)
    page.get_by_label("Upload responses").set_input_files(huge)
    expect(page.get_by_role("alert").last).to_contain_text("2,048 MB, and the limit is 100 MB")
    trials = shapes.trials(diseases.study, 1_000_000, 50).assign(note="x" * 30)
    trials.rename(columns={"response": "key"}).to_csv(tmp_path / "trials.csv", index=False)
    assert (tmp_path / "trials.csv").stat().st_size > 50e6
    page.get_by_label("Upload responses").set_input_files(tmp_path / "trials.csv")
    page.get_by_label("Column of choices").select_option("key")
    button(page, "Use these responses").click()
    expect(page.get_by_role("status").first).to_contain_text("from 50 participants")
    with page.expect_download() as saved:
        button(page, "Save").click()
    model = cm.load_model(shutil.copy(saved.value.path(), tmp_path / "saved.zip"))
    assert model.study.observed.counts.sum() == 1_000_000 and len(model.study.training) == 17


def test_users_text_shows_as_typed_in_the_page_pictures_and_report(visit, dashboard, tmp_path):
    page = visit(dashboard.url)
    tab(page, "Data")
    page.get_by_label("Upload a study").set_input_files(
        cm.save(hostile_study(), tmp_path / "a.zip")
    )
    expect(page.get_by_label("category, row 1", exact=True)).to_have_value(HOSTILE[0])
    for name, ready in (
        ("Robustness", ".cm-landscape-figure"),
        ("Compare", ".cm-verdicts"),
        ("Take part", ".cm-experiment"),
        ("Explore", DRAWN),
    ):
        tab(page, name)
        page.wait_for_selector(ready)
        assert not page.locator(".cm-app img").count()
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        with page.expect_download() as picture:
            page.get_by_label(f"Download as {kind}: Heatmap").click()
        assert picture.value.path().read_bytes().startswith(start)
    page.get_by_text("Export").click()
    with page.expect_download() as download:
        button(page, "Report as HTML").click()
    download.value.save_as(tmp_path / "report.html")
    for shown in (page, visit((tmp_path / "report.html").as_uri(), ".main-svg")):
        ticks = shown.locator(".js-plotly-plot").first.locator(".xtick")
        expect(ticks).to_contain_text([HOSTILE[0][:25], *HOSTILE[1:]])
        assert shown.evaluate("window.hacked") is None


@pytest.mark.parametrize("size", [(1366, 768), (390, 844)])
def test_the_page_fits_its_screen(visit, dashboard, size):
    page = visit(dashboard.url, viewport={"width": size[0], "height": size[1]}, color_scheme="dark")
    expect(page.locator(".cm-dark")).to_be_visible()
    for name in cm.list_studies():
        page.get_by_label("Study", exact=True).select_option(name)
        if (model := cm.load_model(name)).learns:
            expect(page.locator(".cm-r")).to_have_text(f"r = {model.score().r:.3f}")
        else:
            shows(page, next(iter(by_condition(model).values())))
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0]
        for part in (".cm-controls", ".cm-heatmap", ".cm-agreement") if size[0] > 400 else ():
            assert page.locator(part).evaluate("part => part.getBoundingClientRect().bottom") <= 768


def test_the_dashboard_fetches_under_three_megabytes(visit, dashboard):
    page = visit(dashboard.url)
    sizes = page.evaluate("performance.getEntriesByType('resource').map(one => one.transferSize)")
    assert 1_000_000 < sum(sizes) < 3_000_000


def test_a_drawing_that_cannot_be_nudged_is_drawn_again(visit, dashboard, diseases):
    page = visit(dashboard.url)
    shows(page, diseases)
    page.locator(".cm-scatter-figure > div").evaluate("plot => delete plot._fullLayout.xaxis.l2p")
    press(page, "s[D3]", "ArrowRight", 2)
    shows(page, diseases.with_params({"s[D3]": 0.37}))
    assert not page.locator("[data-failed]").count()
