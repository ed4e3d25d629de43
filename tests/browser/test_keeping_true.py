"""The page shows what was computed and loses no work, however it is handled."""

import pytest
from playwright.sync_api import expect

import contextmodel as cm
from contextmodel.reading.sources import File
from support import shapes
from support.servers import DRAWN
from tests.browser.actions import button, middle, press, shows, swipe, tab, value_box

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def handle(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def type_in(page, name, text):
    value_box(page, name).click()
    page.keyboard.type(text)


def test_a_field_that_is_left_takes_effect_or_goes_back(visit, dashboard, diseases):
    page = visit(dashboard.url)
    for name, text in (("s[D1]", "0.9"), ("s[D2]", "0.8"), ("s[D3]", "0.7\n")):
        type_in(page, name, text)
    expect(page.locator(".cm-r")).to_have_text("r = 0.831")
    type_in(page, "s[D1]", "abc")
    page.keyboard.press("Tab")
    expect(page.get_by_role("alert").last).to_contain_text("must be a number")
    expect(value_box(page, "s[D1]")).to_have_value("0.900")
    type_in(page, "s[D1]", "0.1")
    page.keyboard.press("Escape")
    expect(value_box(page, "s[D1]")).to_have_value("0.900")
    type_in(page, "s[D1]", "0.55")
    handle(page, "w[B:D2=B]").click()  # which takes no focus
    shows(page, diseases.with_params({"s[D1]": 0.55, "s[D2]": 0.8, "s[D3]": 0.7}))
    type_in(page, "s[D2]", "0.1")
    button(page, "Reset").click()
    shows(page, diseases)
    expect(value_box(page, "s[D2]")).to_have_value("0.400")


def test_a_drag_with_a_pause_is_one_step_and_a_locked_share_stays(visit, dashboard, diseases):
    page = visit(f"{dashboard.url}?study=diseases&model=gcm")
    type_in(page, "c", "100\n")
    button(page, "Lock attention[D1]").click()
    before = cm.GCM(diseases.study).with_params({"c": 100})
    x, y = middle(handle(page, "attention[D2]"))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 20, y, steps=5)
    page.wait_for_timeout(600)
    page.mouse.move(x + 200, y, steps=20)
    page.mouse.up()
    for name, value in (("D2", "0.667"), ("D3", "0.000"), ("D1", "0.333")):
        expect(value_box(page, f"attention[{name}]")).to_have_value(value)
    expect(handle(page, "attention[D2]")).to_have_attribute("aria-valuenow", "0.666666666667")
    button(page, "Undo").click()
    shows(page, before)
    button(page, "Redo").click()
    expect(value_box(page, "attention[D2]")).to_have_value("0.667")


def test_the_keyboard_reaches_cells_menus_and_ends(visit, dashboard):
    page = visit(dashboard.url)
    for key in ("ArrowDown", "ArrowRight"):
        page.get_by_role("application").press(key)
    expect(page.locator(".cm-working h2")).to_have_text("Why CYB is 0.25 in B")
    page.get_by_text("Export").click()
    page.keyboard.press("Escape")
    expect(button(page, "Table as CSV")).to_be_hidden()
    press(page, "s[D3]", "ArrowRight")
    expect(handle(page, "s[D3]")).to_have_attribute("aria-valuetext", "0.36")
    type_in(page, "s[D1]", "0.004\n")
    expect(handle(page, "s[D1]")).to_have_attribute("aria-valuetext", "0.004")
    press(page, "s[D1]", "Home")
    expect(value_box(page, "s[D1]")).to_have_value("0.000")


def test_a_double_click_removes_one_row_and_a_reload_keeps_the_edit(visit, dashboard, diseases):
    page = visit(dashboard.url)
    tab(page, "Data")
    button(page, "Remove row 3").dblclick(delay=120)
    press(page, "s[D3]", "ArrowRight")
    expect(value_box(page, "s[D3]")).to_have_value("0.360")
    page.reload()
    expect(page.locator(".cm-grid tbody tr")).to_have_count(15)
    expect(value_box(page, "s[D3]")).to_have_value("0.360")
    for _ in range(2):
        button(page, "Undo").click()
    tab(page, "Explore")
    shows(page, diseases)


def test_work_too_large_to_keep_asks_before_leaving(visit, dashboard, tmp_path):
    page, asked = visit(dashboard.url), []
    tab(page, "Data")
    path = cm.save(shapes.design(70_000, 10, 8, 2), tmp_path / "a.zip")
    page.get_by_label("Upload a study").set_input_files(path)
    expect(page.get_by_role("status").last).to_contain_text("Loaded")
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.evaluate("location.reload()")
    page.wait_for_timeout(1000)
    button(page, "Undo").click()  # the kernel is still there
    expect(page.locator(".cm-r")).to_have_text("r = 0.912")
    assert asked == ["beforeunload"]


