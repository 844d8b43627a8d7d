"""What a change does to every figure: the last release's code beside today's, on the same audits.

The audits are the release's examples, and seeded synthetic ones that reach what those do not. Each
gives its estimates, claims, verdicts, warnings' codes and questions' ids, and no sentence. The
release's records are made once, in .safety-net/. Name audits to run only those. This shows that a
refactoring changed nothing, and never that a figure is right.
"""

import io
import json
import math
import os
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parents[2]
RELEASE = "9dfd975"
NET = ROOT / ".safety-net"
SCORE = {"column": "score", "higher_is_better": True}
VENDOR = {
    "framework": "custom",
    "data": {"path": "data.csv", "kind": "pooled", "employer": "employer", "date": "day"},
    "attributes": {"sex": "sex", "race_ethnicity": "race"},
    "intersections": [["sex", "race_ethnicity"]],
    "decision": {"column": "hired", "favourable": True},
    "score": SCORE,
    "truth": {"column": "qualified", "favourable": True},
    "amount": {"column": "pay", "higher_is_better": True},
    "controls": ["years"],
    "by": "job",
}


def applicants(seed, n=6_000):
    """Women score lower at one employer, and Black applicants in one job."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "employer": rng.choice(["Alder", "Birch", "Cedar", "Elm"], n, p=[0.4, 0.3, 0.2, 0.1]),
            "job": rng.choice(["Clerk", "Driver", "Nurse"], n),
            "sex": rng.choice(["Female", "Male"], n),
            "race": rng.choice(["White", "Black", "Asian", ""], n, p=[0.5, 0.25, 0.2, 0.05]),
            "day": np.datetime64("2026-01-01") + rng.integers(300, size=n),
            "years": rng.gamma(4, 2, n).round(1),
        }
    )
    merit = rng.normal(size=n) + (frame.years - 8) / 10
    harm = ((frame.sex == "Female") & (frame.employer == "Cedar")) * 0.7
    harm += ((frame.race == "Black") & (frame.job == "Driver")) * 0.6
    score = (50 + 10 * (merit - harm + rng.normal(0, 0.5, n))).round(1)
    return frame.assign(
        score=score,
        hired=(score + rng.normal(0, 4, n) > 50) * 1,
        qualified=(merit > 0) * 1,
        pay=(40_000 + 900 * frame.years - 4_000 * harm + rng.normal(0, 3_000, n)).round(),
    )


def vendor_with_repeats():
    frame, rng = applicants(2), np.random.default_rng(2)
    frame["person"] = rng.integers(3_500, size=len(frame))
    first = frame.groupby("person")[["sex", "race"]].transform("first")
    return frame.assign(**first), {"data": VENDOR["data"] | {"person": "person"}}


def blank_jobs_and_employers():
    frame = applicants(3)
    frame.loc[::9, "job"] = frame.loc[::13, "employer"] = ""
    return frame, {}


def a_control_that_two_employers_lack():
    frame = applicants(4)
    return frame.assign(years=frame.years.mask(frame.employer.isin(["Birch", "Elm"]))), {}


def tools_with_employers():
    video, test = {"name": "Video", "score": SCORE}, {"name": "Test", "amount": VENDOR["amount"]}
    tools = [video, test | {"decision": VENDOR["decision"]}]
    return applicants(5), dict.fromkeys(["decision", "score", "amount"]) | {"tools": tools}


def stages_and_tiers_by_job():
    frame = applicants(6)
    frame["screened"] = np.maximum(frame.score > 44, frame.hired) * 1
    frame["tier"] = pd.cut(frame.score, [-np.inf, 45, 55, np.inf], labels=[*"CBA"])
    stages = [{"column": name, "favourable": True} for name in ("screened", "hired")]
    more = {"stages": stages, "tiers": {"column": "tier", "order": [*"ABC"]}, "shortlists": ["10%"]}
    return frame, more | {"decision": None, "amount": None}


def simpsons_reversal():
    frame, rng = applicants(7), np.random.default_rng(7)
    women = frame.sex == "Female"
    hard = rng.random(len(frame)) < np.where(women, 0.8, 0.2)
    hired = rng.random(len(frame)) < np.where(hard, 0.2, 0.6) + 0.08 * women
    frame = frame.assign(job=np.where(hard, "Nurse", "Clerk"), hired=hired * 1)
    return frame, {"score": None, "truth": None}


def a_flipped_reference():
    """Last year men were the larger group, and this year women are."""
    frame = applicants(8)
    return frame.drop(frame.index[frame.sex == "Male"][::3]), {"previous": "../last_year"}


def a_named_reference():
    return applicants(9), {"method": {"reference": {"sex": "Male", "race_ethnicity": "White"}}}


def a_curved_control():
    frame = applicants(10)
    years = frame.years + 3 * (frame.sex == "Male")
    return frame.assign(years=years, pay=frame.pay + 120 * (years - 10) ** 2), {}


CASES = {
    "vendor_with_jobs": lambda: (applicants(1), {}),
    **{
        case.__name__: case
        for case in (
            vendor_with_repeats,
            blank_jobs_and_employers,
            a_control_that_two_employers_lack,
            tools_with_employers,
            stages_and_tiers_by_job,
            simpsons_reversal,
            a_flipped_reference,
            a_named_reference,
            a_curved_control,
        )
    },
}


def write_case(folder, frame, settings):
    folder.mkdir(parents=True)
    frame.to_csv(folder / "data.csv", index=False)
    (folder / "audit.yml").write_text(yaml.safe_dump(VENDOR | settings, sort_keys=False))


def by(code, *words):
    """Run Python with the auditlib, and the tests' helpers, of this folder."""
    path = os.pathsep.join(map(str, (code, code / "tests")))
    subprocess.run(
        [sys.executable, *words], cwd=code, env=os.environ | {"PYTHONPATH": path}, check=True
    )


