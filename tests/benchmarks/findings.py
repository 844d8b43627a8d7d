"""How often a whole report establishes something, for a fair tool and for a biased one.

Each audit is a seeded frame of synthetic applicants, judged by the master notebook's own cells.
"""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pandas as pd
import yaml
from counted import counted

from auditlib.resources import MASTER

APPLICANTS = 3_000
RACES = {"White": 0.42, "Hispanic": 0.22, "Black": 0.19, "Asian": 0.155, "Other": 0.015}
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
TIMES = {
    "twice": lambda rng, people: rng.geometric(0.5, people),
    "keen": lambda rng, people: np.minimum(rng.zipf(2, people), 60),
    "serial": lambda rng, people: np.where(np.arange(people) < 10, 100, rng.integers(1, 4, people)),
}
"""How many applications each person makes: two on average; a long tail up to 60; or one to three,
but for ten who make 100 and always get the same score."""
COLUMNS = {"decision": "hired", "truth": "good", "stratum": "job", "score": "score"}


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
    columns = {
        "who": who,
        "sex": rng.choice(["Female", "Male"], people)[who],
        "race": race,
        "job": job,
    }
    columns["score"] = score.round(3)
    columns |= {"screened": score > -0.5, "hired": score > 0.25, "good": merit > 0}
    columns["tier"] = np.array(["C", "B", "A"])[np.searchsorted([-0.25, 0.75], score)]
    columns["day"] = rng.choice([f"2026-{month:02}-15" for month in (2, 5, 8, 11)], n)
    columns["month"] = columns["day"].astype("U7")
    columns["experience"] = rng.normal(10 + 2 * merit, 2).round()
    columns["pay"] = np.exp(4 + (merit + rng.normal(size=n)) / 4).round(2)
    columns["region"] = rng.choice([*"NSEW"], people)[who]
    columns["employer"] = employer = rng.integers(5, size=n)
    recorded = rng.random(n) < np.array([0, 0.3, 1, 1, 1])[employer]
    columns["years"] = np.where(recorded, columns["experience"], np.nan)
    return pd.DataFrame(columns)


def with_jobs(rng, penalty, job, female, hired):
    """`hired` is given everyone's score, and takes no notice of their group."""
    frame = applicants(rng, 0, len(job)).assign(job=job, sex=np.where(female, "Female", "Male"))
    score = pd.Series(rng.normal(size=len(job)) - penalty * (frame["race"] == HARMED))
    return frame.assign(hired=hired(score))


def slates(rng, penalty):
    """Each slate has one woman and one man, and one of them is hired."""
    job, female = np.divmod(np.arange(400), 2)
    return with_jobs(rng, 2 * penalty, job, female, lambda s: s.groupby(job).rank() == 2)


def requisitions(rng, penalty):
    """Each of 40 has its own share of women, and hires its own quota of the best."""
    job, women, quota = rng.integers(40, size=APPLICANTS), rng.beta(8, 8, 40), rng.beta(2, 4, 40)
    female = rng.random(APPLICANTS) < women[job]
    return with_jobs(
        rng, penalty, job, female, lambda s: s.groupby(job).rank(pct=True) > 1 - quota[job]
    )


def mix_of_jobs(rng, penalty):
    """Women more often apply for the jobs that take fewest."""
    job = rng.integers(6, size=APPLICANTS)
    female = rng.random(APPLICANTS) < 0.7 - 0.08 * job
    return with_jobs(rng, penalty, job, female, lambda score: score > 1 - 0.3 * job)


class World(NamedTuple):
    settings: dict
    audits: int = 400
    """Of a fair tool. The biased one has a quarter as many."""
    frame: Callable = applicants


def repeating(times, people=APPLICANTS):
    return partial(applicants, people=people, times=times)


EVERY = JOBS | PERIODS | TRUTH | SCORES | FURTHER
WORLDS = {
    "Plain": World({}, 1_000),
    "With a named reference": World({"method": {"reference": {"race": "White"}}}, 1_000),
    "With 6 jobs": World(JOBS, 300),
    "With 4 periods": World(PERIODS),
    "With a ground truth": World(TRUTH),
    "Jobs, periods and truth": World(JOBS | PERIODS | TRUTH, 200),
    "Those, with scores, tiers, stages and a shortlist": World(JOBS | PERIODS | TRUTH | SCORES, 80),
    "Two tools, with jobs": World(JOBS | TOOLS, 200),
    "Pay, controls, a search and a score's validity": World(
        FURTHER | TRUTH | {"score": "score"}, 200
    ),
    "Every section": World(EVERY, 80),
    "Five employers, with jobs, pay and a control that two lack": World(JOBS | VENDOR, 120),
    "200 slates of one woman and one man": World(JOBS, 400, slates),
    "40 requisitions, each with its own mix and quota": World(JOBS, 150, requisitions),
    "A gap that comes only from the mix of jobs": World(JOBS, 300, mix_of_jobs),
    "People apply twice on average": World({}, 600, repeating("twice")),
    "A few apply up to 60 times": World({}, 600, repeating("keen")),
    "The same, with only 400 people": World({}, 600, repeating("keen", 400)),
    "Ten apply 100 times, with one result": World({}, 600, repeating("serial")),
    "Jobs, periods and truth; twice on average": World(
        JOBS | PERIODS | TRUTH, 150, repeating("twice")
    ),
    "Every section; up to 60 times": World(EVERY, 60, repeating("keen")),
}


