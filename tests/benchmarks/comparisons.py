"""How often `compare` calls a change clear, when two versions of a tool assess the same people."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from findings import TIMES

import auditlib
from auditlib.compare.join import change_interval
from auditlib.compare.pairing import pair
from auditlib.intake.records import load_records
from auditlib.settings.audit import load_audit

PAIRS = 200
PEOPLE, PENALTY = 2_000, 0.1
"""The worse version takes this many standard deviations off women's scores."""
ROWS = {"One": None, "Two on average": "twice", "Up to 60": "keen"}
SETTINGS = {
    "framework": "custom",
    "data": {"path": "d.csv", "person": "who"},
    "attributes": {"sex": "sex"},
    "decision": "hired",
}


def versions(rng, times, penalty):
    """Both score women 0.3 lower. Their scores for one application have a correlation of 0.9."""
    who = np.repeat(np.arange(PEOPLE), TIMES[times](rng, PEOPLE) if times else 1)
    woman, n = (rng.random(PEOPLE) < 0.5)[who], len(who)
    shared = 0.7 * rng.normal(size=PEOPLE)[who] + 0.64 * rng.normal(size=n) - 0.3 * woman
    for loss in (0, penalty):
        hired = shared + 0.32 * rng.normal(size=n) - loss * woman > 0
        yield pd.DataFrame({"who": who, "sex": np.where(woman, "F", "M"), "hired": hired})


def clear(path, frames):
    """Whether the change in women's ratio is clear: as between bundles, and paired."""
    opened, ratios = [], []
    for frame in frames:
        frame.to_csv(path.with_name("d.csv"), index=False)
        tally = load_records(audit := load_audit(path), everyone=True).tally
        opened.append((audit, tally))
        table = auditlib.impact_ratios(auditlib.selected(tally), "sex")
        ratios += [ratio for ratio in table.ratios if ratio.label == "Female"]
    paired = pair(*opened).correlations.get(ratios[0].key, 0)
    intervals = (change_interval(*ratios, r) for r in (0, paired))
    return [not low <= 0 <= high for low, high in intervals]


def row(name):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "audit.yml")).write_text(yaml.safe_dump(SETTINGS))

        def shares(loss):
            frames = (versions(np.random.default_rng(s), ROWS[name], loss) for s in range(PAIRS))
            return np.mean([clear(path, pair) for pair in frames], axis=0)

        return name, *(f"{share:.1%}" for loss in (0, PENALTY) for share in shares(loss))


TABLES = {
    "Applications each | No change: bundles | paired | A real change: bundles | paired": [
        partial(row, name) for name in ROWS
    ]
}
