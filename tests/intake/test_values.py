"""What the values in a file are taken to mean, and the warnings about them."""

import pandas as pd
import pytest
from helpers import rates, read

from auditlib.errors import InputError

BOTH = {"sex": "sex", "race_ethnicity": "race"}


def column(values, name="sex"):
    return pd.DataFrame({name: values, "hired": 1})


def sizes(records, by):
    return {label: n for label, (_, n) in rates(records, by).items() if n}


def codes(records):
    return [warning.code for warning in records.tally.warnings]


@pytest.mark.parametrize(
    ("yes", "no"),
    [
        ("1.0", "0.0"),
        ("Y", "N"),
        ("TRUE", "False"),
        (" Hired ", "Rejected"),
        ("selected", "declined"),
        ("promoted", "no"),
    ],
)
def test_common_outcomes_need_no_setting(tmp_path, yes, no):
    records = read(tmp_path, f"sex,hired\nF,{yes}\nF,{no}\nF,\nF,n/a\n")
    assert rates(records) == {"Female": (1, 2)}


STATUSES = "sex,hired\nF,advanced\nF,Advanced\nF,withdrew\nM,on hold\nM,\n"


def test_other_outcomes_are_listed_with_counts_and_the_line_to_add(tmp_path):
    with pytest.raises(InputError, match=r'(?s)"Advanced" \(2\), "on hold" \(1\).*positive: \['):
        read(tmp_path, STATUSES)


def test_with_positive_every_other_value_is_negative_and_the_reading_is_kept(tmp_path):
    records = read(tmp_path, STATUSES, decision={"column": "hired", "positive": ["advanced"]})
    assert rates(records) == {"Male": (0, 1), "Female": (2, 3)}
    read_as = {r.text: r.meaning for r in records.readings if r.column == "hired"}
    assert (read_as["withdrew"], read_as[""]) == ("Unfavourable", None)
    decision = {"column": "hired", "positive": "advanced", "unknown": "on hold"}
    assert rates(read(tmp_path, STATUSES, decision=decision))["Male"] == (0, 0)


def test_a_misspelt_positive_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r'no row has that value.*Did you mean "Advanced"'):
        read(tmp_path, STATUSES, decision={"column": "hired", "positive": ["advansed"]})


def test_an_outcome_that_may_be_upside_down_is_not_passed_in_silence(tmp_path):
    assert "outcome_direction" in codes(read(tmp_path, "sex,rejected\nF,1\n", decision="rejected"))
    with pytest.raises(InputError, match="bad result"):
        read(
            tmp_path, "sex,x\nF,hired\nF,rejected\n", decision={"column": "x", "favourable": False}
        )
    upside_down = read(tmp_path, "sex,hired,t\nF,1,0\nF,0,1\n", truth="t")
    assert "truth_direction" in codes(upside_down)


def test_someone_missing_one_attribute_stays_in_the_other_table(tmp_path):
    text = "sex,race,hired\n" + "F,White,1\nF,,0\nM,White,1\n" * 5
    assert rates(read(tmp_path, text, attributes=BOTH)) == {"Male": (5, 5), "Female": (5, 10)}
    strict = read(tmp_path, text, attributes=BOTH, method={"unknowns": "all_tables"})
    assert rates(strict)["Female"] == (5, 5)


def test_spellings_merge_and_other_labels_stay_as_typed(tmp_path):
    records = read(
        tmp_path,
        column(
            [
                "Female.",
                "female ",
                "\N{FULLWIDTH LATIN CAPITAL LETTER F}",
                "Non-binary",
                "non binary",
                "Non-binary",
            ]
        ),
    )
    assert sizes(records, "sex") == {"Female": 3, "Non-binary": 3}
    renamed = read(tmp_path, column(["F", "Woman"]), attributes={"Gender": "sex"})
    assert sizes(renamed, "Gender") == {"Female": 2}
    labels = ["None", "No", "1", "2", "007", "7", "A-", "A"]
    records = read(tmp_path, column(labels * 5, "x"), attributes={"religion": "x"})
    assert sizes(records, "religion") == dict.fromkeys(labels, 5)


def test_unknown_spellings_are_listed_and_one_can_be_kept(tmp_path):
    unknown = ["Unknown", "NA", "?", "Declined", "Prefer not to say"]
    records = read(tmp_path, column([*unknown, "F"]))
    assert {r.text for r in records.readings if r.meaning is None} == set(unknown)
    kept = read(
        tmp_path, column(unknown), attributes={"sex": {"column": "sex", "keep": "Declined"}}
    )
    assert sizes(kept, "sex") == {"Declined": 1}


RACES = [
    "black",
    "Latino",
    "White (Not Hispanic or Latino)",
    "Non-Hispanic White",
    "Asian",
    "NHPI",
    "MENA",
]


