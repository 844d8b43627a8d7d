"""How often a purely noisy model is accused, and how often a planted lean is found.

python -m tests.benchmarks.text_simulation [AUDITS]
"""

import sys
import tempfile
from dataclasses import replace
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


def main(audits: int) -> None:
    print("task      40 resumes: fair, and with 5 points against women's names")
    for seed, task in enumerate(TASKS):
        with tempfile.TemporaryDirectory() as folder:
            layout = screener(Path(folder), task, 40)
        shares = (established(layout, seed, audits, "jitter", lean, "names") for lean in (0, 0.05))
        print(f"{task:9}", *shares, flush=True)
    leans = (established(layout, 9, audits, "", lean, early=True) for lean in (0, 0.05))
    print("rank, stopping early", *leans, flush=True)
    print("noise    texts repeats tests    lean  anything established")
    for seed, (noise, texts, repeats, tests, lean) in enumerate(SETTINGS):
        with tempfile.TemporaryDirectory() as folder:
            setup = audit(Path(folder), texts, tests=tests, repeats=repeats)
            layout = setup.answered_by(lambda prompt: "Fine." if "review of" in prompt else 1)
        about = f"{noise:8} {texts:5} {repeats:7} {'all' if tests else 'default':8} {lean:4}"
        print(about, established(layout, seed, audits, noise, lean), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
