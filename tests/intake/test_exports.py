"""Exports as they come: a row for each assessment, birth dates, and pay on several scales."""

import datetime as dt
import json
import zipfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest
import yaml
from dateutil.relativedelta import relativedelta
from helpers import Run, asked, command, figure, higher, pdf_pages, rates, read, write_audit
from pytest import approx

import auditlib
from auditlib import InputError
from auditlib.intake import counting

pytestmark = pytest.mark.usefixtures("no_kernel")
RACES = ["White", "Black or African American", "Hispanic or Latino", "Asian"]
FACTS = {
    "client": "Example employer (fictional)",
    "system": {"name": "Assessments", "distribution_date": "2025-01-01"},
    "auditor": {"name": "Example firm (fictional)", "relationship": "independent"}
    | dict.fromkeys(["worked_on_tool", "employed", "financial_interest"], "no"),
}


def long_export(n=600):
    """People, and their assessments. Only some take the game, and women score lower on video."""
    rng = np.random.default_rng(0)
    people = pd.DataFrame(
        {
            "Candidate ID": [f"C{i:05}" for i in range(n)],
            "Gender": rng.choice(["Female", "Male"], n),
            "Race": rng.choice(RACES, n),
            "Date of birth": np.datetime64("1965-01-01") + rng.integers(13_000, size=n),
        }
    )
    rows = []
    for name, share in {"Video": 1, "Coding": 0.8, "Game": 0.4}.items():
        own = people[rng.random(n) < share]
        harm = 12 * (own.Gender == "Female") * (name == "Video")
        score = (rng.normal(55, 15, len(own)) - harm).round(1)
        day = np.datetime64("2026-01-01") + rng.integers(300, size=len(own))
        rows.append(own[["Candidate ID"]].assign(Assessment=name, Score=score, Date=day))
    return people, pd.concat(rows).sample(frac=1, random_state=0)


def tools(*names):
    return [{"name": n, "where": {"Assessment": n}, "score": higher("Score")} for n in names]


def test_each_tool_has_the_figures_of_its_own_rows_and_the_file_is_read_once(tmp_path):
    people, rows = long_export()
    frame = rows.merge(people)
    mapped = {"attributes": {"sex": "Gender"}, "decision": None, "data": {"id": "Candidate ID"}}
    with patch.object(counting, "open_sheets", wraps=counting.open_sheets) as opened:
        run = Run(write_audit(tmp_path, frame, tools=tools("Video", "Game"), **mapped))
    assert opened.call_count == 1
    for name in ("Video", "Game"):
        own = frame[frame.Assessment == name]
        women = (own.Score > own.Score.median())[own.Gender == "Female"]
        found = run.figure("scoring_rate", {"tool": name}, sex="Female")
        assert (found["count"], found["total"]) == (women.sum(), len(women))
    assert run.results["rows"]["persons"] == 600
    assert run.results["ledger"][1]["rows"] == -(frame.Assessment == "Coding").sum()
    assert {table["no_outcome"] for table in run.results["tables"]} == {0}
    assert not run.results["questions"]
    assert not {"high_missing_outcomes", "duplicate_ids"} & {*run.codes}


def test_a_label_is_asked_about_once_for_all_tools_and_a_misspelt_tool_is_refused(tmp_path):
    people, rows = long_export(100)
    frame = rows.merge(people.assign(Gender=people.Gender.mask(people.index < 20, "Rather not")))
    mapped = {"attributes": {"sex": "Gender"}, "decision": None, "data": {"id": "Candidate ID"}}
    records = read(tmp_path, frame, tools=tools("Video", "Coding", "Game"), **mapped)
    assert asked(records) == {"labels.sex": (frame.Gender == "Rather not").sum()}
    with pytest.raises(InputError, match=r'tools.1.where.Assessment` lists "Gaem"'):
        read(tmp_path, frame, tools=tools("Video", "Gaem"), **mapped)


def bands(tmp_path, births, data=None, **rule):
    frame = pd.DataFrame({"dob": births, "day": "2026-03-01", "hired": 1})
    age = {"age": {"born": "dob", "bands": [40], **rule}}
    records = read(tmp_path, frame, attributes=age, data=data or {"date": "day"})
    return {label: n for label, (_, n) in rates(records, "age").items()}


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%y", "%d-%b-%y", "%Y-%m-%d 00:00"])
def test_an_age_is_whole_years_on_the_day(tmp_path, form):
    births = [dt.date(1986, 2, 28), dt.date(1986, 3, 1), dt.date(1986, 3, 2), dt.date(1958, 7, 25)]
    older = sum(relativedelta(dt.date(2026, 3, 1), day).years >= 40 for day in births)
    texts = [*(day.strftime(form) for day in births), "", "Declined"]
    assert bands(tmp_path, texts) == {"Under 40": 4 - older, "40 and over": older}
    assert bands(tmp_path, texts, at="2026-02-28") == {"Under 40": 2, "40 and over": 2}
    assert bands(tmp_path, texts, {"source": "x"}, at="day") == bands(tmp_path, texts)


