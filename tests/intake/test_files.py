"""Files as programs export them give the right counts, a question or a refusal."""

import datetime as dt
import decimal
import uuid
from unittest.mock import patch

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import asked, command, rates, read, write_audit

import auditlib
from auditlib import InputError
from auditlib.intake import counting
from auditlib.publish import bundle

ROWS = "Male,1\nMale,1\nMale,0\nFemale,1\nFemale,0\nFemale,0\n"
CLEAN, RIGHT = "sex,hired\n" + ROWS, {"Male": (2, 3), "Female": (1, 3)}
SCORED = {"decision": None, "score": {"column": "s", "higher_is_better": True}}


def workbook(folder, change=None, name="d.xlsx", **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if change:
        change(book)
    book.save(folder / name)
    return {"content": None, "name": name}


def cells(text):
    return [[int(c) if c.isdigit() else c for c in line.split(",")] for line in text.splitlines()]


def ledger(records):
    return {step: rows for step, rows, _ in records.ledger}


@pytest.mark.parametrize("note", [0, 1, 2])
def test_stray_quotation_marks_that_swallow_rows_ask(tmp_path, note):
    def line(sex, hired, text):
        row = [sex, hired]
        row.insert(note, text)
        return ",".join(row) + "\n"

    text = line("sex", "hired", "note") + line("Male", "1", "ok") + line("Female", "0", '"good')
    text += line("Female", "0", "ok") * 5 + line("Female", "1", "5'11\"")
    assert asked(read(tmp_path, text)) == {"rows.quoted": 6}


def test_a_note_of_several_lines_asks_nothing(tmp_path):
    text = 'sex,hired,note\nMale,1,"Strong.\nCalm, clear, quick."\nFemale,0,ok\n'
    assert asked(read(tmp_path, text)) == {}


def test_a_row_of_data_is_never_taken_for_the_header(tmp_path, capsys):
    (tmp_path / "d.csv").write_text("Who,Where to\n" + "Female,Rejected\n" * 9 + "Male,Hired\n" * 3)
    command(capsys, "init", tmp_path / "d.csv", "--out", tmp_path / "a.yml")
    assert "sex: Who" in (tmp_path / "a.yml").read_text()


def test_rows_above_the_header_are_in_the_ledger_and_ask_if_they_are_full(tmp_path):
    titled = read(tmp_path, "Applicants\n\nAll sites\n" + CLEAN)
    assert ledger(titled) == {"Read": 8, "Above the header": -2, "Analysed": 6}
    assert asked(titled) == {}
    assert asked(read(tmp_path, ROWS + CLEAN)) == {"rows.above": 6}


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ("--,----,-----", "Ruled lines"),
        (",,-", "Ruled lines"),
        ("Total,,3", "Totals"),
        ("Grand Total:,,", "Totals"),
        ("(6 rows affected)", "Footers"),
        ("Generated on 2026-12-01,,", "Footers"),
    ],
)
def test_a_row_that_stands_for_nobody_is_set_aside(tmp_path, row, kind):
    text = "id,sex,hired\n" + "".join(f"{i},{own}\n" for i, own in enumerate(ROWS.split())) + row
    records = read(tmp_path, text)
    assert (rates(records), records.tally.unknown, asked(records)) == (RIGHT, 0, {})
    assert ledger(records)[kind] == -1


@pytest.mark.parametrize(
    ("rows", "question"),
    [
        ("Clerk Total,,,9", {"rows.notes": 9}),
        (",All,1,30\n,All,0,50", {"labels.sex": 80, "total.sex": 80}),
        (",,1,30\n,,0,50", {"total.sex": 80}),
    ],
)
def test_a_row_that_may_be_a_total_asks(tmp_path, rows, question):
    text = "job,sex,hired,n\nA,Male,1,20\nA,Male,0,20\nA,Female,1,10\nA,Female,0,30\n" + rows
    assert asked(read(tmp_path, text, data={"count": "n"})) == question


def test_a_group_that_is_the_sum_of_the_others_asks_whatever_its_name(tmp_path):
    rows = {"North": (5, 7), "South": (3, 9), "Nation": (8, 16)}
    text = "area,hired,n\n" + "".join(f"{g},1,{a}\n{g},0,{b}\n" for g, (a, b) in rows.items())
    mapped = {"attributes": {"area": {"column": "area", "keep": [*rows]}}}
    assert asked(read(tmp_path, text, data={"count": "n"}, **mapped)) == {"total.area": 24}
    data = {"count": "n", "where": {"area": {"exclude": ["Nation"]}}}
    assert asked(read(tmp_path, text, data=data, **mapped)) == {}


