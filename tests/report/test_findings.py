"""What a report calls established, and that it says so once, the same way, and up front."""

import pytest
from helpers import Run, counts, front, records, write_audit
from pytest import approx

from auditlib.resources import EXAMPLES

COUNTED = {"data": {"count": "n"}}


def established(run):
    found = (f for f in run.results["findings"] if f["certainty"] == "established")
    return [(f["metric"], *f["group"].values(), *f["within"].values()) for f in found]


@pytest.mark.parametrize(("worse_jobs", "women"), [(2, 388), (5, 382), (8, 376)])
def test_a_larger_gap_within_jobs_never_removes_the_finding(tmp_path, worse_jobs, women):
    cells = {}
    for j in range(8):
        fewer, race = int(j < worse_jobs), "AB"[j % 2]
        cells |= {(f"e{j}", "M", race): (48, 50), (f"e{j}", "F", race): (46 - fewer, 50)}
        cells |= {(f"h{j}", "M", race): (5, 50), (f"h{j}", "F", race): (3 - fewer, 50)}
    settings = {"attributes": {"sex": "sex", "grp": "race"}, "by": "job", **COUNTED}
    run = Run(write_audit(tmp_path, records(cells, "job", "sex", "race"), **settings))
    assert run.figure("selection_rate", sex="Female")["count"] == women
    assert ("selection_mantel_haenszel_ratio", "Female") in established(run)
    # Every job is the same size, so the pooled ratio is the ratio within.
    assert run.figure("selection_mantel_haenszel_ratio", sex="Female")["value"] == approx(
        women / 424
    )
    assert "understates" not in run.text


def test_a_gap_within_jobs_is_found_although_neither_group_is_the_pooled_reference(tmp_path):
    # C applies only for a job of its own. In the other two, A gets 3/4 of B's rate.
    cells = {("A", "x"): (360, 800), ("B", "x"): (120, 200), ("C", "z"): (430, 1000)}
    cells |= {("A", "y"): (45, 200), ("B", "y"): (240, 800)}
    settings = {"attributes": {"g": "g"}, "by": "job", **COUNTED}
    run = Run(write_audit(tmp_path, records(cells, "g", "job"), **settings))
    found = run.figure("selection_mantel_haenszel_ratio_to_rival", g="A")
    assert (found["value"], found["reference"]) == (approx(0.75), {"g": "B"})
    assert ("selection_mantel_haenszel_ratio_to_rival", "A") in established(run)


@pytest.mark.parametrize(("women", "beyond_chance"), [(39, False), (20, True)])
def test_the_section_and_the_summary_give_one_verdict_on_a_job(tmp_path, women, beyond_chance):
    # Job a alone has p near 0.007 with 39: enough for a section that judged its own tables.
    cells = {("a", "F", "2026-01-10"): (women, 144), ("a", "M", "2026-01-10"): (61, 144)}
    cells |= {("b", "F", "2026-07-10"): (60, 144), ("b", "M", "2026-07-10"): (48, 144)}
    frame, data = records(cells, "job", "sex", "day"), {"count": "n", "date": "day"}
    run = Run(write_audit(tmp_path, frame, by="job", data=data))
    assert run.figure("selection_impact_ratio", {"stratum": "a"}, sex="Female")["p_value"] < 0.025
    assert (("selection_impact_ratio", "Female", "a") in established(run)) == beyond_chance
    assert f"Some gap is more than chance in {int(beyond_chance)}." in run.text
    assert (("Female", "a") in run.concluded) == beyond_chance


def test_a_groups_worst_result_is_listed_beside_its_others(tmp_path):
    cells = {("E1", "M"): (6000, 12000), ("E1", "F"): (2000, 4000), ("E2", "M"): (1200, 4000)}
    cells |= {("E2", "F"): (3600, 12000), ("E3", "M"): (200, 400), ("E3", "F"): (100, 400)}
    run = Run(write_audit(tmp_path, records(cells, "employer", "sex"), by="employer", **COUNTED))
    ratio = "selection_impact_ratio"
    assert established(run) == [(ratio, "Female", "E3")]
    assert run.concluded == [("Female", "E3")] and "25.0% against 50.0%" in front(run)


