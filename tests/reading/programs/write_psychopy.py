"""Writes psychopy/ with PsychoPy's own handlers, from simulated key presses."""

import random
from pathlib import Path

from psychopy import data

FOLDER = Path(__file__).parent / "psychopy"
TRAINED = {"4": "f", "7": "f", "12": "j", "2": "j"}


def run(participant, quit_after=None):
    presses = random.Random(participant)
    stem = str(FOLDER / f"{participant}_faces")
    info = {"participant": participant, "session": "001", "expName": "faces", "frameRate": 59.95}
    experiment = data.ExperimentHandler("faces", extraInfo=info, dataFileName=stem, autoLog=False)
    experiment.addData("welcome.started", 0.01)
    experiment.nextEntry()
    done = 0
    for name, items in (("train", TRAINED), ("test", [*TRAINED, "1", "3"])):
        conditions = [
            {"image": f"images/{item}.png", "corrAns": TRAINED.get(item)} for item in items
        ]
        loop = data.TrialHandler(conditions, 2, name=f"{name}_loop", seed=int(participant))
        experiment.addLoop(loop)
        for _ in loop:
            if done == quit_after:
                break
            done += 1
            for part in ("fixation", "picture", f"{name}_resp", "feedback"):
                experiment.addData(f"{part}.started", done * 2 + presses.random())
                experiment.addData(f"{part}.stopped", done * 2 + 1 + presses.random())
            loop.addData(f"{name}_resp.keys", presses.choice(["f", "f", "j", "j", None]))
            loop.addData(f"{name}_resp.rt", presses.random())
            experiment.nextEntry()
        if done == quit_after:
            break
        loop.saveAsText(
            f"{stem}{name}_loop.csv",
            delim=",",
            stimOut=["image", "corrAns"],
            dataOut=["n", "all_mean", "all_std", "all_raw"],
        )
    experiment.saveAsWideText(f"{stem}.csv", delim="auto")
    experiment.abort()


for number in ("001", "002", "003"):
    run(number)
run("004", quit_after=5)
run("005", quit_after=0)
