"""Drives the app as its page does, without a browser."""

import html
import re

import contextmodel as cm
from contextmodel.models.catalogue import option_defaults


class Driver:
    def __init__(self, *arguments, **options):
        self.app, self.replies = cm.explore(*arguments, **options), []
        self.session = self.app.session
        self.session.reply = lambda message, content: self.replies.append((message, content))

    def __call__(self, *action):
        self.app.act(*action)
        return self.wait()

    def wait(self):
        while True:
            with self.app._laboratory.lock:
                running = [job.running for job in self.session.jobs.running().values()]
            if not running:
                return self
            running[0].result(60)

    @property
    def model(self):
        return self.app.model

    @property
    def notice(self):
        return self.session.notice.text if self.session.notice else ""

    @property
    def text(self):
        words = re.sub(r"<[^>]*>", " ", self.app.panel + self.app.working)
        return " ".join(html.unescape(words).split())

    @property
    def setting(self):
        """All that a person has set on the study on show."""
        state, model = self.session.state, self.model
        row, column = state.setting.selected
        return {
            "model": (type(model), option_defaults(type(model)) | model.options),
            "params": self.app.params,
            "locked": state.setting.locked,
            "loss": state.loss,
            "selected": (model.study.items[row], model.study.columns[column]),
        }

    def drag(self, name, *values):
        for value in values:
            self.slider(name).value = value
        return self("settle")

    def reloaded(self, reloaded=True):
        """A new dashboard, handed what this one asked the browser to keep."""
        kept = {part: getattr(self.app, f"kept_{part}") for part in ("now", "rest", "studies")}
        return Driver()("restore", kept, reloaded)

    def slider(self, name):
        return self.app.sliders[name]

    def upload(self, what, **files):
        for number, (name, content) in enumerate(files.items()):
            self.app.act("chunk", name.replace("_", "."), number, 0, content)
        return self("uploaded", what, sum(map(len, files.values())))

    @property
    def download(self):
        return self.replies[-1][1]
