"""The reader's four rules, on synthetic files that used to give a wrong result with no question."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import asked, higher, rates, read
from hypothesis import given, settings
from hypothesis import strategies as st

from auditlib import InputError
from auditlib.intake import excerpt

AGE = {"framework": "adea", "attributes": {"age": "age"}}


def people(n=240, seed=0):
    rng = np.random.default_rng(seed)
    score = rng.normal(60, 12, n).round(2)
    return pd.DataFrame(
        {
            "sex": rng.choice(["Female", "Male"], n),
            "hired": (score + rng.normal(0, 5, n) > 60) * 1,
            "score": score,
            "salary": rng.normal(55_000, 5_000, n).round(),
            "age": rng.integers(20, 65, n),
        }
    )


def ids(folder, frame, **mapped):
    return {*asked(read(folder, frame, **mapped))}


# Which way is good


@pytest.mark.parametrize(
    ("column", "yes", "no", "asks"),
    [
        ("deny", "yes", "no", True),
        ("Fatal", "1", "0", True),
        ("abgelehnt", "1", "0", True),
        ("not_hired", "1", "0", True),
        ("Status", "No hire", "Other", True),
        ("Layoff", "Selected", "Not selected", True),
        ("selected_for_audit", "Y", "N", True),
        ("hired", "0", "1", True),
        ("Hired (Y/N)", "Y", "N", False),
        ("passedScreen", "true", "false", False),
        ("Q7", "Hired", "Rejected", False),
        ("Decision", "Approved", "Denied", False),
        ("model_pred", "1", "0", False),
    ],
)
def test_a_yes_is_good_only_in_plainly_good_words(tmp_path, column, yes, no, asks):
    frame = pd.DataFrame({"sex": [*"FFMM"], column: [yes, no, yes, yes]})
    found = ids(tmp_path, frame, decision={"column": column, "positive": yes})
    assert ("direction.decision" in found) == asks


def test_a_denial_asks_and_once_stated_gives_the_ratio_of_approvals(tmp_path):
    text = "sex,deny\n" + "F,yes\n" * 28 + "F,no\n" * 72 + "M,yes\n" * 9 + "M,no\n" * 91
    assert ids(tmp_path, text, decision="deny") == {"direction.decision"}
    stated = read(tmp_path, text, decision={"column": "deny", "favourable": False})
    assert (rates(stated), asked(stated)) == ({"Female": (72, 100), "Male": (91, 100)}, {})


def test_agreement_with_a_known_outcome_settles_a_direction_and_nothing_else_does(tmp_path):
    frame = people().assign(x=lambda f: f.hired, later=lambda f: f.hired * (f.age % 2))
    assert ids(tmp_path, frame, score="score") == set()
    assert ids(tmp_path, frame, decision="x", score=higher("score")) == set()
    assert ids(tmp_path, frame.assign(score=-frame.score), score="score") == {"direction.score"}
    assert ids(tmp_path, frame, score="age") == {"direction.score"}
    both = {"direction.decision", "direction.score"}
    assert ids(tmp_path, frame, decision="x", score="score") == both
    assert ids(tmp_path, frame, amount="score") == {"direction.amount"}
    # Only those who passed can have a later yes, whether that is good or bad.
    assert ids(tmp_path, frame, decision=None, stages=["hired", "later"]) == {"direction.stages_1"}
    earlier = frame.assign(hired=frame.later)
    assert ids(tmp_path, earlier, decision=None, stages=["x", "hired"]) == set()


def test_a_good_truth_does_not_follow_a_bad_decision_in_silence(tmp_path):
    frame = people().assign(flag=lambda f: f.age % 2, repaid=lambda f: f.hired)
    decision = {"column": "flag", "favourable": False}
    assert ids(tmp_path, frame, decision=decision, truth="repaid") == {"direction.truth"}


def test_f_beside_n_is_not_a_second_no(tmp_path):
    decision = {"column": "Fatal", "favourable": False}
    assert ids(tmp_path, "sex,Fatal\nF,F\nM,N\nF,N\n", decision=decision) == {"outcomes.decision"}
    assert ids(tmp_path, "sex,Fatal\nF,F\nM,T\nF,T\n", decision=decision) == set()


# Columns of numbers


@pytest.mark.parametrize(
    ("column", "code", "mapped", "question"),
    [
        ("age", 0, AGE, "codes.age"),
        ("age", 99, AGE, "codes.age"),
        ("age", 0, {"controls": "age"}, "codes.age"),
        ("age", -4, {"controls": "age"}, "codes.age"),
        ("score", -1, {"score": higher("score")}, "codes.score"),
        ("score", 0, {"score": higher("score")}, "codes.score"),
        ("score", 250, {"score": higher("score")}, "codes.score"),
        ("salary", 1, {"amount": "salary"}, "codes.salary"),
    ],
)
def test_a_code_among_numbers_asks_whatever_their_role(tmp_path, column, code, mapped, question):
    frame = people()
    frame.loc[:29, column] = code
    assert asked(read(tmp_path, frame, **mapped)) == {question: 30}


def test_a_listed_code_is_no_score(tmp_path):
    frame = pd.DataFrame({"sex": "F", "s": ["-1", "-1.0", "Not  taken", *map(str, range(1, 11))]})
    records = read(tmp_path, frame, decision=None, score=higher("s", unknown=[-1, "not taken"]))
    assert (records.tally.scored.value.tolist(), asked(records)) == ([*range(1, 11)], {})


def test_codes_of_classes_are_not_ages(tmp_path):
    frame = people().assign(age=lambda f: 4 + f.age % 12)
    assert ids(tmp_path, frame, **AGE) == {"range.age", "cutoff.age"}


def test_a_cutoff_that_nearly_everyone_reaches_asks(tmp_path):
    frame = people().assign(score=lambda f: f.score.mask(f.index < 4, f.index + 3.5))
    assert "cutoff.score" in ids(tmp_path, frame, decision=None, score=higher("score", cutoff=7))


@pytest.mark.parametrize("hourly", [1, 60])
def test_hourly_pay_beside_annual_pay_asks_with_no_column_to_say_so(tmp_path, hourly):
    frame = people().assign(salary=lambda f: f.salary.mask(f.index < hourly, f.salary / 2080))
    assert asked(read(tmp_path, frame, amount="salary")) == {"scales.salary": hourly}


def test_a_row_that_sums_the_amounts_asks_whatever_it_is_called(tmp_path):
    frame = people(8)
    frame.loc[8] = ["Female", 1, 50, frame.salary.sum(), 30]
    assert "range.salary" in ids(tmp_path, frame, amount="salary")


SHAPES = {
    "a ceiling": lambda rng, n: rng.normal(85, 15, n).clip(0, 100).round(),
    "counts": lambda rng, n: rng.poisson(1.5, n),
    "ratings": lambda rng, n: rng.choice([1, 2, 3, 4, 5], n, p=[0.05, 0.1, 0.3, 0.35, 0.2]),
    "probabilities": lambda rng, n: 1 / (1 + np.exp(-rng.normal(0, 3, n))),
    "skewed": lambda rng, n: rng.lognormal(10, 1.2, n).round(),
    "z": lambda rng, n: rng.normal(size=n).round(2),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("role", ["score", "amount"])
def test_ordinary_numbers_and_columns_ask_nothing(tmp_path, shape, role):
    rng = np.random.default_rng(1)
    frame = people(800).assign(x=SHAPES[shape](rng, 800), job=rng.choice([*"ABC"], 800))
    frame["result"] = np.where(frame.x > frame.x.quantile(0.3), "Pass", "Fail")
    frame["title"] = frame.sex.map({"Female": "Ms", "Male": "Mr"})
    assert ids(tmp_path, frame, decision=None, **{role: higher("x")}) == set()


# Unused columns


@pytest.mark.parametrize(
    ("values", "role", "shrink"),
    [
        ((5, 10), "score", 0.5),
        (("Form B", "Form A"), "score", 0.5),
        ((0.5, 1), "salary", 0.5),
        ((20, 40), "salary", 0.5),
        (("Part Time", "Full Time"), "salary", 0.5),
        (("M", "J"), "salary", 1 / 12),
    ],
)
def test_a_column_that_puts_a_number_on_two_scales_asks(tmp_path, values, role, shrink):
    frame = people().assign(score=lambda f: (f.age % 10) + 1.0)
    frame["zq"] = np.where(frame.index < 80, *values)
    frame.loc[:79, role] *= shrink
    mapped = {"score": higher("score")} if role == "score" else {"amount": "salary"}
    assert "column.zq" in ids(tmp_path, frame, decision=None, **mapped)


@pytest.mark.parametrize("sample", [50_000, 700])
def test_a_column_that_names_people_who_repeat_asks(tmp_path, monkeypatch, sample):
    monkeypatch.setattr(excerpt, "MOST_ROWS", sample)
    frame = people(400).assign(zq=lambda f: "A" + f.index.astype(str))[["zq", "sex", "hired"]]
    five_times = pd.concat([frame] * 5)
    assert asked(read(tmp_path, five_times)) == {"column.zq": 1_600 if sample > 2_000 else 0}
    merged = read(tmp_path, five_times, data={"one_per": "zq"})
    assert (rates(merged), asked(merged)) == (rates(read(tmp_path, frame)), {})


@pytest.mark.parametrize("status", ["Withdrawn", "Not Started"])
def test_a_status_of_those_whom_the_tool_never_judged_asks(tmp_path, status):
    frame = people().assign(Q9=lambda own: np.where(own.index % 8, "Complete", status))
    assert not ids(tmp_path, frame), "they have results of every kind"
    frame.loc[status == frame.Q9, "hired"] = 0
    assert ids(tmp_path, frame) == {"column.q9"}
    assert not ids(tmp_path, frame, data={"where": {"Q9": {"exclude": status}}})


def test_a_zero_that_stands_for_no_score_asks(tmp_path):
    frame = people().assign(score=lambda own: own.score.where(own.index % 8 > 0, 0))
    assert ids(tmp_path, frame, decision=None, score=higher("score")) == {"codes.score"}


def test_copies_ask_with_no_id_and_as_files(tmp_path):
    frame = people(80)[["sex", "hired", "score"]]
    assert ids(tmp_path, pd.concat([frame] * 2), score="score") == {"rows.repeated"}
    for i in range(5):
        frame[["sex", "hired"]].to_csv(tmp_path / f"x{i}.csv", index=False)
    assert ids(tmp_path, None, name="x*.csv") == {"files.repeated"}


def test_an_id_asks_if_it_repeats_in_one_job(tmp_path):
    text, data = "id,sex,job,hired\n1,F,A,1\n1,F,B,0\n2,M,A,1\n", {"id": "id"}
    assert ids(tmp_path, text, data=data, by="job") == set()
    assert ids(tmp_path, text + "1,F,A,0\n", data=data, by="job") == {"rows.repeated"}
    assert ids(tmp_path, text + "1,F,A,0\n", data={"person": "id"}, by="job") == set()


@pytest.mark.parametrize(
    ("header", "data"), [("zq", {"person": "who"}), ("zq", {}), ("Tool", None)]
)
def test_a_column_that_names_the_tool_asks(tmp_path, header, data):
    each = people(100).assign(who=lambda f: "P" + f.index.astype(str))[["who", "sex"]]
    rows = [
        each.assign(**{header: name}, hired=people(100, i).hired) for i, name in enumerate("ABC")
    ]
    frame = pd.concat(rows).drop(columns=["who"] if data is None else [])
    assert f"column.{header.lower()}" in ids(tmp_path, frame, data=data)


def test_hispanic_people_in_an_unused_column_are_missed_by_its_name_or_by_their_absence(tmp_path):
    races = np.resize(["White", "Black", "Asian"], 600)
    frame = people(600).assign(race=races, Hisp=np.resize([*"NNNNY"], 600))
    law = {"framework": "nyc_ll144", "attributes": {"sex": "sex", "race_ethnicity": "race"}}
    assert ids(tmp_path, frame[:100], **law) == {"column.hisp"}
    assert ids(tmp_path, frame.rename(columns={"Hisp": "Q4"}), **law) == {"absent.race_ethnicity"}


def test_a_total_asks_in_a_column_that_is_not_used(tmp_path):
    rows = {"North": (50, 20), "South": (30, 9), "Everywhere": (80, 29)}
    lines = [
        f"{site},{s},{n + k * (1 + (n == 80))},{x}"
        for site, (n, x) in rows.items()
        for s, k in (("F", 0), ("M", 7))
    ]
    text, mapped = "\n".join(["site,sex,n,hired", *lines]), {"decision": {"count": "hired"}}
    assert ids(tmp_path, text, data={"count": "n"}, **mapped) == {"total.site"}


# What can change a figure is a question


@pytest.mark.parametrize(
    ("name", "rule", "cells", "doubted"),
    [
        ("race_ethnicity", {"labels": {"White": "W", "Black": "B"}}, "W,B,NA", ["NA"]),
        ("sex", {}, "F,M,NA", []),
        ("religion", {}, "Christian,Muslim,Not recorded", ["Not recorded"]),
        ("disability", {}, "Yes,No,I do not have a disability,k.A.", ["k.A."]),
        ("caste", {"keep": ["A1", "B1"]}, "A1,B1,C1", ["C1"]),
    ],
)
def test_an_unrecognised_label_of_any_attribute_asks(tmp_path, name, rule, cells, doubted):
    frame = pd.DataFrame({"g": cells.split(",") * 5, "hired": 1})
    records = read(tmp_path, frame, attributes={name: {"column": "g", **rule}})
    assert [value for q in records.tally.questions for value in q.values] == doubted


def test_rows_in_another_encoding_ask_as_any_unrecognised_label(tmp_path):
    content = ("g,hired\n" + "Métis,1\n" * 9).encode("cp1252") + ("Métis,0\n" * 9).encode()
    mapped = {"ancestry": {"column": "g", "keep": "Métis"}}
    assert asked(read(tmp_path, content, attributes=mapped)) == {"labels.ancestry": 9}


def test_a_reason_never_closes_a_question_about_values_or_a_direction(tmp_path):
    text = "sex,race,eth,r\nF,White,?!,Onward\nX,White,N,No show\nM,White,N,Offer Accepted\n"
    kinds = ["outcomes.decision", "labels.sex", "ethnicity.race_ethnicity", "direction.decision"]
    records = read(
        tmp_path,
        text,
        attributes={"sex": "sex", "race_ethnicity": {"column": "race", "hispanic": "eth"}},
        decision={"column": "r", "positive": "Onward"},
        accept=dict.fromkeys(kinds, "As agreed."),
    )
    assert {*asked(records)} == {*kinds}
    assert not any("accept`" in question.message for question in records.tally.questions)


def test_the_hint_for_an_ethnicity_guesses_no_value(tmp_path):
    frame = pd.DataFrame({"race": "White", "e": ["NH"] * 7 + ["Hisp"] * 5, "hired": 1})
    mapped = {"race_ethnicity": {"column": "race", "hispanic": "e"}}
    [question] = read(tmp_path, frame, attributes=mapped).tally.questions
    assert "NH" in question.observed and "NH" not in " ".join(question.options)


@pytest.mark.parametrize("block", [2, 4])
def test_short_blocks_ask_and_labels_missing_at_random_do_not(tmp_path, block):
    frame, heads = people(), np.arange(240) % block == 0
    pivot = np.where(heads, np.repeat(np.resize(["Male", "Female"], 240 // block), block), "")
    assert ids(tmp_path, frame.assign(sex=pivot)) == {"blocks.sex"}
    assert ids(tmp_path, frame.assign(sex=frame.sex.where(heads, ""))) == set()


# Any of these, under names that no list holds


def reverse_decision(frame, name, k):
    return frame.assign(hired=1 - frame.hired).rename(columns={"hired": name})


def code_in(column, code):
    return lambda frame, name, k: frame.assign(
        **{column: frame[column].mask(frame.index < k, code)}
    )


def rescale(column, by, said):
    def damaged(frame, name, k):
        some = frame.index < k
        told = {name: np.where(some, *said)} if said else {}
        return frame.assign(**{column: frame[column].mask(some, frame[column] * by)}, **told)

    return damaged


def repeat(frame, name, k):
    named = frame.assign(**{name: [f"k{i * 7}" for i in range(len(frame))]})
    return pd.concat([named, named[:k]], ignore_index=True)


def pool_tools(frame, name, k):
    named = frame.assign(**{f"{name}x": [f"k{i * 7}" for i in range(len(frame))]})
    other = people(len(frame), k)
    second = named.assign(hired=other.hired, score=other.score, salary=other.salary)
    return pd.concat([named.assign(**{name: "Alder"}), second.assign(**{name: "Birch"})])


def add_total(frame, name, k):
    total = {"sex": name, "hired": 1, "score": 60, "salary": frame.salary.sum(), "age": 30}
    return pd.concat([frame, pd.DataFrame([total])], ignore_index=True)


HARMS = [
    reverse_decision,
    lambda frame, name, k: frame.assign(score=100 - frame.score),
    lambda frame, name, k: frame.assign(sex=frame.sex.mask(frame.index < k, name)),
    lambda frame, name, k: frame.assign(**{name: frame.index % 7}),
    lambda frame, name, k: frame.sample(frac=1, random_state=k),
    lambda frame, name, k: pd.concat([frame] * 2),
    code_in("score", -1),
    code_in("score", 999),
    code_in("age", 0),
    code_in("age", 99),
    code_in("salary", 0),
    rescale("score", 0.01, None),
    rescale("score", 0.5, ("p", "q")),
    rescale("salary", 1 / 2080, None),
    rescale("salary", 1 / 12, ("p", "q")),
    rescale("salary", 0.6, (0.6, 1)),
    repeat,
    pool_tools,
    add_total,
]


def reading(frame, name="hired"):
    decision = "hired" if "hired" in frame else name
    groups = {"sex": "sex", "age": {"column": "age", "bands": [40]}}
    mapped = {"attributes": groups, "decision": decision, "score": "score", "amount": "salary"}
    with tempfile.TemporaryDirectory() as folder:
        records = read(Path(folder), frame, **mapped)
    tally = records.tally
    numbers = tally.scored.value.tolist(), sorted(tally.rows.amount.values)
    return asked(records), (rates(records), rates(records, "age"), numbers)


@cache
def unharmed(seed):
    return reading(people(seed=seed))


@settings(max_examples=150)
@given(
    st.sampled_from(HARMS),
    st.text("bcdfgjkqvxz", min_size=4, max_size=8),
    st.integers(30, 100),
    st.integers(0, 3),
)
def test_a_harmed_file_gives_the_same_figures_a_question_or_a_refusal(harm, name, k, seed):
    nothing, right = unharmed(seed)
    assert not nothing
    try:
        questions, figures = reading(harm(people(seed=seed), name, k), name)
    except InputError:
        return
    assert questions or figures == right
