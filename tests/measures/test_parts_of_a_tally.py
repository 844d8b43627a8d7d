"""A part is an audit of its own, and no measure leaves a trace on another."""

import numpy as np
import pandas as pd
import pytest
from helpers import higher, read

import auditlib

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def vendor(n=900):
    """People apply about three times, to one firm. The firms hire at very different rates."""
    rng = np.random.default_rng(0)
    who = rng.integers(0, n // 3, n)
    frame = pd.DataFrame({"who": who, "sex": np.where(who % 2, "Female", "Male")})
    frame["firm"] = np.where(who % 4 < 2, "North", "South")
    frame["job"] = rng.choice(["Clerk", "Driver"], n)
    frame["hired"] = (rng.random(n) < np.where(frame.firm == "North", 0.9, 0.1)) * 1
    frame["score"] = rng.normal(60 + 5 * (frame.job == "Clerk") * (who % 2), 10).round(2)
    frame["years"] = rng.normal(10, 2, n).round(1)
    return frame.assign(pay=(40 + frame.years + rng.normal(0, 3, n)).round(2))


def figures(result):
    return {e.key: (e.value, e.low, e.high) for e in result.estimates}


def same(a, b):
    return a and a.keys() == b.keys() and all(a[key] == pytest.approx(b[key]) for key in a)


def test_a_split_part_equals_a_filtered_audit(tmp_path):
    tools = [
        {"name": "Test", "score": higher("score"), "amount": higher("pay")},
        {"name": "Screen", "decision": "hired"},
    ]
    mapped = {"decision": None, "tools": tools, "controls": ["years"], "by": "job"}
    whole = read(tmp_path, vendor(), data={"person": "who"}, **mapped).tally
    measures = [
        lambda tally: auditlib.impact_ratios(auditlib.selected(tally), "sex"),
        lambda tally: auditlib.score_distributions(tally, "sex"),
        lambda tally: auditlib.amount_gaps(tally, "sex"),
        lambda tally: auditlib.adjusted_gaps(tally, "sex"),
    ]
    for job, part in whole.split("stratum").items():
        data = {"person": "who", "where": {"job": job}}
        filtered = read(tmp_path, None, data=data, **mapped).tally
        for measure in measures:
            assert same(figures(measure(part)), figures(measure(filtered)))


def test_the_order_of_calls_changes_nothing():
    def called(*measures):
        mapped = {"decision": "hired", "by": "job", "employer": "firm", "person": "who"}
        tally = auditlib.tally_frame(vendor(), "sex", **mapped)
        return {measure: figures(measure(tally, "sex")) for measure in measures}

    measures = auditlib.like_for_like, auditlib.without_each_employer
    assert called(*measures) == called(*reversed(measures))
