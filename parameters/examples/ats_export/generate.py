"""Write applications.csv and self_id.csv: a synthetic export that describes no real person.

People apply about twice each. Some applications have an earlier row with no result yet, and some
people never filled in the self-identification form. The made-up video interview marks Black
candidates down by 0.35 standard deviations. The coding test is fair, except that in Data
Engineering it marks women down by 1.2.
"""

from pathlib import Path

import numpy as np
import pandas as pd

SEXES = {"Male": 0.5, "Female": 0.47, "I do not wish to answer": 0.03}
RACES = {
    "White": 0.39,
    "Hispanic or Latino": 0.19,
    "Black or African American": 0.19,
    "Asian": 0.14,
    "White; Asian": 0.015,
    "Asian; White": 0.015,
    "Black or African American; White": 0.02,
    "American Indian or Alaska Native": 0.006,
    "Native Hawaiian or Other Pacific Islander": 0.004,
    "I do not wish to answer": 0.03,
}
FIELDS = "Data", "Platform", "Product", "Security", "Network", "Mobile", "Cloud", "Payments"
KINDS = "Engineering", "Support", "Analysis", "Operations", "Testing"
FAMILIES = np.array([f"{field} {kind}" for field in FIELDS for kind in KINDS])


def export(people: int, seed: int = 2026) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    ids = np.array([f"C{100_001 + i}" for i in range(people)])
    sex, race = (rng.choice(list(mix), people, p=list(mix.values())) for mix in (SEXES, RACES))
    ability = rng.normal(size=people)

    who = np.repeat(np.arange(people), rng.geometric(0.5, people))
    n, size = len(who), 1 / np.arange(3, len(FAMILIES) + 3)
    family = rng.choice(len(FAMILIES), n, p=size / size.sum())
    video, coding = 0.75 * ability[who] + 0.66 * rng.normal(size=(2, n))
    video -= 0.35 * (race[who] == "Black or African American")
    coding -= 1.2 * ((sex[who] == "Female") & (family == 0))
    result = np.where(rng.random(n) < 0.06, "Withdrew", np.where(coding > 0, "Passed", "Failed"))
    final = pd.DataFrame(
        {
            "Candidate ID": ids[who],
            "Requisition": [f"R{1000 + 10 * f + rng.integers(10)}" for f in family],
            "Job Family": FAMILIES[family],
            "Updated": np.datetime64("2025-10-08") + rng.integers(0, 358, n),
            "Video Score": (50 + 14 * video).clip(0, 100).round(1),
            "Coding Test": result,
        }
    ).drop_duplicates(["Candidate ID", "Requisition"])
    earlier = final.sample(frac=0.15, random_state=rng)
    earlier["Updated"] -= pd.Timedelta(days=7)
    earlier[["Video Score", "Coding Test"]] = [np.nan, "Invited"]
    answers = pd.DataFrame({"Candidate ID": ids, "Gender": sex, "Race/Ethnicity": race})
    rows = pd.concat([final, earlier]).sample(frac=1, random_state=rng)
    return rows, answers.sample(frac=0.94, random_state=rng)


if __name__ == "__main__":
    for name, frame in zip(("applications", "self_id"), export(3_500), strict=True):
        frame.to_csv(Path(__file__).with_name(f"{name}.csv"), index=False)
