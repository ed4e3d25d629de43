"""Records as a browser keeps them, with simulated answers."""

import random


def finished_record(experiment, number, condition=None):
    choose, condition = random.Random(number), condition or next(iter(experiment.tasks))
    task = experiment.tasks[condition]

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
