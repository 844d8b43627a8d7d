"""False findings and power of adjusted gaps, of a score's validity and of the subgroup search.

Each is judged as in the smallest report that has it, beside the impact ratios or the raw amounts.
Only its own findings are counted.
"""

from functools import partial

import numpy as np
import pandas as pd
from counted import counted

from auditlib import adjusted_gaps, amount_gaps, judge, score_validity, tally_frame, worst_subgroups
from auditlib.results.claims import Claim, Family
from auditlib.results.figures import Estimate
from auditlib.results.result import Section

RACES = {"White": 0.55, "Hispanic": 0.22, "Black": 0.19, "Asian": 0.04}
RATIOS = Claim(Estimate("selection_impact_ratio", {}), 1, Family.TABLES)
"""It stands for the tables of ratios, and so takes their share of the 5%."""
AUDITS = 200
BY = [["sex"], ["race"]]


def applicants(rng, people, *, keen=False, curved=False, harm=0.0, hidden=0.0):
    """Groups differ in the controls. Only `harm` and `hidden` set them apart otherwise."""
    who = np.repeat(np.arange(people), np.minimum(rng.zipf(2, people), 60) if keen else 1)
    race, female = (
        rng.choice(list(RACES), people, p=list(RACES.values())),
        rng.random(people) < 0.45,
    )
    credit = rng.normal(-0.6 * (race == "Black") - 0.3 * (race == "Hispanic"), 1 - 0.3 * female)
    job = np.where(rng.random(people) < 0.3 + 0.3 * female, "a", rng.choice([*"bcd"], people))
    columns = {
        "sex": np.where(female, "Female", "Male"),
        "race": race,
        "credit": credit.round(2),
        "job": job,
    }
    columns |= {"region": rng.choice([*"NSEW"], people), "channel": rng.choice([*"xyz"], people)}
    frame = pd.DataFrame(columns | {"income": rng.lognormal(4, 0.5, people).round(1)})
    frame = frame.assign(own=rng.normal(size=people)).iloc[who].assign(who=who)
    n, black = len(frame), frame["race"] == "Black"
    merit = 2 * np.minimum(frame["credit"], 0) + 1 if curved else frame["credit"]
    merit = merit - 0.5 * (frame["job"] == "a") - harm * black
    luck = frame["own"] * keen
    rate = 0.5 + 0.15 * (frame["channel"] == "x") + 0.15 * np.sign(luck)
    planted = (frame["sex"] == "Female") & (frame["region"] == "N")
    return frame.assign(
        approved=rng.logistic(merit + luck) > 0,
        pay=(50 + 5 * merit + 5 * luck + rng.lognormal(2, 0.7, n)).round(2),
        score=(score := rng.normal(size=n).round(2)),
        good=rng.logistic(score + luck + harm * black) > 0,
        chosen=rng.random(n) < rate - hidden * planted,
    )


CONTROLS = ["credit", "job", "income"]
MEASURES = {
    "Decisions": (partial(adjusted_gaps, by=BY), {"decision": "approved", "controls": CONTROLS}),
    "Skewed pay": (partial(amount_gaps, by=BY), {"amount": "pay", "controls": CONTROLS}),
    "Validity": (partial(score_validity, by=BY), {"score": "score", "truth": "good"}),
    "Search": (worst_subgroups, {"decision": "chosen", "search": ["region", "channel", "income"]}),
}
SAMPLES = {
    "500 people": (500, {}),
    "3,000": (3_000, {}),
    "3,000, a few of whom apply up to 60 times": (3_000, {"keen": True}),
    "20,000, with a control whose effect is curved": (20_000, {"curved": True}),
}


def cell(name, sample):
    (measure, mapped), (people, how) = MEASURES[name], SAMPLES[sample]
    bias, target = {"harm": 0.4}, {"race": "Black"}
    if name == "Search":
        bias, target = {"hidden": 0.2}, {"sex": "Female", "region": "N"}
    first = applicants(np.random.default_rng(0), people, **how)
    like = tally_frame(first, ["sex", "race"], person="who", **mapped)

    def found(seed, **more):
        """The groups of its established claims. A raw gap is real here, so it is not counted."""
        frame = applicants(np.random.default_rng(seed), people, **how, **more)
        result = measure(counted(like, frame, **mapped))
        judged = judge([result] if "amount" in mapped else [result, Section([], claims=[RATIOS])])
        upheld = (claim.figure for claim in judged.upheld)
        return [e.group for e in upheld if e.metric != "amount_difference"]

    false = np.mean([bool(found(seed)) for seed in range(AUDITS)])
    power = np.mean([target in found(seed, **bias) for seed in range(AUDITS // 4)])
    return f"{false:.1%}, {power:.0%}"


def row(sample):
    names = [*MEASURES][: 2 if "curved" in sample else 4]
    return sample, *(cell(name, sample) if name in names else "" for name in MEASURES)


TABLES = {" | ".join(["People", *MEASURES]): [partial(row, sample) for sample in SAMPLES]}