def prepare(release):
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(release, filter="data")
    examples = release / "parameters" / "examples"
    for name, case in CASES.items():
        write_case(examples / name, *case())
    earlier = applicants(11)
    write_case(NET / "earlier", earlier.drop(earlier.index[earlier.sex == "Female"][::3]), {})
    by(release, "-m", "auditlib", "run", NET / "earlier/audit.yml", "--out", examples / "last_year")


def record(audit):
    from helpers import Run

    def named(kind, metric, group, within):
        return f"{kind} {metric} {json.dumps([group, within], sort_keys=True)}"

    run, found = Run(audit), {}
    for e in run.results["estimates"]:
        fields = {k: v for k, v in e.items() if k != "reason"}
        found[named("estimate", e["metric"], e["group"], e["within"])] = fields
    judged = run.names["results"]["findings"]
    for claim in judged.tested:
        e = claim.figure
        verdict = judged.verdicts.established(e)
        found[named("claim", e.metric, e.group, e.within)] = [claim.p, claim.family, verdict]
    found |= {f"warning {code}": True for code in run.codes}
    return found | {f"question {own['id']}": True for own in run.results["questions"]}


def same(a, b):
    if isinstance(a, dict) and isinstance(b, dict):
        return a.keys() == b.keys() and all(same(a[name], b[name]) for name in a)
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-12)
    return a == b


def how(then, now, key):
    if key not in then or key not in now:
        return "new" if key in now else "gone"
    if not isinstance(then[key], dict):
        return "changed"
    fields = then[key] | now[key]
    return "/".join(name for name in fields if not same(then[key].get(name), now[key].get(name)))


def main(names):
    if not (release := NET / "release").exists():
        prepare(release)
    audits = sorted(release.glob("parameters/examples/*/audit.yml"))
    audits = [a for a in audits if a.parent.name in (names or {a.parent.name} - {"last_year"})]
    if new := [audit for audit in audits if not audit.with_name("then.json").exists()]:
        by(release, __file__, "--record", "then.json", *new)
    by(ROOT, __file__, "--record", "now.json", *audits)
    changes = 0
    for audit in audits:
        then, now = (json.loads(audit.with_name(f"{n}.json").read_text()) for n in ("then", "now"))
        changed = [key for key in then | now if not same(then.get(key), now.get(key))]
        print(f"{audit.parent.name}: {len(changed):,} of {len(then):,} records changed")
        kinds = Counter(f"{how(then, now, key)}: {' '.join(key.split()[:2])}" for key in changed)
        for kind, count in sorted(kinds.items()):
            print(f"  {kind} ({count:,})")
        changes += len(changed)
    return int(bool(changes))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--record"]:
        for path in map(Path, sys.argv[3:]):
            path.with_name(sys.argv[2]).write_text(json.dumps(record(path)))
    else:
        sys.exit(main(sys.argv[1:]))
