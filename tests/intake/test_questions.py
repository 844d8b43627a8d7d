"""Open questions about values, their answers, and what they do to a report."""

import json
import re
import tempfile
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
import yaml
from helpers import (
    PUBLISHED,
    Run,
    asked,
    command,
    higher,
    needs_published_data,
    rates,
    read,
    write_audit,
)
from hypothesis import given, settings
from hypothesis import strategies as st

import auditlib
from auditlib import InputError
from auditlib.resources import EXAMPLES

RACE = {"attributes": {"race_ethnicity": "race"}}
WITHDRAWN = "sex,status,n\n" + "".join(
    f"{sex},Advanced,{n}\n{sex},Rejected,{n}\n{sex},Withdrew,{1000 - 2 * n}\n"
    for sex, n in (("Male", 480), ("Female", 300))
)
STATUS = {"data": {"count": "n"}, "decision": {"column": "status", "positive": ["Advanced"]}}


def races(folder, *cells, **settings):
    frame = pd.DataFrame({"race": cells, "hired": 1})
    records = read(folder, frame, **RACE | settings)
    return {label: n for label, (_, n) in rates(records, "race_ethnicity").items()}, asked(records)


@pytest.mark.parametrize(
    "text", ["I do not wish to answer. (United States of America)", "Race Not Available"]
)
def test_a_known_way_of_saying_unknown_is_no_group(tmp_path, text):
    assert races(tmp_path, "White", "Asian", text) == ({"Asian": 1, "White": 1}, {})


def test_any_other_label_asks_and_each_offered_line_answers(tmp_path):
    cells = "White", "Asian", "Rather not"
    assert races(tmp_path, *cells)[1] == {"labels.race_ethnicity": 1}
    [question] = read(tmp_path, pd.DataFrame({"race": cells, "hired": 1}), **RACE).tally.questions
    lines = [
        re.findall("`(.*?)`", own)[1].replace("ITS LABEL", "White") for own in question.answers
    ]
    expected = [{"White": 1}, {"Rather not": 1, "White": 1}, {"White": 2}]
    for line, groups in zip(lines, expected, strict=True):
        mapped = {"race_ethnicity": {"column": "race", **yaml.safe_load(line)}}
        assert races(tmp_path, *cells, attributes=mapped) == ({"Asian": 1} | groups, {})


@pytest.mark.parametrize(
    ("name", "values", "doubted"),
    [
        ("sex", "1 2 9", ["1", "2", "9"]),
        ("sex", "H M", ["H", "M"]),
        ("sex", "F M Non-binary", []),
        ("age", "25-34 <25 >74 65+ 8888", []),
        ("age", "25-34 999", ["999"]),
        ("religion", "None Sikh Jain", []),
        ("religion", "None Sikh 99 Withheld", ["99", "Withheld"]),
    ],
)
def test_which_labels_are_in_doubt(tmp_path, name, values, doubted):
    frame = pd.DataFrame({"g": values.split(), "hired": 1})
    questions = read(tmp_path, frame, attributes={name: "g"}).tally.questions
    assert [value for question in questions for value in question.values] == doubted


def test_several_races_in_any_order_and_with_any_separator(tmp_path):
    cells = ["White, Asian", "Asian;White", "Black or African American | White", "Asian/White"]
    cells += ["White and Black/African American", "White\nAsian", "['Asian', 'White']"]
    found = races(tmp_path, *cells, "White, Hispanic", "White; Caucasian", framework="custom")
    assert found == ({"Hispanic or Latino": 1, "Two or More Races": 7, "White": 1}, {})
    assert races(tmp_path, "White", "White, Martian")[1] == {"labels.race_ethnicity": 1}


ETHNIC = pd.DataFrame(
    {
        "race": ["White"] * 5 + ["Asian"] * 2,
        "Q7": ["Hispanic or Latino"] * 2 + ["Not Hispanic or Latino"] * 5,
        "p_hispanic": [0.9, 0.8, 0.1, 0.2, 0, 0, 1],
        "again": ["Caucasian"] * 5 + ["Asian"] * 2,
        "hired": [0, 0, 1, 1, 1, 1, 0],
    }
)


def test_an_unmapped_column_is_judged_by_its_values(tmp_path, capsys):
    assert asked(read(tmp_path, ETHNIC, **RACE)) == {"column.q7": 2}
    command(capsys, "init", tmp_path / "data.csv", "--out", tmp_path / "drafted.yml")
    tally = auditlib.open_audit(tmp_path / "drafted.yml").tally
    assert not tally.questions
    assert tally.count[tally.groups.race_ethnicity == "Hispanic or Latino"].sum() == 2