def test_a_gap_in_scores_does_not_displace_the_same_groups_gap_in_decisions(tmp_path):
    text = "sex,hired,s,n\nF,1,1,300\nF,0,1,600\nF,0,9,100\nM,1,9,500\nM,0,9,400\nM,0,1,100\n"
    run = Run(write_audit(tmp_path, text, score="s", method={"headline": "selection"}, **COUNTED))
    assert established(run) == [(f"{k}_impact_ratio", "Female") for k in ("selection", "scoring")]
    assert [c["metric"] for c in run.results["conclusions"]] == ["selection_impact_ratio"]


def test_a_small_group_that_is_shut_out_has_no_ratio_but_a_tested_gap(tmp_path):
    frame = counts(White=(960, 2000), Asian=(485, 1000), Other=(1, 30))
    run = Run(write_audit(tmp_path, frame, attributes={"g": "group"}, data={"count": "people"}))
    assert run.figure("selection_impact_ratio", g="Other")["status"] == "excluded"
    assert run.figure("selection_small_group_gap", g="Other")["value"] == approx(0.485 - 1 / 30)
    assert established(run) == [("selection_small_group_gap", "Other")]
    assert "“Asian”: 1 of 30 (3.3%) against 48.5%" in front(run)
    assert "too few to" not in front(run)


@pytest.mark.parametrize("followed_up", [0, 15])
def test_a_truth_known_only_for_hires_gives_precision_and_nothing_else(tmp_path, followed_up):
    text = "sex,hired,t,s,n\nM,1,1,9,240\nM,1,0,8,60\nM,0,,2,700\n"
    text += "F,1,1,9,270\nF,1,0,8,30\nF,0,,2,700\n"
    text += f"M,0,1,3,{followed_up}\nF,0,0,3,{followed_up}\n"
    run = Run(write_audit(tmp_path, text, truth="t", score="s", shortlists=[100], **COUNTED))
    known = {e["metric"] for e in run.results["estimates"] if e["value"] is not None}
    assert not known & {
        *("true_positive_rate", "false_positive_rate", "accuracy", "cutoff_accuracy"),
        *("equal_opportunity_difference", "gap_widening", "qualified_shortlist_rate"),
    }
    assert run.figure("precision", sex="Female")["value"] == 0.9
    assert "Not assessed: TPR" in front(run) and "decisions widen" not in run.text


def test_one_group_with_no_truth_for_its_rejections_stays_out_of_the_gaps(tmp_path):
    rows = [f"{g},{d},{t},100" for g in "AB" for d in (0, 1) for t in (0, 1)]
    text = "\n".join(["g,hired,t,n", *rows, "C,1,1,40", "C,1,0,40", "C,0,,80"])
    run = Run(write_audit(tmp_path, text, attributes={"g": "g"}, truth="t", **COUNTED))
    assert run.figure("equal_opportunity_difference", g=None)["value"] == 0
    assert established(run) == [] and "their gaps for C" in front(run)


def test_widening_allows_for_the_reference_being_the_luckiest(tmp_path):
    # One group of seven is 5 points up and one 4 down: 2.0 standard errors, as chance often gives.
    lean = dict(zip("ABCDEFG", (25, 0, 0, 0, 0, 0, -20), strict=True))
    rows = [
        f"{g},{d},{t},{125 + (x if d else -x) // 2}"
        for g, x in lean.items()
        for d in (0, 1)
        for t in (0, 1)
    ]
    text = "\n".join(["g,hired,t,n", *rows])
    run = Run(write_audit(tmp_path, text, attributes={"g": "g"}, truth="t", **COUNTED))
    assert run.figure("gap_widening", g="G")["low"] > 0
    assert established(run) == [] and '"Widens"' not in run.text


def test_a_group_that_only_a_stage_holds_back_is_in_the_first_sentences():
    run = Run(EXAMPLES / "teal" / "audit.yml")
    assert run.figure("selection_impact_ratio", race_ethnicity="Black")["value"] == 1
    assert "Black applicants passed the stage “Written exam” less often than White" in front(run)