def test_an_unread_sheet_asks_until_it_is_read_or_accepted(tmp_path):
    other = cells(CLEAN.replace("sex", "gender"))
    file = workbook(tmp_path, One=cells(CLEAN), Two=other, Notes=[["Made by hand"], ["in May"]])
    assert asked(read(tmp_path, **file)) == {"sheet.two": 6}
    assert asked(read(tmp_path, **file, accept={"sheet.two": "A copy"})) == {}
    file = workbook(tmp_path, One=cells(CLEAN), Two=cells(CLEAN))
    assert asked(read(tmp_path, **file, data={"sheet": "One"})) == {"sheet.two": 6}
    both = read(tmp_path, **file, data={"sheet": ["One", "Two"]})
    assert (rates(both)["Male"], both.sheets, asked(both)) == ((4, 6), ["One", "Two"], {})


def test_a_merged_value_covers_its_range(tmp_path):
    def merge(book):
        book["S"].merge_cells("B3:B5")
        book["S"].merge_cells("B6:B8")

    rows = [[], *([None, *row] for row in cells(CLEAN))]
    assert rates(read(tmp_path, **workbook(tmp_path, merge, S=rows))) == RIGHT


def test_formulas_with_no_saved_value_ask_only_in_a_column_that_is_used(tmp_path):
    rows = [["sex", "hired", "x"], ["Male", 1, "=1+1"], ["Male", 0, ""], ["Female", "=B2", ""]]
    assert asked(read(tmp_path, **workbook(tmp_path, S=rows))) == {"formulas.hired": 1}


def test_a_typed_number_is_never_parsed_again(tmp_path):
    file = workbook(tmp_path, S=[["sex", "s"], ["Male", 1.125], ["Female", "2,5"]])
    assert read(tmp_path, **file, **SCORED).tally.scored.value.tolist() == [1.125, 2.5]
    pq.write_table(pa.table({"sex": ["M", "F"], "s": [1.125, 950.0]}), tmp_path / "d.parquet")
    records = read(tmp_path, None, name="d.parquet", data={"decimal": "comma"}, **SCORED)
    assert (records.tally.scored.value.tolist(), asked(records)) == ([1.125, 950], {})


def test_a_workbook_is_known_by_its_content(tmp_path):
    assert rates(read(tmp_path, **workbook(tmp_path, name="d.xls", S=cells(CLEAN)))) == RIGHT


@pytest.mark.parametrize(
    ("values", "setting", "value", "meant"),
    [
        (("80", "85%"), "percent", "whole", [80, 85]),
        (("950", "1.200"), "decimal", "comma", [950, 1200]),
    ],
)
def test_numbers_with_two_readings_ask(tmp_path, values, setting, value, meant):
    text = "sex\ts\nMale\t{}\nFemale\t{}\n".format(*values)
    assert asked(read(tmp_path, text, **SCORED)) == {f"{setting}.s": 1}
    settled = read(tmp_path, text, data={setting: value}, **SCORED)
    assert (settled.tally.scored.value.tolist(), asked(settled)) == (meant, {})


def period(folder, first, last, **data):
    records = read(folder, f"sex,hired,d\nM,1,{first}\nF,0,{last}\n", data={"date": "d", **data})
    return records.period, asked(records)


SPAN = dt.date(2026, 1, 5), dt.date(2026, 3, 20)


@pytest.mark.parametrize(
    ("first", "last", "form"),
    [("26-01-05", "26-03-20", "%y-%m-%d"), ("20458", "20532", "days since 1970-01-01")],
)
def test_dates_with_two_readings_ask(tmp_path, first, last, form):
    assert period(tmp_path, first, last)[1] == {"dates.d": 2}
    assert period(tmp_path, first, last, date_format=form) == (SPAN, {})


def test_a_date_that_stands_for_none_asks(tmp_path):
    assert period(tmp_path, "9999-12-31", "9999-12-31")[1] == {"dates.d": 2, "date.records": 0}