def test_the_readings_give_the_files_own_counts_and_then_the_combining(tmp_path):
    mapped = {"race_ethnicity": {"column": "race", "hispanic": "Q7"}}
    readings = read(tmp_path, ETHNIC, attributes=mapped).readings
    assert [(r.column, r.meaning, r.people) for r in readings if r.text == "White"] == [
        ("race", "White", 5),
        ("race, where Q7 says so", "Hispanic or Latino", 2),
    ]


def test_an_ethnicity_in_codes_asks_and_can_be_given_labels(tmp_path):
    frame = pd.DataFrame({"race": "White", "e": ["H", "N", "Ethnicity Not Available"], "hired": 1})
    own = {"column": "race", "hispanic": "e"}
    assert asked(read(tmp_path, frame, attributes={"race_ethnicity": own})) == {
        "ethnicity.race_ethnicity": 1
    }
    labelled = {"race_ethnicity": own | {"labels": {"Hispanic or Latino": "H"}}}
    records = read(tmp_path, frame, attributes=labelled)
    assert rates(records, "race_ethnicity") == {"Hispanic or Latino": (1, 1), "White": (2, 2)}


def test_a_withdrawal_asks_and_as_unknown_leaves_no_gap(tmp_path):
    assert asked(read(tmp_path, WITHDRAWN, **STATUS)) == {"outcomes.decision": 440}
    for setting, women in (("unknown", (300, 600)), ("negative", (300, 1000))):
        decision = STATUS["decision"] | {setting: ["Withdrew"]}
        records = read(tmp_path, WITHDRAWN, **STATUS | {"decision": decision})
        assert (rates(records)["Female"], asked(records)) == (women, {})


def test_a_hint_never_picks_the_favourable_value(tmp_path):
    with pytest.raises(InputError, match=r"positive: \[A VALUE"):
        read(tmp_path, "sex,hired\nM,Regret\nM,Regret\nF,Offer\n")


def test_a_column_about_leaving_asks_which_way_is_good(tmp_path):
    text = "sex,left_company\nM,1\nM,0\nF,0\n"
    assert asked(read(tmp_path, text, decision="left_company")) == {"direction.decision": 3}
    assert (
        asked(read(tmp_path, text, decision={"column": "left_company", "favourable": "no"})) == {}
    )


def test_a_published_table_of_people_and_those_selected(tmp_path):
    text, data = "sex,people,hired\nMale,30,1\nFemale,12,0\n", {"count": "people"}
    assert asked(read(tmp_path, text, data=data)) == {"counts.decision": 42}
    records = read(tmp_path, text, data=data, decision={"count": "hired"})
    assert (rates(records), asked(records)) == ({"Male": (1, 30), "Female": (0, 12)}, {})
    with pytest.raises(InputError, match="wrong way round"):
        read(tmp_path, text.replace("12,0", "12,13"), data=data, decision={"count": "hired"})


def test_published_scoring_rates_give_a_ratio(tmp_path):
    mapped = {"data": {"count": "n"}, "decision": None, "score": {"count_above_median": "above"}}
    run = Run(write_audit(tmp_path, "sex,n,above\nMale,100,60\nFemale,100,45\n", **mapped))
    assert run.figure("scoring_impact_ratio", sex="Female")["value"] == 0.75
    flags = "sex,n,above\nMale,60,1\nMale,40,0\nFemale,45,1\nFemale,55,0\n"
    assert asked(read(tmp_path, flags, **mapped)) == {"counts.score": 200}


@pytest.mark.parametrize("first", ["a@example.org,Female,Hired", "7,Female,Hired"])
def test_a_persons_row_is_never_a_header(tmp_path, first, capsys):
    text = f"{first}\n8,Male,Hired\n9,Female,Rejected\n"
    with pytest.raises(InputError, match="no header"):
        read(tmp_path, text, attributes={"sex": "Female"}, decision="Hired")
    status, printed = command(capsys, "init", tmp_path / "data.csv", "--out", tmp_path / "a.yml")
    assert (status, "example.org" in printed) == (2, False)


