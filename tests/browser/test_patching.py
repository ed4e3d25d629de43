"""Whether a region is patched or morphed, it ends as the browser would have parsed it."""

from pathlib import Path

import pytest

import contextmodel.app

STATIC = Path(contextmodel.app.__file__).parent / "static"

SHOW_IN_TURN = """([first, second]) => {
    const [element, region] = [document.createElement("div"), new Region()];
    region.show(element, first);
    const nodes = region.nodes;
    region.show(element, second);
    const fresh = Object.assign(document.createElement("div"), { innerHTML: second });
    return { right: element.isEqualNode(fresh), patched: Boolean(nodes) && nodes === region.nodes };
}"""

PATCHED = [
    ("<p>0.35 <b>a</b></p>", "<p>0.36 <b>&lt;b&gt; &amp; é</b></p>"),
    ("<input value='1' disabled> x", """<input value='["&#39;&gt;"]'> y"""),
    (
        '<svg viewBox="0 0 1 1"><path d="M0 0"/></svg><i>1</i>',
        '<svg viewBox="0 0 2 2"><path d="M1 1"/></svg><i>2</i>',
    ),
]
MORPHED = [
    ("<p>1</p><p></p>", "<p></p><p>1</p>"),
    ("<p><b>1</b></p>", "<p><i>1</i></p>"),
    ("<p><b></b></p>", "<p></p><b></b>"),
    ('<p data-keep="a" id="a"></p>', '<p data-keep="b"></p>'),
    ("<table><tr><td>1</td></tr></table>", "<table><tr><td>2</td></tr></table>"),
    ("<p>1</p>", ""),
]


@pytest.mark.parametrize("texts", PATCHED + MORPHED)
def test_only_a_change_of_structure_is_parsed_whole(browser, texts):
    with browser.new_page() as page:
        for script in ("morph.js", "patch.js"):
            page.add_script_tag(path=STATIC / script)
        assert page.evaluate(SHOW_IN_TURN, texts) == {"right": True, "patched": texts in PATCHED}
