"""What the master notebook says about small made-up audits."""

import numpy as np
import pandas as pd
import pytest
from helpers import Run, counts, write_audit
from pytest import approx

from auditlib.errors import InputError

COUNTED = {"attributes": {"group": "group"}, "data": {"count": "people"}}


def headings(run):
    return [block["text"] for block in run.document.report() if "id" in block]


def test_with_nobody_selected_the_summary_claims_nothing(tmp_path):
    run = Run(write_audit(tmp_path, counts(F=(0, 2), M=(0, 2)), **COUNTED))
    assert "could not be compared by group: nobody" in run.findings("unsettled")
    assert "no adverse impact" not in run.text.lower()
    assert "nothing could be tested" in run.text


@pytest.mark.parametrize(
    "text", ["sex,hired,s,t\n,1,1,1\n", "sex,hired,s,t\nF,,,\nM,,,\n", "sex,hired,s,t\nF,1,3,1\n"]
)
def test_data_that_can_show_nothing_still_makes_an_honest_report(tmp_path, text):
    more = {"score": "s", "truth": "t", "shortlists": [1], "by": "t"}
    run = Run(write_audit(tmp_path, text, **more))
    assert "could not be compared" in run.findings("unsettled")
    assert run.results["coverage"] == [{"attribute": "sex", "tested": False}]


def test_a_median_that_nobody_beats_points_to_a_cutoff(tmp_path):
    text = "sex,s,n\nM,5,95\nM,1,5\nF,5,20\nF,1,80\n"
    run = Run(write_audit(tmp_path, text, decision=None, score="s", data={"count": "n"}))
    assert run.figure("scoring_impact_ratio", sex="Female")["status"] == "undefined"
    assert "nobody_above_median" in run.codes
    assert "Not assessed" in run.text


def test_opposite_errors_under_equal_selection_rates_reach_the_summary(tmp_path):
    text = "sex,hired,t,n\nM,1,1,50\nM,0,0,50\nF,0,1,50\nF,1,0,50\n"
    run = Run(
        write_audit(tmp_path, text, truth={"column": "t", "favourable": True}, data={"count": "n"})
    )
    assert run.results["flags"] == 0
    said = "Women who were qualified were selected less often than men: 0 of 50 (0.0%) against 100"
    assert said in run.findings("established")


def test_a_flag_that_could_be_chance_is_kept_apart(tmp_path):
    run = Run(write_audit(tmp_path, counts(F=(1, 10), M=(3, 20)), **COUNTED))
    assert run.findings("established") == ""
    assert "1 of 10 (10.0%)" in run.findings("possible")
    assert not any("score" in heading or "mistakes" in heading for heading in headings(run))


def test_an_override_is_applied_and_printed_with_its_reason(tmp_path):
    overrides = {"threshold": 0.9, "reason": "The client's own policy."}
    run = Run(
        write_audit(tmp_path, counts(F=(85, 200), M=(100, 200)), overrides=overrides, **COUNTED)
    )
    assert run.figure("selection_impact_ratio", group="F")["status"] == "flag"
    assert "0.90, not 0.80. The auditor's reason: The client's own policy." in run.text


def test_each_job_has_its_own_median_and_nobody_is_dropped(tmp_path):
    text = "sex,s,job\n" + "F,1,a\nM,2,a\nF,9,b\nM,8,b\nF,5,\n" * 10
    run = Run(write_audit(tmp_path, text, decision=None, score="s", by="job"))
    women = [
        run.figure("scoring_rate", {"stratum": job}, sex="Female")
        for job in ("a", "b", "(not given)")
    ]
    assert [(rate["count"], rate["total"]) for rate in women] == [(0, 10), (10, 10), (0, 10)]


