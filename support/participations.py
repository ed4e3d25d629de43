"""Records as a browser keeps them, with simulated answers."""

import random


def finished_record(experiment, number, condition=None):
    choose, condition = random.Random(number), condition or next(iter(experiment.tasks))
    task = experiment.tasks[condition]
    if task.study.has_curves:
        return learning_record(experiment, number, condition, choose.randrange(60))

    def answer():
        if task.study.rated:
            return [choose.randint(*map(int, task.study.units)) for _ in task.columns]
        return [choose.randrange(len(task.columns))]

    return {
        "id": f"{number:032x}",
        "condition": condition,
        "practice": [[row, choose.randrange(len(task.labels))] for row in task.block],
        "testing": True,
        "test": [[row, answer()] for row in range(len(task.study.items))],
    }


def learning_record(experiment, number, condition, wrong):
    """So many wrong answers, and then right ones until the criterion or the last block."""
    task = experiment.tasks[condition]
    right = list(map(task.labels.index, task.study.design.spelled_labels))
    length = -(-wrong // task.run) * task.run + task.criterion * task.run
    rows = (task.block * task.blocks)[:length]
    practice = [[row, (right[row] + (n < wrong)) % len(task.labels)] for n, row in enumerate(rows)]
    record = {"id": f"{number:032x}", "condition": condition, "practice": practice}
    return record | {"testing": True, "test": []}
