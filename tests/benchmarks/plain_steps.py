"""The row steps alone, as an analyst would do them with pandas: join, latest, totals per person."""

import sys
from pathlib import Path

import pandas as pd

folder, labels = Path(sys.argv[1]), ["sex", "race_ethnicity", "advanced"]
kinds = dict.fromkeys(labels, "category")
rows = pd.read_csv(folder / "data.csv", dtype=kinds, parse_dates=["updated"])
rows = rows.sort_values("updated").drop_duplicates(["candidate_id", "requisition"], keep="last")
rows = rows.merge(pd.read_csv(folder / "self_id.csv", dtype=kinds), how="left", on="candidate_id")
rows["selected"] = rows["advanced"] == "yes"
people = rows.groupby("candidate_id", sort=False)["selected"].agg(["size", "sum"])
print(len(rows), len(people))
