"""Files as people save them give the clean file's result, or a message that names the cause."""

import datetime as dt
import gzip
import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import rates, read, write_audit
from hypothesis import given
from hypothesis import strategies as st

from auditlib.errors import InputError
from auditlib.intake import delimited, workbooks
from auditlib.intake.dates import DateReader
from auditlib.intake.keys import KeyColumn, count_repeats
from auditlib.intake.numbers import NumberReader
from auditlib.intake.records import load_records
from auditlib.settings.audit import load_audit

CLEAN = """sex,hired,score,town
Female,1,0.87,Zürich
Female,0,0.25,Besançon
Male,1,0.5,Köln
Male,1,0.75,Köln
"""
FRAME = pd.read_csv(io.StringIO(CLEAN))
TOWN = {"column": "town", "keep": ["Besançon", "Köln", "Zürich"]}
SETTINGS = {"score": "score", "attributes": {"sex": "sex", "town": TOWN}}


def workbook(**sheets):
    out = io.BytesIO()
    with pd.ExcelWriter(out, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
            writer.sheets[name]["A1"] = "Applicant export"
    return out.getvalue()


SAVED = {
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "decimal-commas.csv": CLEAN.replace(",", ";").replace(".", ","),
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "utf16.txt": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "latin1.csv": CLEAN.encode("latin-1"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "spaces.csv": CLEAN.replace(",", ", "),
    "title.csv": "Applicants, 2026\nExported today\n\n" + CLEAN,
    "sep.csv": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank-rows.csv": CLEAN.replace("\nMale", "\n\n,,,\n  \nMale") + "\n\n",
    "no-newline.csv": CLEAN.rstrip(),
    "header-case.csv": CLEAN.replace("sex,hired", "SEX , Hired"),
    "header-again.csv": CLEAN.replace("\nMale,1,0.5", "\nsex,hired,score,town\nMale,1,0.5"),
    "quoted.csv": FRAME.assign(note='a "b",\nc').to_csv(index=False, quoting=1),
    "index.csv": FRAME.to_csv(),
    "zipped.csv.gz": gzip.compress(CLEAN.encode("cp1252")),
    "book.xlsx": workbook(Notes=pd.DataFrame({"About": ["x"]}), Data=FRAME),
    "table.parquet": FRAME.astype(
        {"hired": bool, "sex": "category", "score": "float32"}
    ).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_result(tmp_path, name):
    records = read(tmp_path, SAVED[name], name=name, **SETTINGS)
    assert rates(records) == {"Male": (2, 2), "Female": (1, 2)}
    assert rates(records, "town") == {"Besançon": (0, 1), "Köln": (2, 2), "Zürich": (1, 1)}
    assert records.tally.scores.value.tolist() == [0.25, 0.5, 0.75, 0.87]
    assert records.tally.count.sum() == 4


def test_a_windows_letter_far_into_a_long_file(tmp_path):
    text = "sex,hired\n" + "Male,1\n" * 800_000 + "Féminin,0\n" * 5  # also more than one batch
    assert rates(read(tmp_path, text.encode("cp1252"))) == {
        "Male": (800_000, 800_000),
        "Féminin": (0, 5),
    }


def test_several_files_add_up_whatever_their_layout(tmp_path):
    (tmp_path / "part1.csv").write_text("sex,hired,s\nF,1,3\nM,0,1\n")
    (tmp_path / "part2.csv").write_text("s;Hired;Sex\n2,5;yes;female\n")
    records = read(tmp_path, None, name="part*.csv", score={"column": "s"})
    assert rates(records) == {"Male": (0, 1), "Female": (2, 2)}
    assert records.tally.groups.sex[records.tally.scores.row].tolist() == [
        "Male",
        "Female",
        "Female",
    ]


def test_two_sheets_of_records_need_a_choice(tmp_path):
    book = workbook(Spring=FRAME, Autumn=FRAME[:3])
    with pytest.raises(InputError, match=r'"Spring", "Autumn".*sheet: Spring'):
        read(tmp_path, book, name="b.xlsx")
    assert read(tmp_path, book, name="b.xlsx", data={"sheet": "autumn"}).rows == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "sex,hired\nF,1\n\nM,1,extra\n", "line 4: this row has 3 fields"),
        ("a.csv", "Title\nsex,hired\nF,1\nM\n", "line 4: this row has 1 field"),
        ("a.csv", 'sex,hired,note\nF,1,"open\nM,0,x\nM,0,y\n', "line 2: a quotation mark"),
        ("a.csv", 'sex,hired,note\nF,1,"a\nM,0,"b\nM,0,y\n', "line 2: a quotation mark"),
        ("a.csv", "", "is empty"),
        ("a.csv", "sex,hired", "no rows"),
        ("a.csv", "sex,hired\n,\n", "no rows"),
        ("a.csv", "Sx,hired\nF,1\n", 'Did you mean "Sx"'),
        ("a.csv", "sex,sex,hired\nF,M,1\n", '2 columns named "sex"'),
        ("a.csv", "sex,hired\nF," + "x" * 3_000_000, "over 1 MB"),
        ("a.csv", SAVED["book.xlsx"], "not a text file"),
        ("a.xlsx", CLEAN, "cannot be read"),
        ("a.parquet", CLEAN, "cannot be read"),
        ("a.csv.gz", gzip.compress(CLEAN.encode() * 50)[:-20], "cannot be read"),
        ("absent.csv", None, "no data file"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content, name=name)


def test_limits_on_workbooks_and_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1000)
    with pytest.raises(InputError, match="the limit"):
        read(tmp_path, SAVED["book.xlsx"], name="b.xlsx")
    with pytest.raises(InputError, match="columns, the limit"):
        read(tmp_path, "sex,hired" + ",x" * delimited.MAX_COLUMNS + "\n")


@pytest.mark.parametrize(
    ("texts", "options", "expected"),
    [
        (["0.5", "", "n/a", "nan", "inf", "-inf", "NA"], {}, [0.5] + [np.nan] * 6),
        (["87%", " 1e-2 ", "+3", "(2.5)", "\N{MINUS SIGN}4"], {}, [0.87, 0.01, 3, -2.5, -4]),
        (["1,234.5", "1,234", "$2,000,000"], {}, [1234.5, 1234, 2e6]),
        (["1.234,5", "1.234", "0,875", "1 000,5"], {}, [1234.5, 1234, 0.875, 1000.5]),
        (["1,234", "0,5"], {}, [1.234, 0.5]),
        (["1.234", "2.345"], {}, [1.234, 2.345]),
        (["1.234", "0.5"], {"semicolons": True}, [1.234, 0.5]),
        (["1,234"], {"decimal": "comma"}, [1.234]),
        (["1,234", "12"], {"whole": True}, [1234, 12]),
    ],
)
def test_numbers(texts, options, expected):
    np.testing.assert_array_equal(NumberReader("x", **options).read(pa.array(texts)), expected)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["1,234", "7"], {}, "decimal: comma"),
        (["1.234"], {"semicolons": True}, "decimal: comma"),
        (["1.000"], {"whole": True}, "decimal: comma"),
        (["0.5", "high"], {}, '"high"'),
        (["1,2,3"], {}, '"1,2,3"'),
    ],
)
def test_doubtful_numbers_are_not_guessed(texts, options, message):
    with pytest.raises(InputError, match=message):
        NumberReader("x", **options).read(pa.array(texts))


