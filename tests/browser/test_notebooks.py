"""The app in notebooks: a lecturer's own demonstration, a restart, and no kernel at all."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from support import pages
from support.servers import DRAWN, ROOT, Server
from tests.browser.actions import button

MANUAL = re.findall(r"```python\n(.*?)```", (ROOT / "docs/app.md").read_text(), re.DOTALL)
OPEN = "import contextmodel as cm, ipywidgets as w\nmodel = cm.load_model('diseases')\n"


def run_in_lab(visit, server, name):
    token = server.printed(r"token=(\w+)")
    page = visit(f"{server.url}lab/tree/{name}?token={token}", ".jp-Notebook .cm-content")
    page.get_by_text("| Idle").wait_for()
    page.locator(".jp-Notebook .cm-content").first.press("Control+Enter")
    page.wait_for_selector(DRAWN)
    return page


@pytest.mark.parametrize("host", ["voila", "lab"])
def test_the_manuals_demonstration_sweeps_through_the_tipping_point(
    visit, diseases, tmp_path, host
):
    swept = diseases.with_params({"s[D3]": 0.42})
    off_step = "display(app.sliders['w[B:D2=B]'], app.view('correlation'))\nw.HBox("
    book = pages.notebook(tmp_path, "demo", OPEN + MANUAL[-1].replace("w.HBox(", off_step))
    # voila.json leaves out plotly's extension, where plotly 5 keeps its FigureWidget.
    with_plotly = "--VoilaConfiguration.extension_denylist=@jupyter-notebook/lab-extension"
    command = ("voila", book, with_plotly) if host == "voila" else ("contextmodel", "lab", tmp_path)
    with Server(*command, cwd=ROOT) as server:
        page = visit(server.url) if host == "voila" else run_in_lab(visit, server, book.name)
        row = page.locator(".cm-heatmap-figure .textpoint")
        expect(row.nth(20)).to_contain_text("▸")
        page.locator(".jupyter-button:has(.fa-play)").dispatch_event("click")
        expect(row.nth(19)).to_contain_text("▸")
        expect(page.locator(".widget-readout").last).to_have_text("0.420")
        expect(page.locator(".widget-vbox .scatterlayer .point")).to_have_count(24)
        expect(page.locator(".widget-readout").first).to_have_text("0.833")
        expect(page.locator(".cm-r")).to_have_text(f"r = {swept.score().r:.3f}")


def test_in_jupyterlab_it_fits_a_laptop_and_its_remedy_for_a_restart_works(visit):
    with Server("contextmodel", "lab", "work") as server:
        page = run_in_lab(visit, server, "app.ipynb")
        page.locator(".cm-app").evaluate("app => app.scrollIntoView()")
        for part in (".cm-row >> nth=-1", ".cm-heatmap", ".cm-agreement"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        page.get_by_title("Restart the kernel").first.click()
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.get_by_text("Choose Run All Cells from the Run menu")).to_be_visible()
        expect(button(page, "Reload")).to_be_hidden()
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
        expect(page.get_by_text("Disconnected.")).to_be_hidden()
        page.get_by_role("slider", name="s[D3]").press("End")
        expect(page.get_by_label("Value of s[D3]")).to_have_value("1.000")


def test_a_page_that_no_kernel_answers_becomes_a_table(visit, tmp_path):
    deaf = "app = cm.explore(model)\napp.on_msg(app._receive, remove=True)\napp"
    with Server("voila", pages.notebook(tmp_path, "deaf", OPEN + deaf), cwd=ROOT) as server:
        page = visit(server.url, ".cm-still")
        expect(page.locator(".cm-still")).to_contain_text(["not live"])
        expect(page.locator(".cm-app")).to_be_hidden()


def test_nbconvert_shows_the_table(tmp_path):
    book = pages.notebook(tmp_path, "still", OPEN + "cm.explore(model)")
    options = ["--execute", "--ExecutePreprocessor.store_widget_state=False", "--to", "html"]
    subprocess.run([sys.executable, "-m", "nbconvert", *options, book], check=True)
    html = book.with_suffix(".html").read_text()
    assert "This is not live" in html and "<td>0.75</td>" in html and "r = 0.912" in html