def test_hundreds_of_jobs_keep_the_reports_body_short(tmp_path):
    rows = [(f"job {j}", sex, h, 40) for j in range(200) for sex in "FM" for h in (0, 1)]
    frame = pd.DataFrame([*rows, ("job 7", "F", 0, 400)], columns=["job", "sex", "hired", "n"])
    run = Run(write_audit(tmp_path, frame, by="job", data={"count": "n"}))
    assert len({e["within"].get("stratum") for e in run.results["estimates"]}) == 201
    assert "job 7" in run.findings("established")
    body = run.text[: run.text.index("Appendix A. ")]
    assert "job 7" in body and "job 150" not in body


def test_tiers_have_a_table_each_and_cumulative_ones(tmp_path):
    text = "sex,t,n\nF,A,100\nF,b,300\nF,C,600\nM,A,300\nM,B,500\nM,C,200\n"
    settings = {"decision": None, "data": {"count": "n"}}
    run = Run(
        write_audit(tmp_path, text, tiers={"column": "t", "order": ["A", "B", "C"]}, **settings)
    )
    ratios = {
        tier: run.figure("selection_impact_ratio", {"tier": tier}, sex="Female")["value"]
        for tier in ("A", "B", "C", "B or better")
    }
    assert ratios == approx({"A": 1 / 3, "B": 0.6, "C": 1, "B or better": 0.5})
    assert run.results["flags"] == 1  # men's low rate of landing in C is no harm
    with pytest.raises(InputError, match="does not list"):
        Run(write_audit(tmp_path, text, tiers={"column": "t", "order": ["A", "B"]}, **settings))


def test_a_funnel_reads_the_same_from_a_column_for_each_stage_or_from_one(tmp_path):
    text = "sex,screen,offer,last\n"
    text += "F,0,0,applied\nF,0,,applied\nF,1,0,screen\nF,1,1,offer\nM,1,1,offer\n"
    ladder = {"column": "last", "order": ["applied", "screen", "offer"]}
    for settings in ({"stages": ["screen", "offer"]}, {"furthest_stage": ladder}):
        run = Run(write_audit(tmp_path, text, decision=None, **settings))
        women = [
            run.figure("selection_rate", {"stage": s}, sex="Female")
            for s in ("screen", "offer", "Bottom line")
        ]
        assert [(rate["count"], rate["total"]) for rate in women] == [(2, 4), (1, 2), (1, 4)]


def test_drift_shortlists_and_representation(tmp_path):
    dates = np.repeat(["2026-01-15", "2026-05-02"], 4)
    frame = pd.DataFrame({"sex": list("FFMM") * 2, "on": dates, "s": [9, 8, 7, 6, 1, 7, 9, 9]})
    settings = {
        "decision": None,
        "score": {"column": "s", "cutoff": 7},
        "shortlists": [6],
        "population": {"shares": {"sex": {"F": "60%", "Male": 0.4}}},
        "method": {"drift": "quarter"},
        "by": "month",
    }
    run = Run(write_audit(tmp_path, pd.concat([frame] * 3), data={"date": "on"}, **settings))
    women = [
        run.figure("selection_impact_ratio", {"period": q}, sex="Female")
        for q in ("2026 Q1", "2026 Q2")
    ]
    assert [ratio["value"] for ratio in women] == [1, 0.5]
    assert run.figure("selection_rate", {"stratum": "2026-05"}, sex="Male")["value"] == 1
    assert run.figure("shortlist_rate", {"top": 6}, sex="Female")["count"] == approx(2)
    assert "9 people tie for 6 places" in run.text
    shares = [run.figure(f"{name}_share", sex="Female")["value"] for name in ("data", "population")]
    assert shares == [0.5, 0.6]
    keys = [(e["metric"], str(e["group"]), str(e["within"])) for e in run.results["estimates"]]
    assert len(keys) == len(set(keys))