class Master:
    """The master's code, as far as the judge. The first frame is read from a file, and sections
    that then make no claim are not run again."""

    def __init__(self, settings, frame):
        usual = {"framework": "custom", "data": {"path": "d.csv"}, "decision": "hired"}
        usual |= {"attributes": {"sex": "sex", "race": {"column": "race", "keep": "Other"}}}
        settings = usual | {"intersections": [["sex", "race"]]} | settings
        settings["data"] = settings["data"] | {"person": "who"}
        cells = {c.id: c.source for c in nbformat.read(MASTER, 4).cells if c.cell_type == "code"}
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(Path(folder, "d.csv"), index=False)
            (path := Path(folder, "audit.yml")).write_text(
                yaml.safe_dump(settings, sort_keys=False)
            )
            self.names = {"audit": path, "framework": None, "today": None, "display": id}
            for source in [*cells.values()][1 : [*cells].index("findings-code") + 1]:
                exec(source, self.names)
        read, self.like = self.names["results"], self.names["tally"]
        keys = [key for key in read if read[key].claims] + ["findings"]
        self.cells = [compile(cells[f"{key}-code"], key, "exec") for key in keys]
        p_values = [
            sorted(claim.p for claim in own.tested) for own in (read["findings"], self(frame))
        ]
        assert np.allclose(*p_values, rtol=1e-4), "counted() does not agree with the reader"

    def __call__(self, frame):
        """The judge's answer."""
        self.names |= {"tally": counted(self.like, frame, **COLUMNS), "results": {}}
        for cell in self.cells:
            exec(cell, self.names)
        return self.names["results"]["findings"]


def row(name):
    """How often anything is established of a fair tool, and the harmed group of a biased one."""
    settings, audits, frame = WORLDS[name]
    master = Master(settings, frame(np.random.default_rng(0), 0))

    def upheld(penalty, seed):
        judged = master(frame(np.random.default_rng(seed), penalty))
        return [c.figure.group for c in judged.upheld]

    false = np.mean([bool(upheld(0, seed)) for seed in range(audits)])
    biased = (upheld(PENALTY, seed) for seed in range(audits // 4))
    power = np.mean([any(group.get("race") == HARMED for group in found) for found in biased])
    return name, f"{audits:,}", f"{false:.1%}", f"{power:.0%}"


def facts(rng, where, people):
    """One planted fact: HARMED lose twice the usual penalty in every job, or far more in one."""
    frame = applicants(rng, 2 * PENALTY * (where == "everywhere"), people)
    lost = (frame["race"] == HARMED) & (frame["job"] == 3) & (where != "everywhere")
    score = frame["score"] - 5 * PENALTY * lost
    return frame.assign(score=score, hired=score > 0.25, screened=score > -0.5)


def conclusions_row(where, people, audits):
    """Among the audits that establish anything."""
    master = Master(
        JOBS | PERIODS | TRUTH | {"score": "score"}, facts(np.random.default_rng(0), where, people)
    )
    found = [master(facts(np.random.default_rng(seed), where, people)) for seed in range(audits)]
    found = [judged for judged in found if judged.upheld]
    right = {("race", HARMED)}, "" if where == "everywhere" else "3"
    foci = [[(c.focus.group, c.focus.part) for c in judged.conclusions] for judged in found]
    shares = (
        np.mean([told == [right] for told in foci]),
        np.mean(
            [
                any(right[0] <= group and (group, part) != right for group, part in told)
                for told in foci
            ]
        ),
    )
    findings = np.median([len(judged.upheld) for judged in found])
    return where, f"{people:,}", str(len(found)), f"{findings:.0f}", *(f"{s:.0%}" for s in shares)


TABLES = {
    "The gap is | People | Audits | Findings | Just the right conclusion | A false split": [
        partial(conclusions_row, where, people, 60)
        for where in ("everywhere", "in one job")
        for people in (3_000, 30_000)
    ],
    "World | Audits | Fair tool: anything established | Biased tool: its group is found": [
        partial(row, name) for name in WORLDS
    ],
}