def days(*texts, order=None):
    column = pa.array(texts)
    found, which = DateReader("d", order, lambda: [column]).read(column)
    return found[which].tolist()


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-04", "2026/3/4", "20260304", "2026-03-04T23:59:00-05:00", "2026-03-04 09:00"),
        *("4 March 2026", "Mar 4, 2026", "04-Mar-26", "March 4th, 2026 at 3:15 PM", "46085"),
    ],
)
def test_dates(text):
    assert days(text, "") == [dt.date(2026, 3, 4), None]


def test_day_or_month_first_follows_the_column_or_the_setting():
    assert days("03/04/2026", "25/04/2026")[0] == dt.date(2026, 4, 3)
    assert days("3/4/26 1:00 PM", "4/25/26")[0] == dt.date(2026, 3, 4)
    assert days("03.04.2026", order="day_first") == [dt.date(2026, 4, 3)]
    for texts, message in {
        ("03/04/2026",): "date_order: day_first",
        ("25/04/2026", "04/25/2026"): "does not fit",
        ("March",): "should hold dates",
        ("2026-02-30",): "should hold dates",
    }.items():
        with pytest.raises(InputError, match=message):
            days(*texts)


@given(st.lists(st.lists(st.text("aAb1é ", max_size=20)), max_size=3))
def test_repeated_ids_match_a_python_set(batches):
    ids = [text.strip() for batch in batches for text in batch if text.strip()]
    hashes = [KeyColumn(pa.array(batch, pa.string())).exact for batch in [[], *batches]]
    assert count_repeats(np.concatenate(hashes)) == len(ids) - len(set(ids))


def test_dask_gives_the_same_counts_as_one_machine(tmp_path):
    distributed = pytest.importorskip("distributed")
    rng = np.random.default_rng(0)
    for part in range(4):
        columns = {
            "id": rng.integers(0, 900, 200),
            "sex": rng.choice(["F", "m", ""], 200),
            "s": rng.random(200),
        }
        pd.DataFrame(columns).to_csv(tmp_path / f"log{part}.csv", index=False)
    settings = {"name": "log*.csv", "decision": None, "score": {"column": "s", "cutoff": 0.6}}
    alone = read(tmp_path, None, data={"id": "id"}, **settings)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        data = {"id": "id", "scheduler": cluster.scheduler_address}
        spread = read(tmp_path, None, data=data, **settings)
        assert (
            sum(
                prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values()
            )
            == 4
        )
        (tmp_path / "log4.csv").write_text("id,sex,s\n1,F\n")
        with pytest.raises(InputError, match=r"log4\.csv, line 2"):
            load_records(load_audit(write_audit(tmp_path, None, data=data, **settings)))
    assert rates(spread) == rates(alone)
    assert (spread.tally.warnings, spread.readings, spread.files) == (
        alone.tally.warnings,
        alone.readings,
        alone.files,
    )
    np.testing.assert_array_equal(spread.tally.scores.value, alone.tally.scores.value)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("label", ["€5", "½", "Ñ"])
def test_a_lone_symbol_does_not_confuse_the_encoding(tmp_path, encoding, label):
    assert list(rates(read(tmp_path, ("sex,hired\n" + f"{label},1\n" * 40).encode(encoding)))) == [
        label
    ]
