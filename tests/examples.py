"""Small studies and users' own models that several tests share."""

import io

import pandas as pd

import contextmodel as cm

HOSTILE = ["<img src=x onerror=window.hacked=1>", "$x$", "=1+1"]


def table(text):
    return pd.read_csv(io.StringIO("\n".join(text.split())), dtype=str, keep_default_na=False)


def hostile_study():
    training = pd.DataFrame(
        {"item": ["@a", "'=b", "c'\""], "<b>d</b>": ["+", "-", "#ffffff"], "category": HOSTILE}
    ).assign(e=["x", "y", "x"])
    ratings = pd.DataFrame([[1, 5, 2], [6, 3, 3], [2, 2, 7]], columns=HOSTILE)
    ratings.insert(0, "item", training["item"])
    return cm.Study(training, None, ratings, scale=(1, 7), title="</script><i>t</i>")


class Additive(cm.Model):
    def parameters(self):
        return [cm.Parameter(f"weight[{name}]", 0.5, 0.01, 1) for name in self.study.dimensions]

    def similarity(self, params):
        return (1 - self.differences) @ params["weight"] + 0.01


class Sharpened(cm.FrequencyModel):
    def parameters(self):
        return [*super().parameters(), cm.Parameter("power", 1.5, 0.2, 5)]

    def similarity(self, params):
        return super().similarity(params) ** params["power"]
