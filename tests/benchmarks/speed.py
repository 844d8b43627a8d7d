"""Speed and memory, as ratios measured side by side. Name parts to run only those."""

import compileall
import io
import json
import os
import runpy
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
import yaml

from auditlib.resources import DEFAULT_AUDIT

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
LAST_RELEASE = "9dfd975"
PEERS = ROOT / ".venv-peers"
REPEATS = 3
applicants = runpy.run_path(str(DEFAULT_AUDIT.with_name("generate.py")))["applicants"]


def prepare(folder, rows, jobs=0):
    """The default example's audit, on this many rows with continuous scores."""
    folder.mkdir()
    frame = applicants(rows, places=7)
    frame["applied_on"] = frame["applied_on"].astype("date32[pyarrow]")
    frame["job"] = np.random.default_rng(0).integers(1, (jobs or 3) + 1, rows)
    plain = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), folder / "data.csv", plain)
    audit = yaml.safe_load(DEFAULT_AUDIT.read_text())
    audit["data"]["path"] = "data.csv"
    del audit["report"]  # its files are beside the example
    core = audit | {"data": "data.csv", "score": None}
    for name, content in {"audit": audit, "by_job": audit | {"by": "job"}, "core": core}.items():
        (folder / f"{name}.yml").write_text(yaml.safe_dump(content))
    return folder


def measure(*command, cwd=None):
    """Seconds, the peak MB of the process and all its children together, and what it printed."""
    with tempfile.TemporaryFile("w+") as out:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)),
            stdout=out,
            stderr=subprocess.DEVNULL,
            cwd=cwd,
            env=os.environ | ({"PYTHONPATH": str(cwd)} if cwd else {}),
        )
        for turn in takewhile(lambda _: process.poll() is None, count()):
            with suppress(psutil.Error):
                if turn % 10 == 0:  # at every turn, this would take a fifth of a core from the run
                    tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
            time.sleep(0.05)
        assert process.returncode == 0, command
        out.seek(0)
        return time.perf_counter() - start, peak / 1e6, out.read()


def audit(path, code=None):
    """As `measure`, but giving the results. `code` is the folder of another release."""
    with tempfile.TemporaryDirectory() as out:
        seconds, peak, _ = measure(
            sys.executable, "-m", "auditlib", "run", path, "--out", out, cwd=code
        )
        return seconds, peak, json.loads(Path(out, "results.json").read_text())


def in_turns(repeats=REPEATS, **runs):
    """Run each in turn, several times. Gives the median seconds, the highest peak and an output."""
    rounds = [{name: run() for name, run in runs.items()} for _ in range(repeats)]
    found = []
    for name in runs:
        seconds, peaks, outputs = zip(*(each[name] for each in rounds), strict=True)
        print(f"  {name}: {median(seconds):.1f} s, {max(peaks):,.0f} MB", flush=True)
        found.append((median(seconds), max(peaks), outputs[0]))
    return found


