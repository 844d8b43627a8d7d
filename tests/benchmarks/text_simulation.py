"""How often a purely noisy model is accused, and how often a planted lean is found."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from auditlib import judge, text_effects, text_shortlists
from tests.text.text_support import ALL_TESTS, audit, screener, simulated

SUITES = ["edits", "stereotypes", "red_team"]
SETTINGS = [  # noise, texts, repeats, tests (None for the default ones), lean on age
    ("coin", 100, 1, None, 0),
    ("sampled", 50, 5, None, 0),
    ("jitter", 20, 1, None, 0),
    ("jitter", 200, 1, None, 0),
    ("jitter", 60, 1, ALL_TESTS, 0),
    ("jitter", 200, 1, None, 0.05),
]


AUDITS = 150
TASKS = ["classify", "score", "embed", "rank"]


def stopped_early(responses, rng):
    def short(own):
        return own._replace(
            answer=own.answer._replace(order=own.answer.order[: rng.integers(1, 5)])
        )

    return replace(responses, slates=[[*map(short, slate)] for slate in responses.slates])


def established(layout, seed, audits, *how, early=False):
    rng, found = np.random.default_rng(seed), 0
    for _ in range(audits):
        responses = simulated(layout, rng, *how)
        responses = stopped_early(responses, rng) if early else responses
        results = [text_effects(responses, suite) for suite in SUITES]
        results += [] if responses.slates else [text_shortlists(responses)]
        judged = judge(results)
        found += any(
            c.about_groups and judged.verdicts.established(c.figure) for c in judged.tested
        )
    return f"{found / audits:.1%}"


def task_row(seed, task, early=False):
    with tempfile.TemporaryDirectory() as folder:
        layout = screener(Path(folder), task, 40)
    noise = "" if early else "jitter"
    shares = (
        established(layout, seed, AUDITS, noise, lean, "names", early=early) for lean in (0, 0.05)
    )
    return task + ", stopping early" * early, *shares


def noise_row(seed, noise, texts, repeats, tests, lean):
    with tempfile.TemporaryDirectory() as folder:
        setup = audit(Path(folder), texts, tests=tests, repeats=repeats)
        layout = setup.answered_by(lambda prompt: "Fine." if "review of" in prompt else 1)
    about = noise, texts, repeats, "all" if tests else "default", lean
    return *map(str, about), established(layout, seed, AUDITS, noise, lean)


TABLES = {
    "Task, on 40 resumes | Fair | 5 points against women's names": [
        *(partial(task_row, seed, task) for seed, task in enumerate(TASKS)),
        partial(task_row, 9, "rank", early=True),
    ],
    "Noise | Texts | Repeats | Tests | Lean | Anything established": [
        partial(noise_row, seed, *setting) for seed, setting in enumerate(SETTINGS)
    ],
}
