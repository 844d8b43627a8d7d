"""What whole engagements need of the front pages: a vendor's, a lender's and a risk score's."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from helpers import asked, read, write_audit

import auditlib
from auditlib import InputError


def rows(cells, *columns):
    return pd.DataFrame([own for *own, n in cells for _ in range(n)], columns=columns)


def summary(folder, frame, *measures, **settings):
    audit = auditlib.open_audit(write_audit(folder, frame, **settings))
    results = [auditlib.impact_ratios(auditlib.selected(audit.tally), "sex")]
    results += [measure(audit.tally, "sex") for measure in measures]
    front = auditlib.summarise(audit, [*results, auditlib.judge(results)])
    return " ".join(e.plain() for e in front.shown), front.saved


def established(saved):
    found = (f for f in saved["findings"] if f["certainty"] == "established")
    return [(f["metric"], *f["group"].values(), *f["within"].values()) for f in found]


MIXED = [
    ("Easy", "F", 80, 20),
    ("Easy", "M", 320, 80),
    ("Hard", "F", 80, 320),
    ("Hard", "M", 20, 80),
]


def mixed(*more):
    cells = [
        (at, sex, h, n) for at, sex, *ns in [*MIXED, *more] for h, n in zip((1, 0), ns, strict=True)
    ]
    return rows(cells, "place", "sex", "hired")


def outcomes(*cells):
    both = [(*own, h, n) for *own, yes, no in cells for h, n in ((1, yes), (0, no))]
    return rows(both, "place", "sex", "hired")


@pytest.mark.parametrize(("women", "differs"), [((630, 140), False), ((900, 60), True)])
def test_a_ratio_is_said_to_differ_by_job_only_if_it_does(tmp_path, women, differs):
    # Men: 90% and 20%. Women: 0.7 of that in both, though the odds ratios are 0.19 and 0.65.
    cells = [(job, "F", x, 1000 - x) for job, x in zip("XY", women, strict=True)]
    frame = outcomes(*cells, ("X", "M", 900, 100), ("Y", "M", 200, 800))
    _, saved = summary(tmp_path, frame, auditlib.like_for_like, by="place")
    assert any("uneven" in f.get("notes", ()) for f in saved["findings"]) == differs


def test_a_place_called_na_is_warned_of(tmp_path):
    frame = outcomes(*((place, sex, 50, 50) for place in ("NA", "EU") for sex in "FM"))
    audit = auditlib.open_audit(write_audit(tmp_path, frame, by="place"))
    assert "na_as_name" in [own.code for own in audit.tally.warnings]


def test_a_gap_among_records_that_name_no_job_is_not_put_down_to_the_mix(tmp_path):
    cells = [(job, sex, h, 100) for job in "XY" for sex in "FM" for h in (0, 1)]
    cells += [("", "F", 1, 100), ("", "F", 0, 400), ("", "M", 1, 400), ("", "M", 0, 100)]
    frame = rows(cells, "job", "sex", "hired")
    text, saved = summary(tmp_path, frame, auditlib.like_for_like, by="job")
    assert "mix of" not in str(saved["findings"]) and "pools the data" not in text
    assert "is not given, so they may not share one" in str(saved["findings"])


@pytest.mark.parametrize("controls", [[], ["score"]])
def test_a_markup_in_one_channel_is_found_there_at_its_own_size(controls):
    rng, n = np.random.default_rng(0), 4_000
    frame = pd.DataFrame(
        {"g": rng.choice([*"AAB"], n), "channel": rng.choice(["Broker", "Shop"], n)}
    )
    frame["score"] = rng.normal(size=n).round(3)
    markup = np.where(frame.channel == "Broker", 0.25, 0) * (frame.g == "B")
    frame["price"] = (5 - 0.3 * frame.score + markup + rng.normal(0, 0.4, n)).round(3)
    amount = {"column": "price", "higher_is_better": False}
    tally = auditlib.tally_frame(frame, "g", amount=amount, controls=controls, by="channel")
    gaps = auditlib.amount_gaps(tally, "g")
    metric = "adjusted_amount_difference" if controls else "amount_difference"
    for channel, own in frame.groupby("channel"):
        fit = smf.ols(" + ".join(["price ~ g", *controls]), own).fit(cov_type="HC3")
        [e] = [e for e in gaps.estimates if (e.metric, e.within) == (metric, {"stratum": channel})]
        assert [e.value, e.low] == pytest.approx([fit.params.iloc[1], fit.conf_int().iloc[1, 0]])
    [found] = [f for f in auditlib.judge(gaps).items if f.within]
    assert found.within == {"stratum": "Broker"} and found.text.startswith("Within “Broker”, ")


def test_the_rate_of_those_of_unknown_group_is_that_of_the_people_just_counted(tmp_path):
    cells = [("F", "X", 1, 300), ("M", "X", 0, 300), ("", "X", 0, 40), ("F", "", 1, 60)]
    frame = rows([*cells, ("F", "", "", 10)], "sex", "caste", "hired")
    text, _ = summary(tmp_path, frame, attributes={"sex": "sex", "caste": "caste"})
    assert "For 110 (15.5%), a group is unknown. Of the 100 of them with a result, 60.0%" in text
    assert "against 50.0% of the rest" in text


def test_the_summary_states_a_filter(tmp_path):
    cells = [
        (sex, hired, via, 50) for sex in "FM" for hired in (0, 1) for via in ("Broker", "Shop")
    ]
    text, _ = summary(
        tmp_path, rows(cells, "sex", "hired", "via"), data={"where": {"via": "Broker"}}
    )
    assert "It is limited to records where via is Broker." in text


@pytest.mark.parametrize(("lacking", "warned"), [(10, False), (150, True)])
def test_a_truth_that_is_known_less_often_after_one_decision_is_warned_of(lacking, warned):
    cells = [(sex, hired, good, 100) for sex in "FM" for hired in (0, 1) for good in (0, 1)]
    frame = rows([*cells, ("F", 0, None, lacking)], "sex", "hired", "good")
    errors = auditlib.error_rates(
        auditlib.tally_frame(frame, "sex", decision="hired", truth="good"), "sex"
    )
    assert [own.code for own in errors.warnings] == ["truth_missing_unevenly"] * warned


@pytest.mark.parametrize(
    "footer",
    [
        "Total records: 2",
        "Record count: 2",
        "Total: 2",
        "Rows = 2",
        "*** End of report ***",
        "Confidential",
    ],
)
def test_a_footer_stands_for_nobody(tmp_path, footer):
    records = read(tmp_path, f"id,sex,hired\n1,F,1\n2,M,0\n{footer}\n")
    assert records.rows == 2 and [step.reason for step in records.set_aside] == ["Footers"]


def test_keeping_the_latest_asks_before_it_loses_a_pass(tmp_path):
    content = "id,sex,hired,day\n1,F,yes,2026-01-01\n1,F,left,2026-01-09\n2,M,yes,2026-01-01\n"
    content += "3,M,left,2026-01-01\n3,M,no,2026-01-02\n"
    decision = {"column": "hired", "positive": "yes", "negative": "no", "unknown": "left"}
    for keep, expected in (("latest", [("rows.superseded", 1)]), ("best", [])):
        data = {"date": "day", "one_per": {"columns": "id", "keep": keep}}
        records = read(tmp_path, content, data=data, decision=decision)
        assert [(q.id, q.people) for q in records.tally.questions] == expected


def test_a_column_that_a_failed_join_left_empty_names_the_join(tmp_path):
    (tmp_path / "prices.csv").write_text("id,pay\n1,50\n2,60\n")
    with pytest.raises(InputError, match="only if case or form is ignored"):
        join = [{"path": "prices.csv", "key": "id"}]
        read(tmp_path, "id,sex,hired\n001,F,1\n002,M,1\n", data={"join": join}, amount="pay")


def test_classes_of_risk_run_from_low_and_can_be_unknown(tmp_path):
    content = "sex,hired,Risk level\nF,1,Low\nM,0,High\nM,0,Not scored\n"
    tiers = {"column": "Risk level", "order": ["Low", "High"], "unknown": "not scored"}
    records = read(tmp_path, content, tiers=tiers)
    assert not asked(records) and records.tally.facts["tier"].isna().sum() == 1
    assert "order.tiers" in asked(read(tmp_path, content, tiers=tiers | {"order": ["High", "Low"]}))
