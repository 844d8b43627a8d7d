"""Seconds from a CSV file to every group's rates, ratios and error rates. A tool may load much of
itself late, so it first has an untimed run on a small file.

Usage: core.py TOOL SMALL_FOLDER FOLDER. Each peer runs in the peers' own environment.
"""

import sys
import time
from pathlib import Path

import pandas as pd

GROUPINGS = (["sex"], ["race_ethnicity"], ["sex", "race_ethnicity"])


def frame_of(folder):
    """Only the columns that a peer needs, in the types that it takes."""
    columns = ["sex", "race_ethnicity", "advanced", "qualified"]
    frame = pd.read_csv(folder / "data.csv", usecols=columns)
    frame["score"] = (frame.pop("advanced") == "yes").astype(int)
    return frame.fillna("Unknown").rename(columns={"qualified": "label_value"})


def auditlib():
    from auditlib import error_rates, impact_ratios, open_audit, selected

    def run(folder):
        tally = open_audit(folder / "core.yml").tally
        return impact_ratios(selected(tally), GROUPINGS), error_rates(tally, GROUPINGS)

    return run


def aequitas():
    from aequitas.bias import Bias
    from aequitas.group import Group

    def run(folder):
        frame = frame_of(folder)
        frame["both"] = frame["sex"] + " / " + frame["race_ethnicity"]
        counts, _ = Group().get_crosstabs(frame)
        return Bias().get_disparity_major_group(counts, original_df=frame)

    return run


def fairlearn():
    from fairlearn import metrics
    from sklearn.metrics import accuracy_score, precision_score

    names = ["selection_rate", "true_positive_rate", "false_positive_rate", "false_negative_rate"]
    wanted = {name: getattr(metrics, name) for name in names}
    wanted |= {"precision": precision_score, "accuracy": accuracy_score}

    def run(folder):
        frame = frame_of(folder)
        given = {"metrics": wanted, "y_true": frame["label_value"], "y_pred": frame["score"]}
        return [
            metrics.MetricFrame(**given, sensitive_features=frame[by]).ratio() for by in GROUPINGS
        ]

    return run


if __name__ == "__main__":
    run = globals()[sys.argv[1]]()
    run(Path(sys.argv[2]))
    start = time.perf_counter()
    run(Path(sys.argv[3]))
    print(time.perf_counter() - start)
