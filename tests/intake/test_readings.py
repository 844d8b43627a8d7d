"""Values that are well formed one by one, and in doubt only beside the rest of their column."""

import numpy as np
import pandas as pd
import pytest
from helpers import asked, higher, rates, read

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("listed", [{}, {"positive": "Hired"}])
def test_declined_beside_another_no_may_be_the_applicants_choice(tmp_path, listed):
    def outcome(text, **more):
        records = read(tmp_path, text, decision={"column": "status", **listed, **more})
        return rates(records)["Female"], asked(records)

    alone = "sex,status\nF,Hired\nF,Declined\n"
    both = alone + "F,Rejected\n"
    assert outcome(alone) == ((1, 2), {})
    assert outcome(both) == ((1, 3), {"outcomes.decision": 1})
    assert outcome(both, negative=["Declined"]) == ((1, 3), {})
    assert outcome(both, unknown=["Declined"]) == ((1, 2), {})


def test_a_cutoff_on_another_scale_asks(tmp_path):
    text = "sex,s\nF,60%\nF,65%\nM,80%\nM,90%\n"
    wrong, right = (
        read(tmp_path, text, decision=None, score=higher("s", cutoff=cutoff))
        for cutoff in (70, 0.7)
    )
    assert asked(wrong) == {"cutoff.score": 4}
    assert [w.code for w in wrong.tally.warnings].count("cutoff_out_of_range") == 1
    assert (rates(right), asked(right)) == ({"Male": (2, 2), "Female": (0, 2)}, {})


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([*np.linspace(0.3, 0.9, 40), *np.linspace(30, 90, 400)], {"scales.score": 40}),
        (RANDOM.uniform(0, 100, 2000), {}),
        (RANDOM.lognormal(0, 3, 2000), {}),
        (RANDOM.normal(0, 3, 2000), {}),
        ([0, 1, 50, 100] * 50, {}),
    ],
)
def test_shares_among_scores_out_of_100_ask_and_one_scale_does_not(tmp_path, scores, expected):
    frame = pd.DataFrame({"sex": "F", "s": scores})
    assert asked(read(tmp_path, frame, decision=None, score=higher("s"))) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("A,M,White A,,Asian A,F,White A,,Asian", ["blocks.sex"]),
        ("A,M,White A,,Asian A,F,Asian A,,White", ["blocks.sex"]),
        ("A,M,White A,,Asian A,F,White B,M,White B,,Asian B,F,White", ["blocks.sex"]),
        ("A,M,White ,F,White B,M,White ,F,White", ["blocks.job"]),
        ("A,M,White A,M,Asian A,F,White A,F,Asian A,,White A,,Asian", []),
        ("A,M,White A,F,White A,,White", []),
        ("A,M,White A,F,White A,,", []),
    ],
)
def test_labels_given_only_where_a_block_begins_ask(tmp_path, rows, expected):
    lines = [f"{row},{100 + 37 * i},{20 + i}" for i, row in enumerate(rows.split())]
    records = read(
        tmp_path,
        "\n".join(["job,sex,race,n,hired", *lines]),
        data={"count": "n"},
        decision={"count": "hired"},
        attributes={"sex": "sex", "race_ethnicity": "race"},
        by="job",
    )
    assert [name for name in asked(records) if name.startswith("blocks.")] == expected


def test_declined_asks_where_the_yes_is_an_acceptance_and_not_where_it_is_an_approval(tmp_path):
    def ids(yes):
        text = f"sex,result\nF,{yes}\nF,Declined\n"
        return asked(read(tmp_path, text, decision={"column": "result", "positive": yes}))

    assert (ids("Accepted"), ids("Approved")) == ({"outcomes.decision": 1}, {})


@pytest.mark.parametrize(
    ("scores", "cutoff", "expected"),
    [
        ([0, *range(40, 100)], 0.7, ["codes.score", "cutoff.score"]),
        ([*np.linspace(0, 1, 60), 85], 70, ["cutoff.score"]),
        ([*range(50, 100)], 50, ["cutoff.score"]),
        ([*range(200)], 199, ["cutoff.score"]),
        ([*range(200)], 190, []),
        ([*np.linspace(0, 1, 40), *range(300, 850)], None, ["scales.score"]),
    ],
)
def test_a_few_stray_scores_do_not_hide_a_wrong_scale(tmp_path, scores, cutoff, expected):
    frame = pd.DataFrame({"sex": "F", "s": scores})
    records = read(tmp_path, frame, decision=None, score=higher("s", cutoff=cutoff))
    assert list(asked(records)) == expected


@pytest.mark.parametrize("ditto", ["", "-"])
def test_a_filter_on_labels_that_are_not_filled_down_asks(tmp_path, ditto):
    text = f"job,sex,n,hired\nClerk,F,90,40\n{ditto},M,80,40\nDriver,F,70,9\n{ditto},M,60,30\n"
    data = {"count": "n", "where": {"job": {"exclude": "Driver"}}}
    assert "blocks.job" in asked(read(tmp_path, text, data=data, decision={"count": "hired"}))


@pytest.mark.parametrize(("labels", "expected"), [("ABAB", ["blocks.job"]), ("ABBA", [])])
def test_with_a_row_for_each_person_blocks_ask_and_rare_labels_do_not(tmp_path, labels, expected):
    jobs = [job for label in labels for job in (label, *[""] * 9)]
    frame = pd.DataFrame({"job": jobs, "sex": ["F", "M"] * 20, "hired": 1})
    assert list(asked(read(tmp_path, frame, by="job"))) == expected


def test_declined_asks_at_a_stage_named_as_an_offer(tmp_path):
    stages = [{"name": "Offer", "column": "result"}]
    records = read(tmp_path, "sex,result\nF,Hired\nF,Declined\n", decision=None, stages=stages)
    assert asked(records) == {"outcomes.stages_0": 1}


def test_a_candidates_own_no_asks_even_as_one_of_two_values(tmp_path):
    text, decision = "sex,r\nF,Hired\nF,Candidate Declined\n", {"column": "r", "positive": "Hired"}
    assert asked(read(tmp_path, text, decision=decision)) == {"outcomes.decision": 1}


def test_labels_that_are_not_filled_down_in_a_joined_file_ask(tmp_path):
    jobs = pd.DataFrame({"req": range(1, 21), "job": ["A", *[""] * 9, "B", *[""] * 9]})
    jobs.to_csv(tmp_path / "jobs.csv", index=False)
    frame = pd.DataFrame({"req": range(1, 21), "sex": "F", "hired": 1})
    data = {"join": [{"path": "jobs.csv", "key": "req"}]}
    assert list(asked(read(tmp_path, frame, data=data, by="job"))) == ["blocks.job"]
