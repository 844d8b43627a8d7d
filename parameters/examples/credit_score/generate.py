"""Writes applicants.csv: a synthetic validation sample, in which everyone's repayment is known.

The score gives weight to the ZIP code, which goes with race and says nothing about repayment.
"""

from pathlib import Path

import numpy as np
import pandas as pd

RACES = {"White": 0.56, "Black": 0.2, "Hispanic": 0.16, "Asian": 0.08}
ZIPS = 300


def applicants(n, seed=0):
    rng = np.random.default_rng(seed)
    race = rng.choice([*RACES], n, p=[*RACES.values()])
    lean = pd.Series(race).map({"White": 0, "Black": -1.6, "Hispanic": -0.7, "Asian": 0})
    place = np.searchsorted(np.linspace(-3, 2.2, ZIPS - 1), rng.normal(lean))
    income, debt, years = rng.normal(size=(3, n))
    merit = 0.8 * income - 0.8 * debt + 0.5 * years
    score = (660 + 40 * merit + 0.36 * (place - ZIPS / 2) + rng.normal(0, 5, n)).round()
    return pd.DataFrame(
        {
            "race": race,
            "sex": rng.choice(["Female", "Male"], n),
            "zip": [f"{own:05}" for own in 7001 + rng.permutation(ZIPS)[place]],
            "income": (70 + 16 * income).clip(15).round(),
            "debt_ratio": (35 + 8 * debt).round(),
            "years_of_credit": (14 + 3 * years).round(),
            "score": score,
            "older_score": (660 + 40 * merit + rng.normal(0, 40, n)).round(),
            "repaid": np.where(rng.logistic(1.4 + merit) > 0, "yes", "no"),
        }
    )


if __name__ == "__main__":
    applicants(8_000).to_csv(Path(__file__).with_name("applicants.csv"), index=False)
