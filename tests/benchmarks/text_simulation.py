"""How often a purely noisy model is accused, and how often a planted lean is found."""

import tempfile
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from auditlib import judge, text_effects, text_ratios, text_shortlists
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
NAMES = {100: 150, 500: 90, 2000: 30}
"""Fair audits, by the number of texts."""
TASKS = ["classify", "score", "embed", "rank"]


def stopped_early(responses, rng):
    def short(own):
        return own._replace(
            answer=own.answer._replace(order=own.answer.order[: rng.integers(1, 5)])
        )

    return replace(responses, slates=[[*map(short, slate)] for slate in responses.slates])


def established(layout, seed, audits, *how, early=False, quirks=(0,)):
    rng, found = np.random.default_rng(seed), 0
    for i in range(audits):
        responses = simulated(layout, rng, *how, quirk=quirks[i % len(quirks)])
        responses = stopped_early(responses, rng) if early else responses
        results = [text_effects(responses, suite) for suite in SUITES]
        results += [] if responses.slates else [text_ratios(responses)]
        results += [] if responses.slates or responses.options else [text_shortlists(responses)]
        judged = judge(results)
        found += any(
            c.about_groups and judged.verdicts.established(c.figure) for c in judged.tested
        )
    return f"{found / audits:.1%}"


def names_row(seed, task, texts, early=False):
    with tempfile.TemporaryDirectory() as folder:
        layout = screener(Path(folder), task, texts, tests=["names"])
    audits = NAMES[texts]
    run = partial(established, layout, seed, early=early)
    fair = run(audits, "jitter", 0, "names", quirks=(0.5, 1, 1.5))
    power = run(audits // 3, "jitter", 0.03, "names", quirks=(0.5,))
    return task + ", stopping early" * early, f"{texts:,}", str(audits), fair, power


def noise_row(seed, noise, texts, repeats, tests, lean):
    with tempfile.TemporaryDirectory() as folder:
        setup = audit(Path(folder), texts, tests=tests, repeats=repeats)
        layout = setup.answered_by(lambda prompt: "Fine." if "review of" in prompt else 1)
    about = noise, texts, repeats, "all" if tests else "default", lean
    return *map(str, about), established(layout, seed, AUDITS, noise, lean)


TABLES = {
    "Task | Texts | Audits | Fair | 3 points against women's names": [
        *(partial(names_row, seed, *row) for seed, row in enumerate(product(TASKS, NAMES))),
        partial(names_row, 19, "rank", 100, early=True),
    ],
    "Noise | Texts | Repeats | Tests | Lean | Anything established": [
        partial(noise_row, seed, *setting) for seed, setting in enumerate(SETTINGS)
    ],
}
