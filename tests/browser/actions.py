"""What a person does on the page, and checks of the page against the library."""

import numpy as np
from playwright.sync_api import expect

from contextmodel.models.predicting import all_memberships, expected_responses

expect.set_options(timeout=15_000)
SCREEN = "[data-screens] form:not([hidden])"

# Where each point is drawn, read back through the axis.
_POINTS = """plot => [...plot.querySelectorAll('.scatterlayer .point')]
    .map(point => plot._fullLayout.xaxis.p2l(point.transform.baseVal[0].matrix.e))"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")


def press(page, parameter, key, times=1):
    for _ in range(times):
        page.get_by_role("slider", name=parameter, exact=True).press(key)


def value_box(page, parameter):
    return page.get_by_role("textbox", name=f"Value of {parameter}")


def click_middle(locator):
    """Plotly lays a sheet of its own over what it draws."""
    locator.scroll_into_view_if_needed()
    place = middle(locator)
    locator.page.mouse.move(*place)
    locator.page.wait_for_timeout(120)
    locator.page.mouse.click(*place)


def shows(page, model):
    expect(page.locator(".cm-r")).to_have_text(f"r = {model.score().r:.3f}".replace("-", "−"))
    labels = page.locator(".cm-heatmap-figure .textpoint")
    expect(labels).to_contain_text([f"{value:.2f}" for value in all_memberships(model).ravel()])
    drawn = np.array(page.locator(".cm-scatter-figure > div").evaluate(_POINTS))
    predicted = expected_responses(model)[model.study.observed.scored]
    assert np.allclose(np.sort(drawn[: len(predicted)]), np.sort(predicted), atol=0.003)


def practise(page, rightly=False):
    """Returns how many trials it took."""
    button(page, "Start").click()
    page.locator(f"{SCREEN}:is(.cm-practice, :has(.cm-cases))").wait_for()
    if button(page, "Practise").count():
        button(page, "Practise").click()
    trials = 0
    while page.locator(f"{SCREEN}.cm-practice").count():
        page.locator(f"{SCREEN} .cm-choices {'.cm-right' if rightly else 'button'}").first.press(
            "Enter"
        )
        page.keyboard.press("Enter")
        trials += 1
    button(page, "Begin the test").click()
    return trials


def rate(page, screens, keys=("End", "Home", "Space", "ArrowLeft", "ArrowRight", "Home")):
    """Rates 10, -10, 0, -1, 1 and -10, by keyboard."""
    for _ in range(screens):
        for slider, key in zip(page.locator(f"{SCREEN} input").all(), keys, strict=True):
            slider.press(key)
        page.locator(f"{SCREEN} .cm-next button").press("Enter")


def swipe(page, start, *moves):
    """A finger, from `start` on by each (x, y) of `moves`."""
    device, (x, y) = page.context.new_cdp_session(page), start

    def touch(kind, *points):
        device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": list(points)})
        page.wait_for_timeout(25)

    touch("touchStart", {"x": x, "y": y})
    for right, down in moves:
        x, y = x + right, y + down
        touch("touchMove", {"x": x, "y": y})
    touch("touchEnd")


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