@pytest.mark.parametrize(
    "form", ["%d-%b-%Y 12.00.00.000000 PM", "%d%b%Y:10:30:00", "%Y-%m-%d-08:00", "%m/%d/%y"]
)
def test_the_dates_of_oracle_sas_and_workday(tmp_path, form):
    assert period(tmp_path, *(day.strftime(form) for day in SPAN)) == (SPAN, {})


@pytest.mark.parametrize("text", ["sex,hired\n" + ROWS.replace("\n", ",\n"), "sex,hired,\n" + ROWS])
def test_a_separator_that_ends_only_the_rows_or_only_the_header(tmp_path, text):
    assert rates(read(tmp_path, text)) == RIGHT


def test_a_file_with_no_header_or_in_another_encoding(tmp_path):
    assert rates(read(tmp_path, ROWS, data={"columns": ["sex", "hired"]})) == RIGHT
    with pytest.raises(InputError, match="has 3 names"):
        read(tmp_path, ROWS, data={"columns": ["sex", "hired", "age"]})
    korean = CLEAN.replace("Female", "여성").replace("Male", "남성").encode("cp949")
    assert "encoding" in read(tmp_path, korean).tally.questions[0].message
    mapped = {"sex": {"column": "sex", "labels": {"Male": "남성", "Female": "여성"}}}
    assert rates(read(tmp_path, korean, data={"encoding": "cp949"}, attributes=mapped)) == RIGHT


def test_parquet_of_any_types_as_a_folder_of_many_row_groups(tmp_path):
    table = pa.table(
        {
            "sex": pa.array([b"Male", b"Female"] * 150),
            "hired": pa.array(
                [decimal.Decimal(1), decimal.Decimal(0)] * 150, pa.decimal128(38, 10)
            ),
            "key": pa.array([uuid.UUID(int=2**128 - 1).bytes] * 300, pa.uuid()),
            "photo": pa.array([b"\xff\xd8"] * 300),
            "tags": pa.array([[1]] * 300),
        }
    )
    (tmp_path / "d.parquet").mkdir()
    pq.write_table(table, tmp_path / "d.parquet/part-0.parquet", row_group_size=1)
    (tmp_path / "d.parquet/_SUCCESS").touch()
    with patch("auditlib.intake.files.BATCH", 1):  # over 200 batches are merged on the way
        records = read(tmp_path, None, name="d.parquet")
    assert rates(records) == {"Male": (150, 150), "Female": (0, 150)}


def test_a_pattern_takes_any_case_and_a_file_that_the_filter_empties(tmp_path):
    for name, site in (("a.csv", "NY"), ("b.CSV", "NY"), ("c.csv", "LA")):
        (tmp_path / name).write_text("sex,hired,site\n" + ROWS.replace("\n", f",{site}\n"))
    records = read(tmp_path, None, name="*.csv", data={"where": {"site": "NY"}})
    assert rates(records) == {"Male": (4, 6), "Female": (2, 6)}


def test_an_invisible_mark_does_not_split_a_group(tmp_path):
    assert rates(read(tmp_path, CLEAN.replace("Male,0", "\u200eMale,0"))) == RIGHT


def test_one_code_in_two_groups_and_a_huge_score_are_refused(tmp_path):
    overlapping = {"sex": {"column": "sex", "labels": {"Male": [1], "Female": [1, 2]}}}
    with pytest.raises(InputError, match='"1" is in both'):
        read(tmp_path, "sex,hired\n1,1\n2,0\n", attributes=overlapping)
    with pytest.raises(InputError, match="the limit"):
        read(tmp_path, "sex,s\nM,1e200\nF,5\n", **SCORED)


def test_data_that_changes_while_it_is_read_is_refused(tmp_path):
    def append_and_count(*given, count=counting.count_sheet):
        (tmp_path / "data.csv").write_text(CLEAN + ROWS)
        return count(*given)

    with (
        patch.object(counting, "count_sheet", append_and_count),
        pytest.raises(InputError, match="changed while"),
    ):
        read(tmp_path, CLEAN)


def test_an_audit_file_that_changes_during_a_run_is_refused(tmp_path):
    path = write_audit(tmp_path, CLEAN)
    with (
        patch.object(bundle, "executed", lambda *_: path.write_text("framework: adea")),
        pytest.raises(InputError, match="changed during"),
    ):
        auditlib.run_audit(path, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
