"""Drives the app as its page does, without a browser."""

import html
import re

import contextmodel as cm
from tests.browser.harness import wait_until


class Driver:
    def __init__(self, *arguments, **options):
        self.app, self.replies = cm.explore(*arguments, **options), []
        self.session = self.app.session
        self.session.reply = lambda message, content: self.replies.append((message, content))

    def __call__(self, *action):
        self.app.act(*action)
        return self.wait()

    def wait(self):
        def idle():
            with self.app._lock:
                return not self.session.jobs.running()

        wait_until(idle, 60)
        return self

    @property
    def model(self):
        return self.app.model

    @property
    def notice(self):
        return self.session.notice.text if self.session.notice else ""

    @property
    def text(self):
        words = re.sub(r"<[^>]*>", " ", re.sub(r"data-figure='[^']*'", "", self.app.panel))
        return " ".join(html.unescape(words).split())

    def slider(self, name):
        return next(slider for slider in self.app.children if slider.description == name)

    def upload(self, what, **files):
        for number, (name, content) in enumerate(files.items()):
            self.app.act("chunk", name.replace("_", "."), number == 0, content)
        return self("uploaded", what, sum(map(len, files.values())))

    @property
    def download(self):
        return self.replies[-1][1]