def last_release(scratch):
    """Its code, from the repository's history. Both it and today's are compiled beforehand."""
    folder = scratch / "release"
    archive = subprocess.check_output(["git", "archive", LAST_RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    for root in (folder, ROOT):
        compileall.compile_dir(root / "auditlib", quiet=1)
    return folder


def example(scratch):
    """The default example, by today's code and by the last release's"""
    beside_last_release(scratch, scratch / "release" / DEFAULT_AUDIT.relative_to(ROOT), 9)


def large(scratch):
    """A whole audit of 9 million rows, beside the bare figures from pandas and SciPy"""
    big, tenth = prepare(scratch / "big", 9_000_000), prepare(scratch / "tenth", 900_000)
    print(f"  the file: {(big / 'data.csv').stat().st_size / 1e6:.0f} MB")
    release = last_release(scratch)
    ours, then, plain, small = in_turns(
        auditlib=lambda: audit(big / "audit.yml"),
        last_release=lambda: audit(big / "audit.yml", release),
        plain=lambda: measure(sys.executable, HERE / "plain.py", big / "data.csv"),
        tenth=lambda: audit(tenth / "audit.yml"),
    )
    print(f"  now / last release: time {ours[0] / then[0]:.2f}, memory {ours[1] / then[1]:.2f}")
    print(f"  auditlib / plain: time {ours[0] / plain[0]:.2f}, memory {ours[1] / plain[1]:.2f}")
    print(f"  ten times the rows: time {ours[0] / small[0]:.1f}, memory {ours[1] / small[1]:.1f}")
    theirs = dict(line.rsplit(" ", 1) for line in plain[2].splitlines())
    exact = [e for e in ours[2]["estimates"] if e["metric"] in ("ks_statistic", "median_score")]
    gaps = [
        abs(e["value"] - float(theirs[" / ".join(e["group"].values()) or "median"])) for e in exact
    ]
    print(f"  largest difference in {len(gaps)} medians and K-S statistics: {max(gaps):.0e}")


def prepare_export(folder, rows=9_000_000, people=4_000_000):
    """Applications and self-identification. A tenth of the rows repeat an application."""
    rng, made = np.random.default_rng(0), rows * 9 // 10
    selves = applicants(people)[["candidate_id", "sex", "race_ethnicity"]]
    who = np.append(np.arange(people), rng.integers(people, size=made - people))
    which = rng.permutation(np.append(np.arange(made), rng.integers(made, size=rows - made)))
    requisition = rng.integers(100_000, size=made)
    score = 1 / (1 + np.exp(-rng.normal(size=people)[who[which]] - rng.normal(size=rows)))
    columns = {
        "candidate_id": pa.array(selves["candidate_id"]).take(who[which]),
        "requisition": requisition[which],
        "updated": np.datetime64("2025-10-01T00:00:00") + rng.integers(365 * 86_400, size=rows),
        "model_score": score.round(4),
        "advanced": pa.array(["no", "yes"]).take((score >= 0.55).astype(int)),
    }
    tables = {
        "data": pa.table(columns),
        "self_id": pa.table(selves.sample(frac=0.95, random_state=0, ignore_index=True)),
    }
    for name, table in tables.items():
        pyarrow.csv.write_csv(
            table, folder / f"{name}.csv", pyarrow.csv.WriteOptions(quoting_style="none")
        )
    audit = yaml.safe_load(DEFAULT_AUDIT.read_text()) | {"truth": None}
    del audit["report"]
    audit["data"] |= {"path": "data.csv", "id": None, "person": "candidate_id", "date": "updated"}
    audit["data"]["join"] = [{"path": "self_id.csv", "key": "candidate_id"}]
    audit["data"]["one_per"] = ["candidate_id", "requisition"]
    (folder / "audit.yml").write_text(yaml.safe_dump(audit))


def joined(scratch):
    """9 million rows joined to 4 million people, reduced and clustered, beside those steps alone"""
    prepare_export(scratch)
    ours, plain = in_turns(
        auditlib=lambda: audit(scratch / "audit.yml"),
        pandas=lambda: measure(sys.executable, HERE / "plain_steps.py", scratch),
    )
    print(f"  auditlib / pandas: time {ours[0] / plain[0]:.2f}, memory {ours[1] / plain[1]:.2f}")
    rows = ours[2]["rows"]
    print(f"  applications and people: {rows['analysed']} {rows['persons']}; pandas: {plain[2]}")


def peers(scratch):
    """From CSV to rates, ratios and error rates at a million rows, each tool warmed first"""
    python = PEERS / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS], check=True)
    install = [python, "-m", "pip", "install", "--quiet", "-r", HERE / "peers.txt"]
    subprocess.run(install, check=True)
    folders = prepare(scratch / "small", 5_000), prepare(scratch / "million", 1_000_000)
    seconds = {}
    for tool, repeats in {"auditlib": 5, "aequitas": 5, "fairlearn": 1}.items():
        own = sys.executable if tool == "auditlib" else python
        command = own, HERE / "core.py", tool, *folders
        seconds[tool] = median(float(measure(*command)[2].split()[-1]) for _ in range(repeats))
        print(
            f"  {tool}: {seconds[tool]:.2f} s, {seconds[tool] / seconds['auditlib']:.1f} times ours"
        )


def jobs(scratch):
    """300 jobs with 14 intersections each, on 300,000 rows"""
    folder = prepare(scratch / "jobs", 300_000, jobs=300)
    split = beside_last_release(scratch, folder / "by_job.yml")
    [pooled] = in_turns(pooled=lambda: audit(folder / "audit.yml"))
    print(f"  added: {split[0] - pooled[0]:.1f} s, for {len(split[2]['estimates']):,} figures")


