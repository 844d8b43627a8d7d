"""How often the gate stops an unchanged tool on next year's applicants, and a worse one."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from findings import EVERY, JOBS, PENALTY, VENDOR, Master, applicants, mix_of_jobs, repeating

from auditlib import judge, text_effects, text_ratios
from auditlib.compare.answer import Gate
from auditlib.compare.gate import Comparison
from auditlib.results.figures import METRICS
from auditlib.results.saved import SavedFigures
from tests.text.text_support import screener, simulated

FRAMEWORK = {"id": "custom", "name": "Custom", "mode": "quantitative"}
SETTINGS = {"threshold": 0.8, "min_share": 0.02, "cutoff": None, "by": None, "seed": 0}
SETTINGS |= {"unknowns": "per_table", "small_reference": False}
WORLDS = {
    "Plain": ({}, applicants, 60),
    "30,000 applicants": ({}, partial(applicants, people=30_000), 30),
    "With 6 jobs, whose mix differs by sex": (JOBS, mix_of_jobs, 30),
    "A few apply up to 60 times": ({}, repeating("keen"), 40),
    "Every section": (EVERY, applicants, 14),
    "Five employers, with jobs, pay and a control": (JOBS | VENDOR, applicants, 18),
}
"""Settings, the applicants, and how many audits there are of each tool."""
LATER = 4
"""Each audit is gated against this many others, so the pairs are not independent."""


def saved(judged, records=0):
    return SavedFigures(
        framework=FRAMEWORK,
        settings=SETTINGS,
        rows={"analysed": records},
        metrics=[METRICS[name] for name in {e.metric for e in judged.figures}],
        conclusions=[*map(judged.saved, judged.conclusions)],
        findings=judged.items,
        estimates=judged.figures,
    )


def shares(audit, count, step):
    """Fair twice; the same gap twice; that gap appears; and twice that gap appears."""
    tools = [[audit(k * step, count * k + i) for i in range(count)] for k in range(3)]

    def stopped(before, after):
        pairs = ((before[i], after[i - j]) for i in range(count) for j in range(1, LATER + 1))
        return np.mean([Gate(Comparison(*pair)).answer != "passed" for pair in pairs])

    found = (stopped(tools[a], tools[b]) for a, b in ((0, 0), (1, 1), (0, 1), (0, 2)))
    return str(count * LATER), *(f"{share:.0%}" for share in found)


def row(name):
    settings, frame, count = WORLDS[name]
    master = Master(settings, frame(np.random.default_rng(0), 0))

    def audit(penalty, seed):
        people = frame(np.random.default_rng(seed), penalty)
        return saved(master(people), len(people))

    return name, *shares(audit, count, PENALTY)


def text_row():
    with tempfile.TemporaryDirectory() as folder:
        layout = screener(Path(folder), "classify", 40)

    def audit(lean, seed):
        responses = simulated(layout, np.random.default_rng(seed), "jitter", lean, "names")
        return saved(judge([text_effects(responses), text_ratios(responses)]))

    return "A noisy language model, on 40 resumes", *shares(audit, 40, 0.05)


TABLES = {
    "World | Pairs | Unchanged, fair | Unchanged, with a gap | A gap appears | Twice that gap": [
        *(partial(row, name) for name in WORLDS),
        text_row,
    ]
}
