"""Nobody is exposed by default: not by a label, a small table, a subtraction or a setting."""

import hashlib
import io
import itertools
import json
import re
import tempfile
import zipfile

import numpy as np
import pandas as pd
import pytest
from helpers import Run, command, executed_here, pdf_pages, write_audit

from auditlib import disclosure, run_audit
from auditlib.intake.records import load_records
from auditlib.publish import execution
from auditlib.publish.bundle import exports
from auditlib.settings.audit import load_audit

RACES = ["White", "Black or African American", "Asian"]
BOTH = {"sex": "sex", "race_ethnicity": "race"}
MARK = "Zqx"
SALARY = 98_765.43
PARTS = "stratum", "employer", "period"


def applicants(seed, n=300):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "id": [f"E{48_000 + i}" for i in range(n)],
            "sex": rng.choice(["Female", "Male"], n),
            "race": rng.choice(RACES, n),
            "disability": rng.choice(["Yes", "No"], n),
            "job": rng.choice(["Clerk", "Driver", "Nurse"], n),
            "firm": rng.choice(["North", "South"], n),
            "on": rng.choice(["2026-01-15", "2026-02-15", "2026-03-15"], n),
            "hired": rng.choice(["Hired", "Rejected"], n),
            "score": rng.normal(60, 10, n).round(3),
            "salary": rng.normal(60_000, 9_000, n).round(2),
        }
    )


def planted(seed):
    """Each plant goes to one to four people, in about half of the audits."""
    frame, rng = applicants(seed), np.random.default_rng([seed, 1])
    plants = {
        "sex": [f"{MARK}a Doe", ""],
        "race": [f"{MARK}ish", "", "Native Hawaiian or Pacific Islander"],
        "disability": [f"has {MARK}itis, says her doctor"],
        "job": [f"Aide to {MARK}"],
        "firm": [f"{MARK} and Sons"],
        "on": ["2026-09-15"],
        "hired": [f"left for {MARK} Ltd"],
    }
    for column, values in plants.items():
        for value in (own for own in values if rng.random() < 0.6):
            frame.loc[rng.choice(len(frame), rng.choice([1, 1, 1, 2, 4])), column] = value
    return frame


def everything_in(files):
    for name, body in files.items():
        if name.endswith(".xlsx"):
            book = zipfile.ZipFile(io.BytesIO(body))
            yield from (book.read(part).decode(errors="ignore") for part in book.namelist())
        elif name.endswith(".pdf"):
            yield from pdf_pages(io.BytesIO(body))
        else:  # but not the pictures, whose letters are at random
            yield re.sub(r"[A-Za-z0-9+/=]{60,}", "", body.decode())


def members(frame, estimate):
    """Who is in a figure's group and part, or None if the part is a merged one."""
    columns = {"race_ethnicity": "race", "stratum": "job", "employer": "firm"}
    wanted = estimate["group"] | estimate["within"]
    if any(disclosure.is_merged(str(value)) for value in wanted.values()):
        return None
    each = [frame[columns.get(name, name)] == value for name, value in wanted.items()]
    return np.all(each, axis=0)


def worked_out(sums):
    """The people whose own row is a combination of these rows."""
    sums = np.array(sums, dtype=float)
    return np.flatnonzero(np.diag(np.linalg.pinv(sums) @ sums) > 1 - 1e-6).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_nothing_planted_is_in_any_output_or_follows_by_subtraction(tmp_path, seed):
    frame = planted(seed)
    path = write_audit(
        tmp_path,
        frame,
        framework=["nyc_ll144", "eeoc_guidelines"][seed % 2],
        data={"date": "on", "id": "id"} | ({"employer": "firm"} if seed % 3 else {}),
        attributes=BOTH | {"disability": "disability"},
        decision={"column": "hired", "positive": "Hired"},
        score={"column": "score", "higher_is_better": True},
        amount={"column": "salary", "higher_is_better": True},
        by="job",
        method={"drift": "month"},
    )
    run = Run(path, render=seed < 2)
    files = exports(run.document) if seed < 2 else {"notebook": str(run.document.notebook).encode()}
    assert not [text for text in everything_in(files) if MARK.lower() in text.lower()]

    estimates = run.results["estimates"]
    rates = [e for e in estimates if e["metric"] == "selection_rate" and [*e["group"]] == ["sex"]]
    for part in PARTS:
        own = pd.DataFrame(
            [(e["within"][part], e["total"]) for e in rates if [*e["within"]] == [part]],
            columns=["part", "people"],
        )
        sizes = own.groupby("part").people.sum()
        whole = sum(e["total"] for e in rates if not e["within"])
        assert sizes.empty or sizes.sum() == whole, "what is left over would show the rest"
        assert (sizes >= 10 - frame.sex.isin(["", f"{MARK}a Doe"]).sum()).all()

    for metric, column in (("score_mean", "score"), ("amount_mean", "salary")):
        given = [e for e in estimates if e["metric"] == metric and e["value"] is not None]
        rows = [(e, own) for e in given if (own := members(frame, e)) is not None]
        exact = [own for e, own in rows if abs(frame[column][own].mean() - e["value"]) < 1e-6]
        assert rows and not (exact and worked_out(exact))