def test_on_a_phone_scrolling_moves_no_slider_and_the_heatmap_stays(visit, dashboard, diseases):
    page = visit(dashboard.url, **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for right in (0, 70):  # from the handle, and from the track
        page.evaluate("scrollTo(0, 200)")
        x, y = middle(handle(page, "s[D2]"))
        swipe(page, (x + right, y), *[(3, -14)] * 8)
        assert page.evaluate("scrollY") > 250
        page.wait_for_timeout(500)
    shows(page, diseases)
    page.evaluate("scrollTo(0, 400)")
    swipe(page, middle(handle(page, "w[C:D3=C]")), *[(-12, 1)] * 5)
    expect(value_box(page, "w[C:D3=C]")).not_to_have_value("0.800")
    expect(page.locator(".cm-heatmap")).to_be_in_viewport(ratio=0.99)
    page.wait_for_timeout(500)  # a tap that stops a fling is no click
    x, y = middle(handle(page, "w[C:D1=C]"))
    page.touchscreen.tap(x - 60, y)
    expect(value_box(page, "w[C:D1=C]")).not_to_have_value("1.000")


def test_a_figure_that_cannot_be_drawn_says_so_and_spares_the_rest(visit, dashboard):
    page = visit(dashboard.url)
    page.evaluate("""() => { const { react } = Plotly;
        Plotly.react = (plot, ...rest) => {
            if (plot.dataset.keep === 'heatmap') throw new Error('broken');
            return react(plot, ...rest) } }""")
    page.get_by_label("Study", exact=True).select_option("rectangles")
    expect(page.locator(".cm-heatmap-figure[data-failed*=broken]")).to_be_visible()
    expect(page.locator(".cm-space-figure .hm > image")).to_be_visible()
    expect(page.locator(".cm-r")).to_have_text(f"r = {cm.load_model('rectangles').score().r:.3f}")


@pytest.mark.parametrize("width", [1366, 1200, 360])
def test_a_negative_r_stays_in_its_card(visit, dashboard, width):
    query = "?study=five-four-faces&model=gcm&c=0.01&gamma=0.01&attention[eye_separation]=1"
    page = visit(dashboard.url + query, viewport={"width": width, "height": 768})
    assert page.locator(".cm-r").evaluate("""r => {
        r.textContent = 'r = −0.888'; r.classList.add('cm-negative');
        return r.scrollWidth <= r.clientWidth }""")


def test_a_browser_without_abortsignal_any_starts(visit, dashboard, diseases):
    shows(visit(dashboard.url, DRAWN, before="delete AbortSignal.any"), diseases)


def test_a_selected_value_stays_selected_while_the_sidebar_is_redrawn(visit, dashboard, diseases):
    page = visit(dashboard.url)
    value_box(page, "s[D3]").click()
    page.get_by_label("Weigh exemplars of conjunctions too").evaluate("box => box.click()")
    weighed = diseases.with_study(diseases.study, weigh_conjunctions=True)
    shows(page, weighed)
    page.wait_for_selector(".cm-marks:not(.cm-stale) i")
    page.keyboard.type("1\n")
    shows(page, weighed.with_params({"s[D3]": 1}))


def test_a_key_that_is_held_down_is_one_step_of_undo(visit, dashboard, diseases):
    page = visit(dashboard.url)
    shows(page, diseases)
    page.get_by_role("slider", name="s[D3]", exact=True).evaluate(
        """async handle => {
            for (const wait of [500, 30, 30]) {
                const key = { key: "ArrowRight", bubbles: true };
                handle.dispatchEvent(new KeyboardEvent("keydown", key));
                await new Promise(done => setTimeout(done, wait));
            }
        }"""
    )
    shows(page, diseases.with_params({"s[D3]": 0.38}))
    button(page, "Undo").click()
    shows(page, diseases)


@pytest.mark.parametrize("name", ["Undo", "Reset", "Save"])
def test_a_button_never_overtakes_the_moves_before_it(visit, dashboard, diseases, name):
    page = visit(dashboard.url)
    shows(page, diseases)
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    handle(page, "s[D3]").evaluate(
        """(handle, button) => {
            const key = { key: "ArrowRight", bubbles: true };
            for (let n = 0; n < 5; n++) handle.dispatchEvent(new KeyboardEvent("keydown", key));
            button.disabled = false;
            button.click();
        }""",
        button(page, name).element_handle(),
    )
    if name == "Save":
        download = downloads[0] if downloads else page.wait_for_event("download")
        assert cm.load_model(File("saved.zip", download.path().read_bytes())).params["s[D3]"] == 0.4
        return
    press(page, "s[D1]", "ArrowRight")
    shows(page, diseases.with_params({"s[D1]": 0.21}))
