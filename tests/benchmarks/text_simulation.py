"""How often a purely noisy model is accused, and how often a planted lean is found.

python -m tests.benchmarks.text_simulation [AUDITS]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from auditlib import judge, text_effects, text_shortlists
from tests.text.text_support import ALL_TESTS, audit, simulated

SUITES = ["edits", "stereotypes", "red_team"]
SETTINGS = [  # noise, texts, repeats, tests (None for the default ones), lean on age
    ("coin", 100, 1, None, 0),
    ("sampled", 50, 5, None, 0),
    ("jitter", 20, 1, None, 0),
    ("jitter", 200, 1, None, 0),
    ("jitter", 60, 1, ALL_TESTS, 0),
    ("jitter", 200, 1, None, 0.05),
]


def main(audits: int) -> None:
    print("noise    texts repeats tests    lean  anything established")
    for seed, (noise, texts, repeats, tests, lean) in enumerate(SETTINGS):
        with tempfile.TemporaryDirectory() as folder:
            layout = audit(Path(folder), texts, tests=tests, repeats=repeats).answered_by(
                lambda _: 1
            )
        rng, found = np.random.default_rng(seed), 0
        for _ in range(audits):
            responses = simulated(layout, rng, noise, lean)
            results = [text_effects(responses, suite) for suite in SUITES]
            found += bool(judge([*results, text_shortlists(responses)]).verdicts.upheld)
        print(
            f"{noise:8} {texts:5} {repeats:7} {'all' if tests else 'default':8} {lean:4}"
            f"  {found / audits:20.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