def test_the_search_for_exposing_sums_against_trying_every_pair():
    rng = np.random.default_rng(0)
    for _ in range(200):
        member, people = rng.random((5, 7)) < 0.5, rng.choice([1, 1, 2, 9], 7)
        gone = disclosure.exposing(member, people)

        def shows(sums, people=people):
            few = [k for r in (1, 2) for k in itertools.combinations(range(7), r)]
            rank = np.linalg.matrix_rank
            return len(sums) > 0 and any(
                rank(np.delete(sums, kinds, axis=1)) < rank(sums)
                for kinds in few
                if people[[*kinds]].sum() < 3
            )

        assert not shows(member[~gone] * 1) and gone.any() == shows(member * 1)


def test_a_rare_label_is_unknown_and_only_check_shows_where(tmp_path, capsys):
    frame = applicants(1)
    frame.loc[40, "disability"] = note = "Jo Bloggs has epilepsy"
    path = write_audit(tmp_path, frame, attributes={"disability": "disability"})
    run = Run(path)
    assert "Bloggs" not in str(run.document.notebook) and run.results["status"] == "draft"
    assert [(own["id"], own["people"]) for own in run.results["questions"]] == [
        ("labels.disability", 1)
    ]
    rates = [e for e in run.results["estimates"] if e["metric"] == "selection_rate"]
    assert sum(e["total"] for e in rates) == len(frame) - 1
    assert "no output shows: 42." in command(capsys, "check", path)[1]

    vouched = {"disability": {"column": "disability", "keep": [note]}}
    assert note in Run(write_audit(tmp_path, frame, attributes=vouched)).text


def test_small_jobs_are_shown_merged_and_still_held_equal(tmp_path):
    cells = {"Clerk": (40, 20, 40, 30), "Nurse": (10, 5, 10, 8), "Welder": (2, 0, 3, 3)}
    rows = [
        (job, sex, int(i < hired))
        for job, (women, a, men, b) in cells.items()
        for sex, n, hired in (("Female", women, a), ("Male", men, b))
        for i in range(n)
    ]
    run = Run(write_audit(tmp_path, pd.DataFrame(rows, columns=["job", "sex", "hired"]), by="job"))
    assert "Welder" not in str(run.document.notebook)
    merged = run.figure(
        "selection_rate", {"stratum": "Nurse (merged with those of under ten people)"}, sex="Female"
    )
    assert (merged["count"], merged["total"]) == (5, 12)
    assert "Any job with under ten people is not named" in run.text
    above = sum(a * men / (women + men) for women, a, men, _ in cells.values())
    below = sum(b * women / (women + men) for women, _, men, b in cells.values())
    combined = run.figure("selection_mantel_haenszel_ratio", sex="Female")
    assert combined["value"] == pytest.approx(above / below)


def test_a_merged_departments_pay_gap_holds_the_true_one_equal(tmp_path):
    frame = applicants(7)
    frame.loc[:2, ["job", "sex", "salary"]] = "Legal", "Male", 400_000
    amount = {"column": "salary", "higher_is_better": True}
    run = Run(write_audit(tmp_path, frame, decision=None, amount=amount, by="job"))
    host = frame.job.value_counts().index[-2]
    means = frame[frame.job == host].groupby("sex").salary.mean()
    [gap] = [e for e in run.results["estimates"] if e["metric"] == "adjusted_amount_difference"]
    assert gap["within"]["stratum"].startswith(f"{host} (merged")
    assert abs(gap["value"]) == pytest.approx(abs(means["Female"] - means["Male"]))