def test_races_take_each_frameworks_labels(tmp_path):
    frame = column(RACES + ["MENA"] * 4, "race").assign(sex="F")
    city = read(tmp_path, frame, attributes=BOTH, framework="nyc_ll144")
    assert sizes(city, "race_ethnicity") == {
        "Hispanic or Latino": 1,
        "White": 2,
        "Black or African American": 1,
        "Native Hawaiian or Pacific Islander": 1,
        "Asian": 1,
        "MENA": 5,
    }
    assert rates(city, ["sex", "race_ethnicity"])["Male / Asian"] == (0, 0)
    federal = read(tmp_path, frame, attributes=BOTH, framework="eeoc_guidelines")
    assert sizes(federal, "race_ethnicity")["Asian or Pacific Islander"] == 2


def test_the_audit_file_can_map_and_band(tmp_path):
    mapped = {"sex": {"column": "sex", "labels": {"Female": [2], "Male": 1}}}
    assert sizes(read(tmp_path, column([1, 2, 2]), attributes=mapped), "sex") == {
        "Male": 1,
        "Female": 2,
    }
    ages = column(["39.9", "40", "61", "40+", "", "24", "999"], "age")
    age = {"column": "age", "unknown": 999}
    assert sizes(read(tmp_path, ages, attributes={"age": age}, framework="adea"), "age") == {
        "Under 40": 2,
        "40 and over": 3,
    }
    banded = read(tmp_path, ages[:3], attributes={"age": {"column": "age", "bands": [40, 60]}})
    assert list(sizes(banded, "age")) == ["Under 40", "40 to under 60", "60 and over"]
    with pytest.raises(InputError, match="outside 0 to 125"):
        read(tmp_path, column([999], "age"), attributes={"age": "age"}, framework="adea")


def test_hispanic_yes_outranks_race(tmp_path):
    text = "race,h,hired\nWhite,Yes,1\n,Y,1\nWhite,No,1\nAsian,,1\n,No,1\n"
    records = read(
        tmp_path, text, attributes={"race_ethnicity": {"column": "race", "hispanic": "h"}}
    )
    assert sizes(records, "race_ethnicity") == {"Asian": 1, "Hispanic or Latino": 2, "White": 1}


@pytest.mark.parametrize("rows", [12, 5_000])
def test_an_id_as_an_attribute_names_the_column_and_no_value(tmp_path, rows):
    with pytest.raises(InputError, match='"ref"') as error:
        read(tmp_path, column([f"Z{i}" for i in range(rows)], "ref"), attributes={"sex": "ref"})
    assert "Z1" not in str(error.value)


@pytest.mark.parametrize("count", ["-1", "2.5", ""])
def test_a_count_must_be_a_whole_number(tmp_path, count):
    with pytest.raises(InputError, match="whole number"):
        read(tmp_path, f"sex,hired,n\nF,1,{count}\n", data={"count": "n"})


def test_a_row_of_totals_is_not_a_group(tmp_path):
    with pytest.raises(InputError, match="twice"):
        read(tmp_path, "sex,hired,n\nF,1,2\nM,1,3\nTotal,1,5\n", data={"count": "n"})


FILTERED = """id,sex,hired,site,on,n
a,F,1,NYC,2026-01-05,2
b,female,0,nyc ,2026-02-05,3
c,M,1,LA,2026-03-05,5

"""


@pytest.mark.parametrize(
    ("where", "people"),
    [
        ({"site": "NYC"}, 5),
        ({"site": {"exclude": "nyc"}}, 5),
        ({"sex": ["Female"]}, 5),
        ({"on": {"min": "2026-02-05"}}, 8),
        ({"n": {"min": 2, "max": 3}}, 5),
        ({"site": "NYC", "id": {"exclude": "a"}}, 3),
    ],
)
def test_where_selects_rows_and_the_ledger_adds_up(tmp_path, where, people):
    records = read(tmp_path, FILTERED, data={"where": where, "count": "n", "id": "id"})
    assert records.tally.count.sum() == people
    assert people + sum(step.people for step in records.set_aside) == 10
    assert records.rows + sum(step.rows for step in records.set_aside) == 4
    assert not any(step.reason.endswith(" a") for step in records.set_aside)  # no ID is printed


def test_a_misspelt_filter_is_noticed(tmp_path):
    with pytest.raises(InputError, match='"NYX", but no row'):
        read(tmp_path, FILTERED, data={"where": {"site": ["LA", "NYX"]}})
    assert "unused_filter" in codes(
        read(tmp_path, FILTERED, data={"where": {"site": {"exclude": "NYX"}}})
    )