def test_the_ledger_accounts_for_everyone_in_each_table(tmp_path):
    run = Run(
        write_audit(
            tmp_path, "sex,hired,site\nF,1,a\n,1,a\nM,,a\nM,0,b\n\n", data={"where": {"site": "a"}}
        )
    )
    assert [step["rows"] for step in run.results["ledger"]] == [5, -1, -1, 3]
    assert run.results["rows"] == {"read": 4, "analysed": 3, "unknown": 1}
    [entry] = run.results["tables"]
    assert (entry["no_outcome"], entry["unknown_group"], entry["people"]) == (1, 1, 1)


def test_a_gap_that_only_the_combined_jobs_show_names_the_group_that_is_behind(tmp_path):
    kinds = [{"F": (21, 30), "M": (10, 10)}, {"F": (1, 10), "M": (11, 30)}]
    rows = [
        (j, sex, h, k)
        for j in range(40)
        for sex, (x, n) in kinds[j % 2].items()
        for h, k in ((1, x), (0, n - x))
    ]
    frame = pd.DataFrame(rows, columns=["job", "sex", "hired", "n"])
    run = Run(write_audit(tmp_path, frame, by="job", data={"count": "n"}))
    [found] = (f for f in run.results["findings"] if f["certainty"] == "established")
    ratio = run.figure(found["metric"], sex="Female")
    assert ratio["value"] == approx((21 * 10 + 1 * 30) / (10 * 30 + 11 * 10))


def test_someone_who_withdrew_fails_no_later_stage(tmp_path):
    text = "sex,a,b,c\nF,1,withdrew,0\nF,1,1,1\nF,1,1,0\nF,1,,0\n"
    stages = ["a", {"column": "b", "unknown": "withdrew"}, "c"]
    run = Run(write_audit(tmp_path, text, decision=None, stages=stages))
    totals = [
        run.figure("selection_rate", {"stage": s}, sex="Female")["total"]
        for s in ("a", "b", "c", "Bottom line")
    ]
    assert totals == [4, 2, 3, 3]
    assert "1 of the people failed a stage with no result for an earlier one" in run.text


def test_a_mild_real_gap_does_not_displace_a_flag(tmp_path):
    text = "sex,a,b,n\nF,0,,1000\nF,1,1,7\nF,1,0,8993\nM,0,,500\nM,1,1,12\nM,1,0,9488\n"
    run = Run(write_audit(tmp_path, text, decision=None, stages=["a", "b"], data={"count": "n"}))
    assert "90.0% against 95.0%" in run.findings("established")
    assert "The ratio is 0.58" in run.findings("possible")


def test_a_small_rival_that_is_not_the_reference(tmp_path):
    settings = {"method": {"small_reference": True}, **COUNTED}
    run = Run(write_audit(tmp_path, counts(F=(0, 1), M=(50, 100), unknown=(1, 2)), **settings))
    assert run.figure("selection_unknown_bounds", group="M")["low"] == approx((50 / 101) / (1 / 2))


def test_tiers_with_no_order_or_a_doubtful_one_are_no_all_clear(tmp_path):
    text, settings = (
        "sex,t,n\nF,A,100\nF,B,900\nM,A,500\nM,B,500\n",
        {"decision": None, "data": {"count": "n"}},
    )
    run = Run(write_audit(tmp_path, text, tiers="t", **settings))
    assert "tiers_unordered" in run.codes and "says nothing about gaps" in run.text
    run = Run(write_audit(tmp_path, text, tiers={"column": "t", "order": ["B", "A"]}, **settings))
    assert "outcome_direction" in run.codes


def test_records_with_no_known_group_are_not_called_no_records(tmp_path):
    run = Run(write_audit(tmp_path, "sex,hired\n,1\n,0\n"))
    assert "No records or model were tested" not in run.text
    assert "says nothing about gaps" in run.text


def test_the_all_clear_on_unknowns_names_the_rate_that_it_covers(tmp_path):
    frame = counts(F=(500, 1000), M=(500, 1000), unknown=(1, 2))
    assert (
        "changes any result for the selection rate"
        in Run(write_audit(tmp_path, frame, **COUNTED)).text
    )
