"""`tally_frame` reads a DataFrame as an audit reads a file."""

import numpy as np
import pandas as pd
import pytest
from helpers import higher, read

import auditlib
from auditlib.resources import EXAMPLES


def test_a_risk_score_keeps_its_direction():
    frame = pd.DataFrame({"sex": list("FFMM"), "risk": [9, 2, 1, 3], "n": [800, 200, 500, 500]})
    score = {"column": "risk", "higher_is_better": False}
    tally = auditlib.tally_frame(frame, "sex", score=score, count="n")
    for outcome in (auditlib.above_median(tally), auditlib.shortlisted(tally, 700)):
        found = auditlib.impact_ratios(outcome, "sex").to_frame()
        assert found["count"].to_dict() == {"Male": 500, "Female": 200}
    given = auditlib.above_median(tally, higher_is_better=True)
    assert auditlib.impact_ratios(given, "sex").reference.label == "Female"


def test_propublicas_error_rates_are_not_swapped():
    audit = auditlib.open_audit(EXAMPLES / "compas" / "audit.yml")
    name, attribute = "race", audit.attributes["race"]
    tally = auditlib.tally_frame(
        pd.read_csv(EXAMPLES / "compas" / "counts.csv"),
        {name: attribute.column},
        decision={"column": audit.decision.column, "favourable": False},
        truth=audit.truth.column,
        count=audit.data.count,
    )
    found = auditlib.error_rates(tally, name).to_frame().set_index("group").loc["African-American"]
    assert (found.false_positives, round(found.false_positive_rate, 4)) == (805, 0.4485)


def test_warnings_reach_the_caller():
    frame = pd.DataFrame({"sex": list("FFMM"), "rejected": [1, 0] * 2, "n": [500, 900, 300, 800]})
    with pytest.warns(UserWarning, match="outcome_direction: .*wrong way round") as caught:
        tally = auditlib.tally_frame(frame, "sex", decision="rejected", count="n")
    assert [warning.filename for warning in caught] == [__file__]
    assert [warning.code for warning in tally.warnings] == ["outcome_direction"]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_takes_all_that_an_audit_file_can_map(tmp_path):
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3, 4, 4],
            "sex": list("FMFMF"),
            "grade": list("ABABB"),
            "last": ["applied", "offer", "offer", "applied", "offer"],
            "job": list("xxyyy"),
            "day": ["01/02/2026", "01/03/2026", "01/04/2026", "01/05/2026", "01/06/2026"],
            "score": ["1,5", "2,5", "3", "4", "5"],
        }
    )
    data = {"id": "id", "date": "day", "date_order": "day_first", "decimal": "comma"}
    data["where"] = {"score": {"min": 2}}
    mapped = {"tiers": {"column": "grade", "order": ["A", "B"]}, "by": "job", "score": "score"}
    mapped["furthest_stage"] = {"column": "last", "order": ["applied", "offer"]}
    ours = auditlib.tally_frame(frame, "sex", **mapped, **data)
    theirs = read(tmp_path, frame, data=data, decision=None, **mapped).tally
    assert list(ours.facts.month) == ["2026-03", "2026-04", "2026-05", "2026-06"]
    assert ours.facts.equals(theirs.facts) and ours.directions == theirs.directions
    assert "duplicate_ids" in [warning.code for warning in ours.warnings]


@pytest.mark.parametrize("people", [300, 2_000_000])
def test_stated_directions_are_doubted_only_if_score_and_decision_clearly_disagree(people):
    shares = np.array([0.24875, 0.25125, 0.25125, 0.24875])  # r is -0.005
    frame = pd.DataFrame({"sex": "F", "s": [9, 9, 1, 1], "d": [1, 0, 1, 0]})
    frame["n"] = np.floor(shares * people).astype(int)
    stated = {"decision": {"column": "d", "favourable": True}, "score": higher("s"), "count": "n"}
    tally = auditlib.tally_frame(frame, "sex", **stated)
    assert "outcome_direction" not in [warning.code for warning in tally.warnings]
    with pytest.warns(UserWarning, match="Better scores go with worse decisions"):
        opposed = frame.assign(n=frame.n * [1, 3, 3, 1])
        auditlib.tally_frame(opposed, "sex", **stated)