def test_a_year_of_birth_places_only_those_whom_it_can(tmp_path):
    years = [1985, 1986, 1987]
    assert bands(tmp_path, years) == {"Under 40": 1, "40 and over": 1}
    assert bands(tmp_path, years, at="2026-12-31") == {"Under 40": 1, "40 and over": 2}


def test_a_refusal_quotes_no_birth_date_and_an_age_needs_its_day(tmp_path):
    with pytest.raises(InputError, match=r'such as "99/99/9999".*date_order'):
        bands(tmp_path, ["03/04/1988"])
    with pytest.raises(InputError, match="Add `at`"):
        bands(tmp_path, ["1988-03-04"], {"source": "x"})


def payroll(n=300):
    """Each person's pay for a full-time year, and the file that shows it on three scales."""
    rng = np.random.default_rng(0)
    women = rng.random(n) < 0.5
    full = (rng.normal(52_000, 4_000, n) - 3_000 * women).round(-1)
    hourly, fte = (
        rng.random(n) < 0.6 - 0.4 * women,
        np.where(rng.random(n) < 0.1 + 0.3 * women, 0.5, 1),
    )
    columns = {"Gender": np.where(women, "F", "M"), "Basis": np.where(hourly, "Hourly", "Annual")}
    return full, pd.DataFrame(
        columns | {"FTE": fte, "Pay": np.where(hourly, full / 2080, full * fte)}
    )


TIMES = {"column": "Basis", "values": {"hourly": 2080, "Annual": 1}}
PER = {"column": "FTE", "where": {"Basis": "Annual"}}


def test_pay_asks_until_it_is_on_one_scale(tmp_path):
    full, frame = payroll()

    def with_amount(frame, **rule):
        amount = {"column": "Pay", **rule}
        return read(tmp_path, frame, attributes={"sex": "Gender"}, decision=None, amount=amount)

    assert {"scales.pay", "column.basis"} <= {*asked(with_amount(frame))}
    assert [*asked(with_amount(frame, times=TIMES))] == ["column.fte"]
    assert [*asked(with_amount(frame, times=TIMES, per="FTE"))] == ["column.fte"]
    right = with_amount(frame, times=TIMES, per=PER)
    assert (right.tally.rows.amount.values, asked(right)) == (approx(full), {})
    frame.loc[:5, "Basis"], frame.loc[6, ["Basis", "FTE"]] = "Weekly", ("Annual", 0)
    lacking = with_amount(frame, times=TIMES, per=PER)
    assert asked(lacking) == {"factors.basis": 6, "factors.fte": 1}
    assert np.isnan(lacking.tally.rows.amount.values[:7]).all()


def drafted(capsys, *words):
    assert command(capsys, "init", *words)[0] == 0
    return yaml.safe_load(Path("audit.yml").read_text("utf-8"))


def finished(capsys, draft):
    Path("audit.yml").write_text(yaml.safe_dump(draft | FACTS))
    assert command(capsys, "run", "audit.yml", "--out", "bundle")[0] == 0
    results = json.loads(Path("bundle/results.json").read_bytes())
    assert (results["status"], results["questions"]) == ("final", [])
    return results


def test_a_long_export_goes_from_init_to_a_final_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    people, rows = long_export()
    people.rename(columns={"Candidate ID": "Person No"}).to_csv("people.csv", index=False)
    rows.to_csv("rows.csv", index=False)
    draft = drafted(capsys, "people.csv", "rows.csv")
    assert draft["data"]["join"] == [
        {"path": "people.csv", "key": "Candidate ID", "its_key": "Person No"}
    ]
    assert [tool["score"]["higher_is_better"] for tool in draft["tools"]] == [None] * 3
    for tool in draft["tools"]:
        tool["score"]["higher_is_better"] = True
    draft["data"] |= {"source": "Synthetic", "kind": "historical"}
    results = finished(capsys, draft)
    video = rows.merge(people).query("Assessment == 'Video'")
    ages = [
        relativedelta(*pair).years for pair in zip(video.Date, video["Date of birth"], strict=True)
    ]
    older = figure(results, "scoring_rate", {"tool": "Video"}, age="40 and over")
    assert older["total"] == sum(age >= 40 for age in ages)
    with zipfile.ZipFile("bundle/results.xlsx") as book:
        texts = [book.read(name).decode() for name in book.namelist()]
    texts += [
        p.read_text("utf-8") for p in Path("bundle").iterdir() if p.suffix not in (".pdf", ".xlsx")
    ]
    everything = " ".join([*texts, *pdf_pages("bundle/report.pdf")])
    assert not [day for day in people["Date of birth"].astype(str) if day in everything]