@pytest.mark.parametrize(
    ("people", "unknown", "end", "expected"),
    [
        (999, 0, "2026-12-31", ["low_row_count"]),
        (1000, 199, "2026-06-30", []),
        (1000, 200, "2026-06-30", ["high_unknown_rate"]),
        (9999, 0, "2026-03-30", ["under_3_months"]),
        (10_000, 0, "2026-03-30", []),
        (4999, 0, "2026-03-31", ["under_6_months"]),
        (5000, 0, "2026-06-29", []),
        (5000, 0, None, ["unknown_period"]),
    ],
)
def test_size_warnings_at_their_edges(tmp_path, people, unknown, end, expected):
    data = {"count": "n"} | ({"period": {"start": "2026-01-01", "end": end}} if end else {})
    text = f"sex,hired,n\nF,1,{people - unknown}\n,1,{unknown}\n"
    assert codes(read(tmp_path, text, data=data)) == expected


def test_warnings_about_ids_scores_and_personal_columns(tmp_path):
    text = (
        "id,sex,hired,model_score,contact,Last Name,tax,cell\n"
        "Ann Poe,F,1,0.2,ann@example.org,Poe,078-05-1120,212-555-0100\n"
        "ann poe,M,1,1.5,bo@example.org,Roe,219-09-9999,(212) 555-0101\n"
    )
    records = read(
        tmp_path, text, data={"id": "id"}, score={"column": "model_score", "cutoff": 0.5}
    )
    messages = {warning.code: warning.message for warning in records.tally.warnings}
    assert {"duplicate_ids", "score_out_of_range", "decision_contradicts_cutoff"} <= set(messages)
    for name in ("id", "contact", "Last Name", "tax", "cell"):
        assert f'"{name}"' in messages["personal_identifiers"]
    assert not any(value in str(messages) for value in ("Poe", "example.org", "1120", "555"))


def test_letter_codes_are_not_merged_for_both_looking_like_no(tmp_path):
    text = "sex,hired,type\nF,F,F\nF,N,N\nF,P,P\n"
    decision = {"column": "hired", "positive": "F"}
    assert rates(read(tmp_path, text, decision=decision)) == {"Female": (1, 3)}
    assert read(tmp_path, text, decision=decision, data={"where": {"type": "F"}}).rows == 1
    mixed = read(
        tmp_path, "sex,hired\nF,yes\nF,Y\nF,TRUE\n", decision={"column": "hired", "positive": "yes"}
    )
    assert (rates(mixed), "outcome_values" in codes(mixed)) == ({"Female": (2, 3)}, True)


def test_north_america_is_a_place(tmp_path):
    records = read(tmp_path, "sex,hired,region\nF,1,NA\nF,1,\n", by="region")
    assert list(records.tally.split("stratum")) == ["NA", "(not given)"]


def test_a_note_in_an_outcome_column_is_not_printed(tmp_path):
    text = "sex,hired\n" + "F,Hired\n" * 20 + "F,No - told jo@example.org\n"
    records = read(tmp_path, text, decision={"column": "hired", "positive": "Hired"})
    assert (rates(records), "example.org" in str(records.readings)) == ({"Female": (20, 21)}, False)


def test_one_groups_missing_scores_and_a_reversed_truth_are_noticed(tmp_path):
    text = "sex,s,t,n\nF,,1,9\nF,9,1,1\nM,1,0,50\nM,8,1,50\n"
    score = {"column": "s", "higher_is_better": False}
    records = read(tmp_path, text, decision=None, score=score, truth="t", data={"count": "n"})
    assert {"high_missing_outcomes", "truth_direction"} <= set(codes(records))


def test_a_risk_score_read_as_a_good_one_is_noticed(tmp_path):
    text, decision = "sex,flag,s\nF,1,90\nF,0,10\n", {"column": "flag", "favourable": False}
    assert "outcome_direction" in codes(read(tmp_path, text, decision=decision, score="s"))
    score = {"column": "s", "higher_is_better": False}
    assert "outcome_direction" not in codes(read(tmp_path, text, decision=decision, score=score))


@pytest.mark.parametrize(
    ("sizes", "settings", "message"),
    [
        ((201, 1), {}, "over 200 different values"),
        ((2, 5_001), {"by": "b"}, "over 5,000 different values"),
        (
            (40, 27),
            {"attributes": {"x": "sex", "y": "b"}, "intersections": [["x", "y"]]},
            "1,080 groups",
        ),
        ((101, 1_000), {"by": "b"}, "the limit is 100,000"),
    ],
)
def test_too_many_groups_or_strata_are_refused(tmp_path, sizes, settings, message):
    rows = [(f"g{i % sizes[0]}", f"b{i % sizes[1]}", 1, 50) for i in range(max(sizes))]
    frame = pd.DataFrame(rows, columns=["sex", "b", "hired", "n"])
    with pytest.raises(InputError, match=message):
        read(tmp_path, frame, data={"count": "n"}, **settings)
