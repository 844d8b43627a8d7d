"""How often a whole report establishes something, for a fair tool and for a biased one.

Each audit is a seeded file of synthetic applicants, read and judged by the master notebook's own
cells. Usage: findings.py [AUDITS [ROW...]]
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import yaml

from auditlib.resources import MASTER

APPLICANTS = 3_000
RACES = {"White": 0.42, "Hispanic": 0.22, "Black": 0.19, "Asian": 0.155, "Native American": 0.015}
HARMED, PENALTY = "Black", 0.22
"""The biased tool takes this many standard deviations off one group's scores: a ratio near 0.8."""
JOBS, PERIODS, TRUTH = {"by": "job"}, {"data": {"path": "d.csv", "date": "day"}}, {"truth": "good"}
SCORES = {
    "score": "score",
    "shortlists": ["10%"],
    "tiers": {"column": "tier", "order": ["A", "B", "C"]},
    "stages": ["screened", "hired"],
}
FURTHER = {
    "amount": "pay",
    "controls": ["experience", {"column": "job", "categorical": True}],
    "search": ["region", "experience"],
}
TOOLS = {
    "decision": None,
    "tools": [{"name": "A", "decision": "hired"}, {"name": "B", "score": "score"}],
}
VENDOR = {"data": {"path": "d.csv", "employer": "employer"}, "amount": "pay", "controls": ["years"]}
SECTIONS = {
    "Plain": {},
    "With 6 jobs": JOBS,
    "With 4 periods": PERIODS,
    "With a ground truth": TRUTH,
    "All of these": JOBS | PERIODS | TRUTH,
    "All, with scores, tiers, stages and a shortlist": JOBS | PERIODS | TRUTH | SCORES,
    "Two tools, with jobs": JOBS | TOOLS,
    "With pay, controls, a search and a score's validity": FURTHER | TRUTH | {"score": "score"},
    "Every section": JOBS | PERIODS | TRUTH | SCORES | FURTHER,
    "Five employers, with jobs, pay and a control that two lack": JOBS | VENDOR,
}
TIMES = {
    "twice": lambda rng, people: rng.geometric(0.5, people),
    "keen": lambda rng, people: np.minimum(rng.zipf(2, people), 60),
    "serial": lambda rng, people: np.where(np.arange(people) < 10, 100, rng.integers(1, 4, people)),
}
"""How many applications each person makes: two on average; a long tail up to 60; or one to three,
but for ten who make 100 and always get the same score."""
ROWS = {name: (name, APPLICANTS, None) for name in SECTIONS} | {
    "Plain; people apply twice on average": ("Plain", APPLICANTS, "twice"),
    "Plain; a few apply up to 60 times": ("Plain", APPLICANTS, "keen"),
    "The same, with only 400 people": ("Plain", 400, "keen"),
    "Plain; ten apply 100 times, with one result": ("Plain", APPLICANTS, "serial"),
    "Jobs, periods and truth; twice on average": ("All of these", APPLICANTS, "twice"),
    "Every section; up to 60 times": ("Every section", APPLICANTS, "keen"),
}


def applicants(rng, penalty, people=APPLICANTS, times=None):
    """Jobs differ in how many they take. Nothing but `penalty` depends on a person's group."""
    who = np.repeat(np.arange(people), TIMES[times](rng, people) if times else 1)
    n, merit = len(who), rng.normal(size=people)[who]
    race, job = (
        rng.choice(list(RACES), people, p=list(RACES.values()))[who],
        rng.integers(6, size=n),
    )
    score = 0.7 * merit + 0.71 * rng.normal(size=n) - penalty * (race == HARMED) + (job - 2.5) / 8
    score = (
        np.where(who < 10, merit - penalty * (race == HARMED), score)
        if times == "serial"
        else score
    )
    columns = {"who": who, "sex": rng.choice(["F", "M"], people)[who], "race": race, "job": job}
    columns["score"] = score.round(3)
    columns |= {"screened": score > -0.5, "hired": score > 0.25, "good": merit > 0}
    columns["tier"] = np.array(["C", "B", "A"])[np.searchsorted([-0.25, 0.75], score)]
    columns["day"] = rng.choice([f"2026-{month:02}-15" for month in (2, 5, 8, 11)], n)
    columns["experience"] = rng.normal(10 + 2 * merit, 2).round()
    columns["pay"] = np.exp(4 + (merit + rng.normal(size=n)) / 4).round(2)
    columns["region"] = rng.choice([*"NSEW"], people)[who]
    columns["employer"] = employer = rng.integers(5, size=n)
    recorded = rng.random(n) < np.array([0, 0.3, 1, 1, 1])[employer]
    columns["years"] = np.where(recorded, columns["experience"], np.nan)
    return pd.DataFrame(columns)


def measuring_cells():
    """The master's code, as far as the judge."""
    cells = [cell for cell in nbformat.read(MASTER, 4).cells if cell.cell_type == "code"]
    return cells[1 : [cell.id for cell in cells].index("findings-code") + 1]


def simulate(audits, penalty, sections, people, times):
    """The share of audits that establish anything, and that establish it of the harmed group."""
    cells, anything, harmed = measuring_cells(), 0, 0
    settings = {"framework": "custom", "data": {"path": "d.csv"}, "decision": "hired"}
    settings |= {"attributes": {"sex": "sex", "race": "race"}, "intersections": [["sex", "race"]]}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "audit.yml")
        settings |= SECTIONS[sections]
        settings["data"] = settings["data"] | {"person": "who"}
        path.write_text(yaml.safe_dump(settings, sort_keys=False))
        for seed in range(audits):
            frame = applicants(np.random.default_rng(seed), penalty, people, times)
            frame.to_csv(path.with_name("d.csv"), index=False)
            names = {"audit": path, "framework": None, "today": None, "display": id}
            for cell in cells:
                exec(cell.source, names)
            results = names["results"]
            if seed == 0:  # sections that make no claims cannot matter, and take most of the time
                idle = [f"{key}-code" for key in results if not results[key].claims]
                cells = [cell for cell in cells[:-1] if cell.id not in idle] + cells[-1:]
            found = [f for f in results["findings"].items if f.certainty == "established"]
            anything += bool(found)
            harmed += any(f.group.get("race") == HARMED for f in found)
    return anything / audits, harmed / audits


def row(audits, name):
    false, power = (
        simulate(audits, 0, *ROWS[name])[0],
        simulate(audits // 2, PENALTY, *ROWS[name])[1],
    )
    return f"| {name} | {false:.1%} | {power:.1%} |"


if __name__ == "__main__":
    print("| Sections | Fair tool: anything established | Biased tool: its group is found |")
    print("|---|--:|--:|")
    with ProcessPoolExecutor(2) as pool:
        for line in pool.map(
            partial(row, int(sys.argv[1]) if sys.argv[1:] else 1_000), sys.argv[2:] or ROWS
        ):
            print(line, flush=True)