@pytest.mark.parametrize(
    ("text", "mapped", "question"),
    [
        ("sex,hired,Headcount\nM,1,40\nM,0,9\nF,1,5\nF,0,30", {}, {"column.headcount": 4}),
        ("race,Ethnicity,hired\nWhite,H,1\nWhite,N,0", RACE, {"column.ethnicity": 2}),
        ("sex,hired\nM,Hired\nF,\nF,", {}, {"outcomes.decision": 2}),
        ("sex,hired\nM,Hired\nF,", {"decision": {"column": "hired", "negative": [""]}}, {}),
        (
            "sex,hired\nM,Hired\nF,Offer accepted",
            {"decision": {"column": "hired", "positive": "Hired"}},
            {"outcomes.decision": 1},
        ),
        ("sex,Rank\nM,1\nF,2", {"decision": None, "score": "Rank"}, {"direction.score": 2}),
        ("sex,s\nM,50\nF,96\nF,-999", {"decision": None, "score": higher("s")}, {"codes.score": 1}),
        ("sex,s\nM,50\nF,960\nF,999", {"decision": None, "score": higher("s")}, {}),
        (
            "sex,race,n,hired\nM,,60,9\nM,White,30,4\nM,Asian,30,5\nF,White,30,2",
            {
                "data": {"count": "n"},
                "decision": {"count": "hired"},
                "attributes": {"sex": "sex", "race": "race"},
            },
            {"rows.margins": 150},
        ),
    ],
)
def test_a_layout_with_two_readings_asks(tmp_path, text, mapped, question):
    assert asked(read(tmp_path, text, **mapped)) == question


@pytest.mark.parametrize("value", ["write to ann@example.org", "Given Surname", "03/14/1988"])
def test_a_question_never_shows_an_identifier(tmp_path, value):
    text = "sex,hired\n" + "M,Yes\nF,No\n" * 20 + f"F,{value}\n"
    [question] = read(
        tmp_path, text, decision={"column": "hired", "positive": "Yes"}
    ).tally.questions
    assert value not in json.dumps(question.to_json())


def test_an_open_question_makes_a_draft_until_it_is_answered(tmp_path):
    complete = yaml.safe_load((EXAMPLES / "hiring/audit.yml").read_text("utf-8"))
    del complete["report"]
    frame = pd.read_csv(EXAMPLES / "hiring" / complete["data"]["path"], keep_default_na=False)
    frame.loc[frame.index[frame.race_ethnicity == "White"][:100], "sex"] = "Rather not"
    frame.to_csv(tmp_path / complete["data"]["path"], index=False)

    def run(**more):
        (tmp_path / "audit.yml").write_text(yaml.safe_dump(complete | more, sort_keys=False))
        done = Run(tmp_path / "audit.yml")
        return done, {own["id"]: own["status"] for own in done.results["obligations"]}

    draft, pending = run()
    sexes = {"sex": {"column": "sex", "keep": "Rather not"}}
    final, answered = run(attributes=complete["attributes"] | sexes)
    assert (draft.results["status"], final.results["status"]) == ("draft", "final")
    assert [(q["id"], q["values"], q["people"]) for q in draft.results["questions"]] == [
        ("labels.sex", ["Rather not"], 100)
    ]
    assert draft.text.index("Open question.") < draft.text.index("Synthetic data.")
    assert all(finding["provisional"] for finding in draft.results["findings"])
    assert "has 1 open question" in json.dumps(draft.document.public())
    changed = {(pending[name], now) for name, now in answered.items() if pending[name] != now}
    assert changed == {("partly_met", "met")}


def test_check_shows_the_reading_and_exits_1_while_a_question_is_open(tmp_path, capsys):
    path = write_audit(tmp_path, WITHDRAWN, **STATUS)
    status, printed = command(capsys, "check", path)
    assert (status, 'add `unknown: ["Withdrew"]`' in printed) == (1, True)
    assert "status Withdrew Unfavourable 440" in printed
    found = json.loads(command(capsys, "check", path, "--json")[1])
    assert set(found["questions"][0]) == {"id", "message", "column", "values", "people"}
    answered = STATUS | {"decision": STATUS["decision"] | {"negative": "Withdrew"}}
    assert command(capsys, "check", write_audit(tmp_path, WITHDRAWN, **answered))[0] == 0


def test_an_unexpected_fault_has_its_own_status_and_a_file_of_details(tmp_path, capsys):
    with (
        patch("auditlib.settings.audit.load_audit", side_effect=KeyError("lost")),
        patch.object(tempfile, "tempdir", str(tmp_path)),
    ):
        status, printed = command(capsys, "check", "audit.yml")
    [details] = tmp_path.iterdir()
    assert (status, str(details) in printed, "Traceback" in printed) == (70, True, False)
    assert "KeyError: 'lost'" in details.read_text()


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/audit.yml")), ids=lambda p: p.parent.name)
def test_an_example_asks_nothing(path, capsys):
    assert command(capsys, "check", path)[0] == 0