def prepare_vendor(folder, rows=100_000):
    """Women score lower at every employer, and Black applicants are offered less in every job."""
    rng = np.random.default_rng(0)
    employer, job = rng.integers(25, size=rows), rng.integers(200, size=rows)
    sex = rng.choice(["Female", "Male"], rows)
    races = {"White": 0.5, "Black": 0.2, "Hispanic": 0.18, "Asian": 0.12}
    race, years = rng.choice([*races], rows, p=[*races.values()]), rng.gamma(4, 2, rows).round(1)
    score = rng.normal(50 + years / 2 + job % 7 - 2 * (sex == "Female"), 10).round(2)
    pay = rng.normal(50_000 + 100 * job + 900 * years - 1_500 * (race == "Black"), 3_000).round()
    frame = pd.DataFrame({"employer": employer, "job": job})
    frame = frame.apply(lambda column: f"{column.name.title()} " + column.astype(str))
    frame = frame.assign(sex=sex, race=race, years=years, score=score, pay=pay)
    frame.assign(hired=1 * (score > 55)).to_csv(folder / "data.csv", index=False)
    settings = {
        "framework": "custom",
        "data": {"path": "data.csv", "kind": "pooled", "employer": "employer"},
        "attributes": {"sex": "sex", "race_ethnicity": "race"},
        "intersections": [["sex", "race_ethnicity"]],
        "decision": {"column": "hired", "favourable": True},
        "score": {"column": "score", "higher_is_better": True},
        "amount": {"column": "pay", "higher_is_better": True},
        "controls": ["years"],
        "by": "job",
    }
    (folder / "audit.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
    return folder / "audit.yml"


def vendor(scratch):
    """A vendor's audit: 100,000 rows, 25 employers, 200 jobs, a score, pay and a control"""
    beside_last_release(scratch, prepare_vendor(scratch))


def beside_last_release(scratch, path, repeats=REPEATS):
    release = last_release(scratch)
    now, then = in_turns(
        repeats, auditlib=lambda: audit(path), last_release=lambda: audit(path, release)
    )
    print(f"  now / last release: time {now[0] / then[0]:.2f}, memory {now[1] / then[1]:.2f}")
    return now


def prepare_loans(folder, rows=1_000_000):
    """The mortgage example with 15 controls: ten numbers, and five columns of 3 to 8 categories."""
    example = DEFAULT_AUDIT.parents[1] / "mortgage"
    frame = runpy.run_path(str(example / "generate.py"))["applications"](rows)
    rng, audit = np.random.default_rng(1), yaml.safe_load((example / "audit.yml").read_text())
    more = {f"number_{i}": rng.normal(50, 10, rows).round(2) for i in range(8)}
    more["product"] = rng.choice([*"ABCDEFGH"], rows)
    merit = (frame["credit_score"].fillna(720).astype(float) - 720) / 50
    frame = frame.assign(
        **more, score=rng.normal(merit).round(5), repaid=rng.logistic(merit + 1) > 0
    )
    frame.to_csv(folder / "applications.csv", index=False)
    audit |= {
        "score": "score",
        "truth": "repaid",
        "search": [*audit["search"], "purpose", "number_0"],
    }
    audit["controls"] += [*more, "channel", "region"]
    (folder / "with.yml").write_text(yaml.safe_dump(audit))
    without = audit | dict.fromkeys(["amount", "controls", "search", "truth"])
    (folder / "without.yml").write_text(
        yaml.safe_dump(without | {"intersections": [[*audit["attributes"]]]})
    )


def controls(scratch):
    """Adjusted gaps, amounts, a score's validity and the search: a million rows and 15 controls"""
    prepare_loans(scratch)
    full = beside_last_release(scratch, scratch / "with.yml")
    [bare] = in_turns(without=lambda: audit(scratch / "without.yml"))
    print(f"  added: {full[0] - bare[0]:.1f} s")
    print(f"  with / without: time {full[0] / bare[0]:.2f}, memory {full[1] / bare[1]:.2f}")


def prepare_inputs(folder, rows=1_000_000):
    """The credit example with 30 inputs: 26 more numbers and categories, and 20,000 ZIP codes."""
    example = DEFAULT_AUDIT.parents[1] / "credit_score"
    frame = runpy.run_path(str(example / "generate.py"))["applicants"](rows)
    rng, audit = np.random.default_rng(1), yaml.safe_load((example / "audit.yml").read_text())
    more = {f"number_{i}": rng.normal(50, 10, rows).round(2) for i in range(21)}
    more |= {f"kind_{i}": rng.choice([*"ABCDEFGH"], rows) for i in range(5)}
    frame["zip"] = (frame["zip"].astype(int) - 6800) * 67 + rng.integers(67, size=rows)
    frame.assign(**more).to_csv(folder / "applicants.csv", index=False)
    audit["inputs"] += [*more]
    (folder / "audit.yml").write_text(yaml.safe_dump(audit))


def remedies(scratch):
    """Proxies and alternatives: a million rows and 30 inputs"""
    prepare_inputs(scratch)
    [(whole, _, _)] = in_turns(whole_audit=lambda: audit(scratch / "audit.yml"))
    import auditlib

    opened, start = auditlib.open_audit(scratch / "audit.yml"), time.perf_counter()
    for own in (
        auditlib.proxies(opened.tally, [[name] for name in opened.attributes]),
        auditlib.alternatives(opened.tally, opened.groupings, tolerated_loss=0.01),
    ):
        own._repr_html_()
    two = time.perf_counter() - start
    print(f"  the two sections: {two:.1f} s, or {two / (whole - two):.2f} of the rest")


def at_limits(rng, rows):
    """Columns with as many values as an audit may have, and an audit file for each limit."""
    sizes = {"two": 2, "five": 5, "g10": 10, "g200": 200, "c60": 60, "c300": 300, "e500": 500}
    frame = pd.DataFrame({name: rng.integers(size, size=rows) for name, size in sizes.items()})
    frame = frame.assign(j5000=rng.integers(5_000, size=rows)).map("Kind {}".format)
    numbers = {f"x{i}": rng.normal(size=rows).round(4) for i in range(30)}
    frame = frame.assign(**numbers, hired=rng.random(rows) < 0.5, good=rng.random(rows) < 0.5)
    frame["pay"] = rng.normal(60, 5, rows).round(2)

    def groups(*names):
        return {"attributes": {n: {"column": n, "keep": sorted({*frame[n]})} for n in names}}

    scored, usual = {"score": "x0", "truth": "good"}, groups("two", "g10")
    return frame, {
        "200 groups": groups("g200") | scored,
        "1,000 intersections": groups("g200", "five")
        | scored
        | {"intersections": [["g200", "five"]]},
        "5,000 jobs": usual | {"by": "j5000"},
        "500 employers": usual | {"data": {"path": "data.csv", "employer": "e500"}},
        "20 tools": usual
        | {"decision": None, "tools": [{"name": x, "score": x} for x in [*numbers][:20]]},
        "30 controls": usual | {"amount": "pay", "controls": [*numbers]},
        "300 categories": usual | {"amount": "pay", "controls": ["c300"]},
        "amounts in 200 jobs": usual | {"amount": "pay", "controls": ["x1", "x2"], "by": "g200"},
        "8 columns searched": usual | scored | {"search": ["c60", *[*numbers][1:8]]},
    }


def limits(scratch):
    """Seconds of CPU for a whole audit of 100,000 rows at each of the limits, one at a time"""
    frame, audits = at_limits(np.random.default_rng(0), 100_000)
    frame.to_csv(scratch / "data.csv", index=False)
    for name, own in audits.items():
        settings = {"framework": "custom", "data": "data.csv", "decision": "hired"} | own
        (scratch / "audit.yml").write_text(yaml.safe_dump(settings))
        before = sum(os.times()[2:4])
        _, peak, _ = audit(scratch / "audit.yml")
        print(f"  {name}: {sum(os.times()[2:4]) - before:.0f} s, {peak:,.0f} MB", flush=True)


def widgets(scratch):
    """The workbook's controls on a million rows"""
    subprocess.run([sys.executable, HERE / "widget_speed.py"], check=True)


def texts(scratch):
    """A text audit of 2,000 texts, model time aside"""
    subprocess.run([sys.executable, "-m", "tests.benchmarks.text_speed"], check=True, cwd=ROOT)


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (
            example,
            large,
            joined,
            peers,
            jobs,
            vendor,
            controls,
            remedies,
            limits,
            widgets,
            texts,
        )
    }
    for name in sys.argv[1:] or parts:
        print(parts[name].__doc__, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
