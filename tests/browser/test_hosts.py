"""The app where notebook users are: in Notebook 7, and under JupyterHub with a base URL."""

import os
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import contextmodel as cm
from support import pages
from support.servers import DRAWN, Server, free_port
from tests.browser.actions import button

CELL = "import contextmodel as cm\ncm.explore(cm.load_model('diseases'))"
PROMPT = "contextmodel.server.kernels.PromptConnection"
HUB_SETTINGS = """
c.JupyterHub.ip = c.JupyterHub.hub_ip = c.Spawner.ip = "127.0.0.1"
c.JupyterHub.hub_port = {hub_port}
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{proxy_port}"
c.JupyterHub.base_url = "/course/"
c.JupyterHub.authenticator_class = "dummy"
c.Authenticator.allow_all = True
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {home!r}
c.Spawner.args = ["--allow-root", "--ServerApp.kernel_websocket_connection_class={prompt}"]
c.Spawner.http_timeout = 90
"""


class Hub(Server):
    flags = ()


def use_the_app(page, server, diseases, tmp_path):
    page.wait_for_selector(".jp-Notebook .cm-content")
    server.printed("(Connecting to kernel)")  # until there is one, the page says idle too
    page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]").wait_for(state="attached")
    page.locator(".jp-Notebook .cm-content").first.press("Control+Enter")
    page.wait_for_selector(DRAWN)
    page.get_by_role("slider", name="s[D3]").press("End")
    moved = diseases.with_params({"s[D3]": 1})
    expect(page.locator(".cm-r")).to_have_text(f"r = {moved.score().r:.3f}")
    with page.expect_download() as download:
        button(page, "Save").click()
    download.value.save_as(tmp_path / "saved.zip")
    assert cm.load_model(tmp_path / "saved.zip").params.equals(moved.params)


def test_notebook_7(visit, diseases, tmp_path):
    pages.notebook(tmp_path, "app", CELL)
    with Server("notebook", "--allow-root", cwd=tmp_path) as server:
        token = server.printed(r"token=(\w+)")
        url = f"{server.url}notebooks/app.ipynb?token={token}"
        page = visit(url, ".jp-Notebook", allow_errors=True)  # it logs errors of its own
        use_the_app(page, server, diseases, tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="JupyterHub does not run on Windows")
def test_jupyterhub_under_a_base_url(visit, diseases, tmp_path):
    pages.notebook(tmp_path, "app", CELL)
    ports = {"hub_port": free_port(), "proxy_port": free_port()}
    settings = tmp_path / "hub.py"
    settings.write_text(HUB_SETTINGS.format(home=str(tmp_path), prompt=PROMPT, **ports))
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with Hub("jupyterhub", "-f", settings, env=path) as hub:
        hub.printed("(JupyterHub is now running)")
        url = f"{hub.url}course/user/student/lab/tree/app.ipynb"
        page = visit(url, "#username_input", allow_errors=True)
        page.fill("#username_input", "student")
        page.press("#username_input", "Enter")
        page.get_by_text("Launch Server").click()
        use_the_app(page, hub, diseases, tmp_path)
        assert "/course/user/student/" in page.url
