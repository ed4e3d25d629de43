"""The learners: against one learner at a time, in fits, as they grow, and in a drag."""

import tracemalloc
from statistics import mean

import numpy as np
from playwright.sync_api import sync_playwright

import contextmodel as cm
from benchmarks import plain_learners
from benchmarks.timing import duration, heading, race, row, timed, verdict
from contextmodel.app.outcome import DRAFT
from contextmodel.models.learning.training import orders
from support import pages
from support.servers import Server, launch
from support.shapes import structures

PLAIN = [
    (cm.ALCOVE, plain_learners.alcove, 80),
    (cm.SUSTAIN, plain_learners.sustain, 25),
    (cm.RationalModel, plain_learners.rational, 25),
]
KNOWN_FITS = [
    ("ALCOVE 1994", cm.ALCOVE, {"variant": "1994"}, 0.059),
    ("ALCOVE 1992", cm.ALCOVE, {}, 0.144),
    ("SUSTAIN", cm.SUSTAIN, {}, 0.052),
    ("configural cues", cm.ConfiguralCue, {}, 0.231),
    ("the rational model", cm.RationalModel, {}, 0.226),
]


def one_at_a_time(model, learn):
    curves, values = [], model.params.to_dict()
    for study in model.study.by_condition.values():
        items = study.design.exemplars.values.astype(int)
        rows, labels = orders(study.design, study.schedule, model.learners, model.seed)
        right = [
            list(learn(items, *trials, len(study.categories), **values))
            for trials in zip(rows.T.tolist(), labels.T.tolist(), strict=True)
        ]
        curves.append(1 - np.reshape(right, (len(right), study.schedule.blocks, -1)).mean((0, 2)))
    return np.transpose(curves)


def against_plain_loops(six):
    heading("Curves of 100 learners", "Job", "contextmodel", "One at a time", "Ratio", "Target")
    studies = {
        "six-types": six,
        "6 random structures of 10 items, 4 dimensions": structures(6, 10, 4, 2, 2),
        "4 of 12 items, 3 values, 3 categories": structures(4, 12, 3, 3, 3, 10),
    }
    for kind, learn, target in PLAIN:
        for name, study in studies.items():
            model = kind(study)
            theirs, expected = timed(lambda m=model, f=learn: one_at_a_time(m, f))
            ((ours, curves),) = race(model.curves, rounds=9)
            assert np.abs(curves.to_numpy() - expected).max() < 1e-9
            ratio = verdict(theirs / ours, target)
            row(f"{kind.title}, {name}", duration(ours), duration(theirs), *ratio)


def fits(six):
    columns = "SSE", "Known", "Time", "In evaluations (at most 300)", "Seeds 1 to 4"
    heading("Fits to six-types, from the defaults", "Model", *columns)
    for name, kind, options, known in KNOWN_FITS:
        model = kind(six, **options)
        ((evaluation, _),) = race(model.curves, rounds=9)
        runs = [
            timed(lambda m=model, s=seed: cm.fit(m, seed=s, progress=False)) for seed in range(5)
        ]
        (seconds, first), sses = runs[0], [fit.score.sse for _, fit in runs[1:]]
        assert first.score.sse <= known + 0.01
        slowest = max(seconds for seconds, _ in runs[1:]) / evaluation
        others = f"SSE {min(sses):.3f} to {max(sses):.3f}, in up to {slowest:.0f}"
        cost = duration(seconds), f"{seconds / evaluation:.0f}"
        row(name, f"{first.score.sse:.3f}", known, *cost, others)


def growth():
    heading(
        "Ten times the size: time, and memory (at most 12)",
        "Model",
        "Learners",
        "Blocks",
        "Conditions",
    )

    def cost(kind, conditions=6, blocks=16, learners=100):
        model = kind(structures(conditions, 8, 4, 2, 2, blocks), learners=learners)
        ((seconds, _),) = race(model.curves, rounds=3)
        orders.cache_clear()
        tracemalloc.start()
        model.curves()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return np.array([seconds, peak])

    for kind in (cm.ALCOVE, cm.SUSTAIN, cm.ConfiguralCue, cm.RationalModel):
        larger = ({"learners": 1000}, {"blocks": 160}, {"conditions": 60})
        row(
            kind.title,
            *("{:.1f}x, {:.1f}x".format(*cost(kind, **one) / cost(kind)) for one in larger),
        )


def jump_on_release(model):
    """Over the first slider's range: the largest change of r, and the typical one of a point."""
    parameter, gaps, rs = model.declaration.parameters[0], [], []
    people = model.study.responses["error"]
    for value in np.linspace(*parameter.span, 12)[2:-2]:
        moved = model.with_params({parameter.name: value})
        draft, whole = (moved.curves(n).to_numpy().T.ravel() for n in (DRAFT.learners, None))
        gaps.append(np.sqrt(np.mean((draft - whole) ** 2)))
        rs.append(abs(np.corrcoef(draft, people)[0, 1] - np.corrcoef(whole, people)[0, 1]))
    return f"{max(gaps):.3f}", f"{max(rs):.3f}"


def drags(six):
    columns = "Frames a second", "Share of the opening study's", "Target"
    heading("A drag under voila", "Model", *columns, "On release: a point moves (rms)", "r moves")
    kinds = {"alcove": 0.5, "sustain": 0.25, "cues": 0.25, "rational": 0.25}
    rates = {name: [] for name in ("opening", *kinds)}
    with Server("contextmodel", "serve") as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for _ in range(2):
            for name, own in rates.items():
                query = "?study=six-types" * (name != "opening")
                page, _ = pages.open_page(browser, server.url + query, pages.READY["app"])
                if name != "opening":
                    page.get_by_label("Model", exact=True).select_option(name)
                handles = pages.watch(page, 0), page.locator(".noUi-handle").nth(1)
                own += [pages.drag(page, handle, 120)[0] for handle in handles]
                page.context.close()
    opening = mean(rates.pop("opening"))
    row("the opening study", f"{opening:.0f}", "", "", "", "")
    for (name, own), kind in zip(
        rates.items(), (cm.ALCOVE, cm.SUSTAIN, cm.ConfiguralCue, cm.RationalModel), strict=True
    ):
        share = mean(own) / opening
        target = f"{kinds[name]:.0%}" + " **missed**" * (share < kinds[name])
        row(kind.title, f"{mean(own):.0f}", f"{share:.0%}", target, *jump_on_release(kind(six)))


def main():
    six = cm.load_study("six-types")
    against_plain_loops(six)
    growth()
    drags(six)
    fits(six)
