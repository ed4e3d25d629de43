"""Records as a browser keeps them, with simulated answers."""

import random


def finished_record(experiment, number):
    choose, study = random.Random(number), experiment.study
    record = {"id": f"{number:032x}", "order": None, "step": 999, "fields": {}}
    for row in range(len(study.items)):
        record["fields"][f"choice-{row}"] = str(choose.randrange(len(study.categories)))
        for place in range(len(experiment.columns)):
            record["fields"][f"rating-{row}-{place}"] = str(choose.randint(*map(int, study.units)))
    return record
