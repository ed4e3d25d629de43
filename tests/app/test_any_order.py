"""A seeded walk through the app. It presses whatever the page offers, new controls too."""

import json
import random
import re
from functools import lru_cache
from itertools import cycle, product

import numpy as np
import pytest
from bs4 import BeautifulSoup

import contextmodel as cm
from contextmodel.analysis import evolution
from contextmodel.models.catalogue import KINDS
from contextmodel.models.conditions import by_condition
from contextmodel.models.predicting import all_memberships
from contextmodel.reading.write import to_csv
from support.participations import finished_record
from tests.app.driver import Driver

STEPS = 45
TYPED = ["0.9", "0,25", "0", "1", "100", "-1", "abc", "", "A", "B", "1e-7", "<b>"]
MODEL_HEATMAPS = (
    ':is(.cm-follower, .cm-heatmap:has([aria-pressed="true"]:first-child)) [data-figure]'
)
LEARNERS = [kind for kind, model in KINDS.items() if model.learns]
STARTS = [(study, kind) for study in cm.list_studies() for kind in KINDS if kind not in LEARNERS]
STARTS += [*zip(cm.list_studies(), cycle(LEARNERS)), *product(["six-types"], LEARNERS)]


@lru_cache(1)
def parsed(html):
    return BeautifulSoup(html, "html.parser")


@lru_cache(4)
def tables(study):
    return study.training.to_csv(), study.test.to_csv(), study.answers and len(study.answers.value)


