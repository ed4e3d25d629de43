import pandas as pd
import pytest
from playwright.sync_api import expect

import contextmodel as cm
from contextmodel.cli import main
from support.servers import Server
from tests.browser.actions import SCREEN, button, press

CURVES = ".cm-curves-figure .main-svg"
# The model's curves as they are drawn, read back through their axis.
_DRAWN = """plot => [...plot.querySelectorAll('.subplot.x2y2 .js-line')].slice(-6).map(line =>
    line.getAttribute('d').split('L')
        .map(point => plot._fullLayout.yaxis2.p2l(+point.split(',')[1])))"""


def learn(page, wrong):
    """Returns how many trials it took."""
    button(page, "Start").click()
    page.locator(f"{SCREEN}.cm-practice").wait_for()
    return page.evaluate(
        """([screen, wrong]) => {
            let trials = 0, form;
            while ((form = document.querySelector(`${screen}.cm-practice`))) {
                const choice = trials++ < wrong ? ':not(.cm-right)' : '.cm-right';
                form.querySelector(`.cm-choices ${choice}`).click();
                form.querySelector('.cm-next button').click();
            }
            return trials;
        }""",
        [SCREEN, wrong],
    )


def test_the_demonstration(visit, dashboard, six_types):
    page = visit(
        f"{dashboard.url}?study=six-types", CURVES, viewport={"width": 1280, "height": 720}
    )
    assert page.locator(".cm-curves").evaluate("card => card.getBoundingClientRect().bottom") <= 720
    press(page, "attention_rate", "Home")
    moved = six_types.with_params({"attention_rate": 0})
    expect(page.locator(".cm-r")).to_have_text(f"r = {moved.score().r:.3f}")
    expect(page.locator(".cm-missed")).to_have_text("In the model, II is no easier than III or IV.")
    drawn = pd.DataFrame(page.locator(".cm-curves-figure > div").evaluate(_DRAWN)).T
    assert drawn.to_numpy() == pytest.approx(moved.curves().to_numpy(), abs=0.001)

    button(page, "Undo").click()
    title, scrubber = page.locator(".cm-heatmap h2"), page.get_by_label("Moment in training")
    scrubber.press("Home")
    expect(title).to_have_text("Membership, before training")
    button(page, "Play").click()
    expect(title).to_contain_text("block 2")
    button(page, "Pause").click()
    scrubber.press("End")
    scrubber.press("ArrowLeft")
    expect(title).to_have_text("Membership, 12 trials into block 16")
    button(page, "Play").click()
    expect(title).to_have_text("Membership, after block 16")
    expect(button(page, "Play")).to_be_visible()


def test_a_class_learns_and_its_curves_arrive(visit, tmp_path):
    options = "--class", tmp_path / "class.db", "--host", "127.0.0.1"
    with Server("contextmodel", "serve", "six-types", *options) as server:
        projector = visit(server.printed(r"dashboard is at (\S+)"), ".cm-join")
        for wrong, trials in ((3, 40), (9, 48)):
            student = visit(server.printed(r"join at (\S+)"), SCREEN)
            assert learn(student, wrong) == trials
            expect(student.get_by_text(f"{wrong} errors in {trials} trials")).to_be_visible()
        expect(projector.locator(".cm-count")).to_have_text("2 participants")
        plot = projector.locator(".cm-curves-figure > div")
        expect(plot).to_contain_text("The classPublishedModel")
        assert plot.evaluate("plot => plot.data.slice(0, 2).map(one => one.y[0])") == [
            3 / 16,
            9 / 16,
        ]
        for page in (projector, student):
            page.close()


def test_the_one_file_experiment_gives_a_curve(visit, tmp_path, six_types):
    assert main(["experiment", "six-types", "-o", str(tmp_path / "task.html")]) == 0
    page = visit((tmp_path / "task.html").as_uri(), SCREEN)
    assert learn(page, 4) == 40
    with page.expect_download() as download:
        button(page, "Download my answers").click()
    download.value.save_as(tmp_path / "mine.csv")
    study = six_types.study.with_responses(tmp_path / "mine.csv")
    assert study.responses["error"].tolist() == [0.25] + [0] * 15
    assert cm.ALCOVE(study).score().cells == 16


def test_a_legend_covers_no_part_of_its_plot_at_any_width(visit, dashboard):
    page = visit(f"{dashboard.url}?study=six-types")
    scatter = page.locator(".cm-scatter-figure")
    for width in range(1280, 1520, 40):
        page.set_viewport_size({"width": width, "height": 950})
        page.wait_for_timeout(300)
        legend, axes = (scatter.locator(part).bounding_box() for part in (".legend", ".nsewdrag"))
        assert legend["y"] + legend["height"] <= axes["y"] + 1, width