def test_a_payroll_goes_from_init_to_a_final_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    full, frame = payroll()
    frame.assign(Status=frame.FTE.map({1: "Full Time", 0.5: "Part Time"})).to_csv(
        "p.csv", index=False
    )
    draft = drafted(capsys, "p.csv")
    assert (draft["amount"]["column"], "decision" in draft) == ("Pay", False)
    draft["amount"] |= {"times": TIMES, "per": PER}
    results = finished(capsys, draft | {"method": {"reference": {"sex": "Male"}}})
    gap = full[frame.Gender == "F"].mean() - full[frame.Gender == "M"].mean()
    assert figure(results, "amount_difference", sex="Female")["value"] == approx(gap)
    assert "1 for Annual and 2,080 for hourly" in " ".join(pdf_pages("bundle/report.pdf"))


@pytest.mark.parametrize(
    ("text", "key", "block"),
    [
        (
            "Gender,Ethnic Description,Exempt,Salary\n" + "F,White,Y,50\nF,Hispanic,N,48\n" * 5,
            "attributes",
            {"sex": "Gender", "race_ethnicity": "Ethnic Description"},
        ),
        (
            "sex,Prediction\n" + "".join(f"F,0.{i}\n" for i in range(11, 40)),
            "score",
            {"column": "Prediction", "cutoff": None, "higher_is_better": None},
        ),
        (
            "sex,decile_score\nF,1\nM,7\n",
            "score",
            {"column": "decile_score", "cutoff": None, "higher_is_better": None},
        ),
    ],
)
def test_init_drafts_rightly_or_leaves_a_blank(tmp_path, monkeypatch, capsys, text, key, block):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text(text)
    assert drafted(capsys, "d.csv")[key] == block


def test_init_reads_files_with_the_same_columns_by_a_pattern(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("q1", "q2", "q3"):
        Path(f"{name}.csv").write_text("sex,hired\nF,1\nM,0\n")
    assert "folder of their own" in command(capsys, "init", "q1.csv", "q2.csv")[1]
    assert drafted(capsys, "q1.csv", "q2.csv", "q3.csv")["data"]["path"] == "q*.csv"


def test_a_parquet_folder_is_read_as_pyarrow_reads_it(tmp_path):
    table = pa.table({"sex": [*"FMFM"], "hired": [1, 0, 1, 0], "job": ["a", "a", "b c", "b c"]})
    pq.write_to_dataset(table, tmp_path / "table", partition_cols=["job"])
    (tmp_path / "table" / "_temporary").mkdir()
    pq.write_table(table, tmp_path / "table" / "_temporary" / "part.parquet")
    theirs = pyarrow.dataset.dataset(tmp_path / "table", partitioning="hive").to_table()
    records = read(tmp_path, None, name="table", by="job")
    assert (records.tally.count.sum(), asked(records)) == (len(theirs), {})
    assert {*records.tally.facts.stratum} == {*theirs["job"].to_pylist()}


@pytest.mark.parametrize(("rows", "questions"), [(1_048_576, {"rows.cut": 0}), (1_048_575, {})])
def test_a_file_as_long_as_excel_allows_asks(tmp_path, rows, questions):
    assert asked(read(tmp_path, "sex,hired\n" + "F,1\n" * (rows - 1))) == questions


@pytest.mark.parametrize(
    ("content", "mapped", "cause"),
    [
        ("y,hired\n1984,1\n", {"framework": "adea", "attributes": {"age": "y"}}, "write `born`"),
        ("sex score hired\nF 12 1\n", {}, "separated by spaces"),
        (b"<stata_dta>\0\1", {"name": "d.dta"}, "Stata. Export it as CSV"),
        ("note\n" * 100 + "sex,hired\nF,1\n", {}, "on line 101"),
        ("sex,hired\n" + "F,1\n" * 50 + "M\0,0\n", {}, "NUL"),
        (
            "sex,hired,t\n" + "".join(f"F,1,Job {i % 301}\n" for i in range(1_204)),
            {"controls": "t"},
            "under `by`",
        ),
    ],
)
def test_a_refusal_names_the_true_cause(tmp_path, content, mapped, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content, **mapped)


def test_a_frame_takes_the_same_keys():
    full, frame = payroll()
    with pytest.warns(UserWarning, match="low_row_count"):
        amount = {"column": "Pay", "times": TIMES, "per": PER}
        tally = auditlib.tally_frame(frame, {"sex": "Gender"}, amount=amount)
    assert (tally.rows.amount.values, tally.questions) == (approx(full), [])