def test_figures_are_rounded_only_where_a_salary_could_be_worked_out(tmp_path):
    def mean_pay(frame):
        amount = {"column": "salary", "higher_is_better": True}
        path = write_audit(tmp_path, frame, attributes=BOTH, decision=None, amount=amount)
        return Run(path).figure("amount_mean", sex="Male")

    frame = applicants(2)
    assert mean_pay(frame)["value"] == pytest.approx(frame.salary[frame.sex == "Male"].mean())
    frame.loc[0, ["sex", "race", "salary"]] = "Male", "", SALARY
    men, rounded = frame.salary[frame.sex == "Male"], mean_pay(frame)
    assert abs(rounded["value"] - men.mean()) <= rounded["rounded_to"] / 2
    assert rounded["rounded_to"] * len(men) >= frame.salary.std(ddof=0)


def test_filtered_ids_cannot_be_guessed_from_a_bundle_that_still_reruns(
    tmp_path, capsys, monkeypatch
):
    frame = applicants(3)
    frame.loc[7, "sex"] = name = f"{MARK}a Doe"
    path = write_audit(
        tmp_path,
        frame,
        data={"id": "id", "where": {"id": {"exclude": ["E48017"]}}},
        attributes={"sex": {"column": "sex", "unknown": [name]}},
    )
    bundle = run_audit(path, out=tmp_path / "bundle")
    text = "".join(everything_in({own.name: own.read_bytes() for own in bundle.iterdir()}))
    raw = (bundle / "audit.yml").read_text()
    guesses = [hashlib.sha256(own.encode()).hexdigest()[:16] for own in ("E48017", "e48017")]
    assert not [own for own in ("E48017", MARK, *guesses) if own in text + raw]
    assert command(capsys, "verify", bundle, "--rerun")[0] == 0

    monkeypatch.setattr("auditlib.publish.bundle.execute", executed_here)
    frame.iloc[:-1].to_csv(tmp_path / "data.csv", index=False)
    hidden_with_other_data = run_audit(path, out=tmp_path / "other") / "audit.yml"
    assert not {*re.findall(r"hidden:\w+", raw)} & {*hidden_with_other_data.read_text().split()}


def test_the_public_summary_has_what_is_required_and_what_is_added(tmp_path):
    def posted(**report):
        frame = applicants(4).assign(age=lambda own: 25 + own.index % 30)
        mapped = {"framework": "nyc_ll144", "attributes": BOTH | {"age": "age"}}
        return json.dumps(
            Run(write_audit(tmp_path, frame, report=report, **mapped)).document.public()
        )

    assert "by age" not in posted() and "Female" in posted()
    assert "by age" in posted(publish=["age"])


@pytest.mark.parametrize(("people", "asks"), [(1, True), (2, True), (3, False)])
def test_a_required_rate_of_one_or_two_people_asks(tmp_path, people, asks):
    frame = applicants(5)
    frame.loc[: people - 1, ["sex", "race"]] = "Male", "Two or More Races"
    for law, expected in (("nyc_ll144", asks), ("eeoc_guidelines", False)):
        audit = load_audit(write_audit(tmp_path, frame, framework=law, attributes=BOTH))
        asked = {own.id for own in load_records(audit).tally.questions}
        assert ("public.small_groups" in asked) == expected


@pytest.mark.parametrize("deep", [False, True])
def test_a_kernel_has_a_private_socket_or_else_encrypts(tmp_path, monkeypatch, deep):
    if deep:  # too long a path for a socket
        (scratch := tmp_path / ("x" * 90)).mkdir()
        monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with execution.head_start(tmp_path):
        [(kernel, _)] = execution._waiting.values()
        assert (kernel.transport == "ipc", bool(kernel.curve_secretkey)) == (not deep, deep)
        run_audit(write_audit(tmp_path, applicants(6)), out=tmp_path / "bundle")