@needs_published_data
@pytest.mark.parametrize(
    ("file", "attributes", "outcome"),
    [
        ("berkeley_admissions", {"sex": "sex"}, {"decision": "admitted", "by": "department"}),
        ("resume_callbacks", {"sex": "sex", "race": "race"}, {"decision": "callback"}),
        (
            "gpt35_resume_rankings",
            {"sex": "sex", "race": "race"},
            {"decision": {"column": "ranked_first", "favourable": True}},
        ),
        ("cps1985_wages", {"sex": "gender"}, {"decision": None, "score": higher("wage")}),
        ("cps1985_wages", {"sex": "gender"}, {"decision": None, "amount": "wage"}),
        (
            "compas",
            {"sex": "sex", "race": "race"},
            {"decision": {"column": "predicted_higher_risk", "favourable": False}},
        ),
    ],
)
def test_a_published_data_set_asks_nothing(tmp_path, file, attributes, outcome):
    name = str(PUBLISHED / f"{file}.csv")
    assert asked(read(tmp_path, None, name=name, attributes=attributes, **outcome)) == {}


@needs_published_data
def test_the_public_mortgage_file_goes_from_init_to_its_known_counts(tmp_path, capsys):
    path = tmp_path / "audit.yml"
    command(capsys, "init", PUBLISHED / "hmda_2024_one_lender.csv", "--out", path)
    draft = path.read_text()
    assert "3 denied; 4 withdrawn" in " ".join(draft.replace("#", "").split())
    for blank, filled in {
        "  positive:": "  positive: [1, 2]",
        "  favourable:": "  favourable: true",
        "  negative:": "  negative: [3]",
        "\n  unknown:": "\n  unknown: [4, 5, 6, 7, 8]",
    }.items():
        draft = draft.replace(blank, filled)
    path.write_text(draft)
    assert {value for q in auditlib.open_audit(path).questions for value in q.values} >= {"Joint"}
    path.write_text(draft.replace("    unknown:", "    unknown: [Joint, Free Form Text Only]"))
    audit = auditlib.open_audit(path)
    assert [question.id for question in audit.questions] == ["public.small_groups"]
    assert rates(audit, "race_ethnicity").items() >= {
        ("White", (220, 291)),
        ("Hispanic or Latino", (117, 191)),
        ("Asian", (60, 89)),
        ("Black or African American", (49, 67)),
    }


def relabel(column, old, new):
    return lambda rows, at: [
        [new if (i, c) == (column, old) else c for i, c in enumerate(row)] for row in rows
    ]


def insert(*row):
    return lambda rows, at: [*rows[:at], list(row), *rows[at:]]


def edit(column, change, every=False):
    def damaged(rows, at):
        return [
            [
                change(c) if j == column and i and (every or i == at) else c
                for j, c in enumerate(row)
            ]
            for i, row in enumerate(rows)
        ]

    return damaged


DAMAGES = [
    relabel(1, "Female", "Frau"),
    relabel(1, "Male", "1"),
    relabel(2, "Rejected", "Withdrew"),
    insert("Total", "", "", ""),
    insert("", "All", "Hired", ""),
    insert("(12 rows affected)"),
    insert("---", "---", "---", "---"),
    insert("ID", "Sex", "Result", "Note"),
    insert("", "", "", ""),
    edit(1, "\u200e{} ".format),
    edit(1, "{} (United States of America)".format, every=True),
    edit(1, lambda _: "Rather not"),
    edit(2, lambda _: "On hold"),
    edit(3, '"{}'.format),
    edit(3, '{}"'.format),
    edit(3, "{},".format, every=True),
    lambda rows, at: [*rows[1 : at + 1], rows[0], *rows[at + 1 :]] if at > 3 else rows,
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Male", "Female"]), st.booleans()), min_size=8, max_size=12
    ),
    st.lists(st.tuples(st.sampled_from(DAMAGES), st.integers(1, 8)), min_size=1, max_size=3),
)
def test_a_damaged_file_gives_the_same_counts_a_question_or_a_refusal(people, damages):
    people = [*people, ("Male", True), ("Female", False)]
    rows = [["id", "sex", "result", "note"]]
    rows += [[str(i), s, "Hired" if h else "Rejected", "ok"] for i, (s, h) in enumerate(people)]
    for damage, at in damages:
        rows = damage(rows, at)
    text, decision = "\n".join(map(",".join, rows)), {"column": "result", "positive": "Hired"}
    with tempfile.TemporaryDirectory() as folder:
        try:
            records = read(Path(folder), text, decision=decision)
        except InputError:
            return
    right = {
        sex: (people.count((sex, True)), people.count((sex, True)) + people.count((sex, False)))
        for sex in ("Male", "Female")
    }
    assert asked(records) or rates(records) == right
