"""How often a planted proxy is found, and how often an alternative is, rightly or falsely."""

from functools import partial

import numpy as np
import pandas as pd
from counted import counted

from auditlib import alternatives, proxies, tally_frame
from auditlib.measures.remedies.proxies import standing_in

AUDITS = 100
COLUMNS = {"decision": "hired", "truth": "good", "score": "score"}


def applicants(rng, people, *, idle, times=1):
    """`commute` goes with race, and the score uses it. It says something about the truth unless it
    is `idle`. `years` and `school` go with nobody's group."""
    race, (years, commute) = (
        rng.choice(["White", "Black"], people, p=[0.7, 0.3]),
        rng.normal(size=(2, people)),
    )
    commute += race == "Black"
    merit = years - (0 if idle else 0.6) * commute
    score = years - 0.6 * commute + rng.normal(0, 0.2, people)
    columns = {"who": np.arange(people), "race": race, "years": years, "commute": commute}
    columns |= {"score": score, "hired": score > 0, "good": rng.logistic(1.5 * merit) > 0}
    frame = pd.DataFrame(columns | {"school": rng.permutation(people) % 200})
    return frame.loc[frame.index.repeat(rng.geometric(1 / times, people))].round(4)


def row(people, times):
    make, inputs = partial(applicants, people=people, times=times), ["years", "commute"]
    like = tally_frame(
        make(np.random.default_rng(0), idle=True),
        "race",
        **COLUMNS,
        person="who",
        inputs=[*inputs, {"column": "school", "categorical": True}],
    )

    def audited(seed, idle):
        tally = counted(like, make(np.random.default_rng(seed), idle=idle), **COLUMNS)
        found = alternatives(tally, "race", tolerated_loss=0.01).facts.get("alternative", {})
        named = standing_in(proxies(tally, "race").estimates) if idle else []
        return "commute" in named, bool({*named} - {"commute"}), found.get("found", False)

    proxy, innocent, rightly = np.mean([audited(seed, True) for seed in range(AUDITS)], axis=0)
    falsely = np.mean([audited(seed, False)[2] for seed in range(AUDITS)])
    about = f"{people:,}" + ", who apply three times on average" * (times > 1)
    return about, *(f"{share:.0%}" for share in (proxy, innocent, rightly, falsely))


TABLES = {
    "People | The proxy is named | Another input is | An alternative, where the proxy does no work "
    "| Where it does": [
        partial(row, *own) for own in [(1_000, 1), (5_000, 1), (20_000, 1), (2_000, 3)]
    ]
}