class Walk:
    def __init__(self, monkeypatch, caplog):
        self.monkeypatch, self.caplog, self.pressed = monkeypatch, caplog, {}

    def run(self, study, kind):
        self.random = random.Random(f"{study} {kind}")
        self.app = Driver()("restore", None, False)("study", study)("model", kind)
        self.on_page = []
        for _ in range(STEPS):
            before = self.work()
            action = self.choose()
            action[1]() if callable(action[-1]) else self.app(*action)
            self.check()
            if (after := self.work()) != before and action[0] not in ("undo", "redo"):
                assert self.app("undo") and self.work() == before, action
                assert self.app("redo") and self.work() == after, action
        for trip in (self.other_model, self.other_study, self.link, self.save, self.reload):
            before = self.app.setting
            assert trip().setting == before, trip.__name__
            self.check()

    def work(self):
        state = self.app.session.state
        setting = self.app.setting | {"loss": state.setting.loss}
        return state.source, state.titles, tables(state.setting.study), setting

    def choose(self):
        """The kind of action that has been pressed least, of a few of those on offer."""
        offered, earlier, self.on_page = {}, self.on_page, list(self.controls())
        # A click can also come from the page as it was a moment ago.
        late = self.random.random() < 0.1
        for action in [*(earlier if late else self.on_page), *self.gestures()]:
            kind = tuple(action[:2]) if action[0] in ("tab", "start", "edit") else tuple(action[:1])
            offered.setdefault(kind, []).append(action)
        kinds = self.random.sample(sorted(offered), min(5, len(offered)))
        kind = min(kinds, key=lambda kind: self.pressed.get(kind, 0))
        self.pressed[kind] = self.pressed.get(kind, 0) + 1
        return self.random.choice(offered[kind])

    def page(self):
        app = self.app.app
        return parsed(app.page + app.controls + app.panel + app.working)

    def controls(self):
        for control in self.page().find_all(attrs={"data-act": True, "disabled": False}):
            action = json.loads(control["data-act"])
            if control.name == "select":
                action.append(self.random.choice(control.select("option"))["value"])
            elif control.get("type") == "checkbox":
                action.append(not control.has_attr("checked"))
            elif control.name == "input":
                action.append(self.random.choice(TYPED))
            yield action

    def gestures(self):
        """What the page's scripts send, for drags, plots, files and the experiment."""
        app, pick = self.app, self.random.choice
        study, state = app.model.study, app.session.state
        name, slider = pick(list(app.app.sliders.items()))
        low, high = slider.min, slider.max
        yield "settle", lambda: app.drag(name, (low + high) / 2, pick([low, high, high / 3]))
        yield "select", pick(range(len(study.items))), pick(range(len(study.columns)))
        yield "step", *pick([(1, 0), (0, 1), (-1, 0), (0, -1)])
        yield "revisit", pick([0, *(visit.number for visit in state.trace)])
        yield "link", "http://host/"
        yield "cancel", "fit"
        if app.model.learns:
            yield "scrub", pick([0, 3, 999])
            yield "block", pick([0, 1, 7]), pick([1, 16])
        if app.session.looking.tab == "robustness":
            yield "jump", pick([0, 0.3]), pick([0, 0.6])
        if app.session.looking.tab == "data":
            header = "\t".join(["item", *study.categories[:2]])
            yield "pasted", f"{header}\n{study.items[0]}\t1\t{pick(TYPED)}"
            item, category = study.items[0], study.categories[0]
            unclear = f"item\tkey\tday\n{item}\t{category}\t1\n{item}\tf\t2"
            yield "pasted", unclear
            yield "edit", "paste", "test", len(study.items) - 1, 1, "1\n0\n"
            yield "uploaded", lambda: app.upload("study", a_zip=app("save").download)
            yield ("remove_responses",)
            yield "page", pick([0, 1, 99])
            yield (
                "accept",
                lambda: app("pasted", unclear)("answer", "key holds the choices")("accept"),
            )
            yield (
                "paste_table",
                pick(["training", "test"]),
                to_csv(study.training[1:]).replace(",", "\t"),
            )
        if key := self.page().select_one(".cm-page")["data-record"]:
            experiment = app.app._laboratory.responses.taken
            yield "record", key, finished_record(experiment, 1, pick(list(experiment.tasks))), ""
            yield ("forget",)

    def check(self):
        """Nothing has failed unforeseen, and every number is that of a model built afresh."""
        app, page = self.app, self.page()
        assert not self.caplog.records and not page.select(".cm-failed")
        shown, params = app.model, app.app.params
        whole = type(shown)(shown.study, **shown.options).with_params(params)
        model = by_condition(whole)[app.session.state.setting.condition]
        assert {name: slider.value for name, slider in app.app.sliders.items()} == pytest.approx(
            params
        )
        for field in page.select(".cm-value"):
            name = field["data-parameter"]
            written = float(app.app.values[name])
            assert written == pytest.approx(params[name], abs=5.1e-4, rel=5.1e-3)
        for said in page.select(".cm-r"):
            r = (whole if model.study.has_curves else model).score().r
            assert said.text == (
                "r is undefined" if np.isnan(r) else f"r = {r:.3f}".replace("-", "−")
            )
        state, scrubbed = app.session.state, app.session.looking.training
        settled = not state.outcome.trouble and scrubbed.get(state.source, 1) == 1
        for plot in page.select(MODEL_HEATMAPS) if settled else ():
            cells = json.loads(plot["data-figure"])["data"][0]["marker"]["color"]
            assert cells == pytest.approx(np.nan_to_num(all_memberships(model)).ravel(), abs=1e-8)
        titles = [option.text for option in page.select(".cm-study option")]
        assert len(set(titles)) == len(titles)

    # Round trips, none of which may change the setting

    def other_model(self):
        choice = self.app.session.state.setting.choice
        return self.app("model", self.random.choice(list(KINDS)))("model", choice)

    def other_study(self):
        source = self.app.session.state.source
        return self.app("study", self.random.choice(cm.list_studies()))("study", source)

    def link(self):
        if self.app.session.state.is_own or self.app.session.state.whose != "study":
            return self.app
        link = self.app("link", "http://host/").session.notice.copyable
        with self.monkeypatch.context() as environment:
            environment.setenv("QUERY_STRING", re.sub(r".*?\?", "", link, count=1))
            return Driver()

    def save(self):
        return self.app.upload("study", a_zip=self.app("save").download)

    def reload(self):
        before, self.app = self.work(), self.app.reloaded()
        assert self.work() == before
        return self.app


def test_every_action_in_any_order_on_every_study_and_model(monkeypatch, caplog):
    # The same searches, but fewer of them.
    monkeypatch.setitem(cm.bootstrap.__kwdefaults__, "samples", 4)
    monkeypatch.setitem(cm.landscape.__kwdefaults__, "steps", 5)
    for analysis in (cm.fit, cm.bootstrap, cm.cross_validate, cm.compare):
        monkeypatch.setitem(analysis.__kwdefaults__, "starts", 1)
    monkeypatch.setattr(evolution, "_STAGES", [evolution.Stage(None, 1, 1, 1)])
    monkeypatch.setitem(cm.Learner.__init__.__kwdefaults__, "learners", 4)
    monkeypatch.setattr("contextmodel.app.outcome.DRAFT", evolution.Effort(learners=2))
    walk = Walk(monkeypatch, caplog)
    for study, kind in STARTS:
        walk.run(study, kind)
    pressed = {kind[0] for kind in walk.pressed} | {"chunk", "restore"}  # within others
    assert pressed == set(walk.app.app._laboratory.actions)
    assert ("tab", "compare") in walk.pressed
