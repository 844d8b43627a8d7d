"""Other files joined to the data."""

import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import asked, command, rates, read, write_audit
from hypothesis import given
from hypothesis import strategies as st

import auditlib
from auditlib.errors import InputError

pytestmark = pytest.mark.usefixtures("no_kernel")
FIVE = "id,hired\n1,1\n2,0\n3,1\n4,0\n5,1\n"
SELVES = "id,sex\n1,F\n2,F\n3,M\n4,M\n5,M\n"
WHOLE = {"Female": (1, 2), "Male": (2, 3)}


def joined(folder, other, rows=FIVE, data=None, **join):
    (folder / "selves.csv").write_text(other)
    join = {"path": "selves.csv", "key": "id"} | join
    return read(folder, rows, data={"join": [join], **(data or {})})


def ledger(records):
    return [(own.matched, own.unmatched, own.conflicting) for own in records.joins]


def test_someone_unmatched_is_of_unknown_group(tmp_path):
    records = joined(tmp_path, SELVES.replace("5,M", "9,M"))
    assert rates(records) == {"Female": (1, 2), "Male": (1, 2)}
    assert (ledger(records), records.tally.unknown, asked(records)) == ([(4, 1, 0)], 1, {})
    assert [name for name, _ in records.files] == ["data.csv", "selves.csv"]


def test_a_low_match_rate_asks(tmp_path):
    assert asked(joined(tmp_path, "id,sex\n1,F\n2,F\n3,M\n")) == {"unmatched.selves": 2}


def test_blank_keys_match_nothing(tmp_path):
    records = joined(tmp_path, SELVES + ",F\nn/a,F\n", FIVE + ",1\n")
    assert (rates(records), ledger(records)) == (WHOLE, [(5, 1, 0)])


def test_rows_that_mean_the_same_are_no_conflict(tmp_path):
    records = joined(tmp_path, SELVES + "1,female\n3,\n3,M\n")
    assert (rates(records), ledger(records), asked(records)) == (WHOLE, [(5, 0, 0)], {})


def test_a_conflict_is_unknown_until_a_date_settles_it(tmp_path):
    other = "id,sex,on\n1,M,3/2/2026\n1,F,2/3/2026\n2,F,\n3,M,\n4,M,\n5,M,\n"
    records = joined(tmp_path, other)
    assert (asked(records), ledger(records)) == ({"conflicts.selves": 1}, [(4, 0, 1)])
    assert rates(records) == {"Female": (0, 1), "Male": (2, 3)}
    with pytest.raises(InputError, match=r"Under `data\.join`, add `date_order"):
        joined(tmp_path, other, data={"date_order": "month_first"}, latest="on")
    for setting in ({"date_order": "day_first"}, {"date_format": "%d/%m/%Y"}):
        records = joined(tmp_path, other, latest="on", **setting)
        assert (rates(records), asked(records)) == (WHOLE, {})
        assert "1 older row of it passed over" in str(records.ledger)


@pytest.mark.parametrize("form", ["00{}", "{}.0"])
def test_keys_that_differ_in_form_ask(tmp_path, form):
    other = SELVES.replace("1,", form.format(1) + ",")
    assert asked(joined(tmp_path, other)) == {"keys.selves": 1}
    loose, exact = (joined(tmp_path, other, match=how) for how in ("loose", "exact"))
    assert (rates(loose), asked(loose)) == (WHOLE, {})
    assert (rates(exact)["Female"], asked(exact)) == ((0, 1), {})


def test_case_tells_keys_apart_unless_the_match_is_loose(tmp_path):
    rows, other = "id,hired\n03a,1\n03A,0\n", "id,sex,on\n03a,M,2026-01-01\n03A,F,2026-02-01\n"
    records = joined(tmp_path, other, rows, latest="on")
    assert (rates(records), asked(records)) == ({"Female": (0, 1), "Male": (1, 1)}, {})
    assert "conflicts.selves" in asked(joined(tmp_path, other, rows, latest="on", match="loose"))
    assert "keys.selves" in asked(joined(tmp_path, "id,sex\n03a,M\n", rows))


def test_keys_that_a_spreadsheet_rounded_match_nothing_and_ask(tmp_path):
    records = joined(tmp_path, SELVES + "1.23457E+11,F\n", FIVE + "1.23457E+11,1\n" * 2)
    assert (rates(records), ledger(records)) == (WHOLE, [(5, 2, 0)])
    assert asked(records) == {"rounded.id": 2, "rounded.selves_id": 1}


@pytest.mark.parametrize("key", ["0", "99999", "TBD", "none@example.com"])
def test_a_placeholder_is_not_taken_for_a_person(tmp_path, key):
    other, rows = f"{SELVES}{key},M\n", FIVE + f"{key},1\n" * 30
    assert asked(joined(tmp_path, other, rows)) == {"placeholder.selves": 30}
    assert rates(joined(tmp_path, other, rows, data={"unknown_keys": [key]})) == WHOLE


def test_a_keen_applicant_is_no_placeholder(tmp_path):
    assert asked(joined(tmp_path, SELVES, FIVE + "3,1\n" * 30)) == {}


def test_a_loose_match_keeps_the_dots_of_an_address(tmp_path):
    rows = "id,hired\nA.B@x.org,1\nab@x.org,0\n"
    records = joined(tmp_path, "id,sex\na.b@x.org,F\n", rows, match="loose")
    assert rates(records) == {"Female": (1, 1)}


def test_a_joined_column_of_dates_is_read_as_its_own_file_writes_them(tmp_path):
    other, data = "id,sex,on\n1,F,01/02/2026\n", {"date": "on", "date_order": "month_first"}
    for setting in ({"date_order": "day_first"}, {"date_format": "%d/%m/%Y"}):
        assert str(joined(tmp_path, other, data=data, **setting).period[0]) == "2026-02-01"


def test_a_first_row_that_is_a_persons_is_not_shown(tmp_path):
    with pytest.raises(InputError, match="no header") as refusal:
        joined(tmp_path, "C-17,Female\nC-18,Male\n")
    assert "C-17" not in str(refusal.value)


def test_a_column_in_both_files_asks_which(tmp_path):
    rows = "id,hired,sex\n1,1,M\n2,0,M\n3,1,F\n4,0,F\n5,1,F\n"
    assert "shared.selves_sex" in asked(joined(tmp_path, SELVES, rows))
    data = {"join": {"path": "selves.csv", "key": "id"}}
    assert rates(read(tmp_path, rows, data=data, attributes={"sex": "selves.sex"})) == WHOLE


def test_sheets_of_one_workbook_and_a_key_that_an_earlier_join_brings(tmp_path):
    sheets = {
        "Applications": {"app": [1, 2, 3], "hired": [1, 0, 1]},
        "Links": {"app": [1, 2, 3], "person": ["a", "b", "b"]},
        "People": {"Employee": ["a ", "b"], "sex": ["F", "M"]},
    }
    with pd.ExcelWriter(tmp_path / "all.xlsx") as book:
        for name, columns in sheets.items():
            pd.DataFrame(columns).to_excel(book, sheet_name=name, index=False)
    joins = [
        {"path": "all.xlsx", "sheet": "Links", "key": "app"},
        {"path": "all.xlsx", "sheet": "People", "key": "person", "its_key": "Employee"},
    ]
    records = read(tmp_path, None, name="all.xlsx", data={"sheet": "Applications", "join": joins})
    assert (rates(records), asked(records)) == ({"Female": (1, 1), "Male": (1, 2)}, {})


KEYS = st.tuples(st.sampled_from("abc"), st.sampled_from(["1", "2", "a"]))


@given(
    st.lists(st.tuples(KEYS, st.booleans()), min_size=1, max_size=20),
    st.lists(st.tuples(KEYS, st.sampled_from(["Female", "Male"])), min_size=1, max_size=12),
)
def test_a_join_is_a_lookup_and_never_multiplies_rows(tmp_path_factory, rows, others):
    folder, (last, _) = tmp_path_factory.mktemp("join"), rows[-1]
    others = [*(own for own in others if own[0] != last), (last, "Male")]
    text = "j,k,hired\n" + "".join(f"{j},{k},{int(hired)}\n" for (j, k), hired in rows)
    other = "j,k,sex\n" + "".join(f"{j},{k},{sex}\n" for (j, k), sex in others)
    records = joined(folder, other, text, key=["j", "k"])
    said = [({sex for own, sex in others if own == key}, hired) for key, hired in rows]
    each = {sex: [hired for own, hired in said if own == {sex}] for sex in ("Female", "Male")}
    assert rates(records) == {sex: (sum(own), len(own)) for sex, own in each.items() if own}
    assert ledger(records) == [tuple(sum(len(own) == n for own, _ in said) for n in (1, 0, 2))]


def test_a_rerun_covers_the_joined_file(tmp_path, capsys):
    folder, bundle = tmp_path / "client", tmp_path / "bundle"
    path = write_audit(folder, FIVE, data={"join": {"path": "selves.csv", "key": "id"}})
    (folder / "selves.csv").write_text(SELVES)
    auditlib.run_audit(path, out=bundle)
    moved = shutil.move(folder, tmp_path / "moved")
    status, out = command(capsys, "verify", bundle, "--rerun", "--data", moved)
    assert (status, "So do the reports" in out) == (0, True)
    (moved / "selves.csv").write_text(SELVES.replace("1,F", "1,M"))
    status, out = command(capsys, "verify", bundle, "--rerun", "--data", moved)
    assert (status, "Cause: other data" in out) == (1, True)
    assert "differs for: data (selves.csv)" in out


def test_dask_joins_reduces_and_clusters_across_files_as_one_machine_does(tmp_path):
    distributed, rng = pytest.importorskip("distributed"), np.random.default_rng(0)
    for part in range(3):
        columns = {"id": rng.integers(200, size=300), "req": rng.integers(3, size=300)}
        columns["at"] = np.datetime64("2026-01-01T00:00") + rng.integers(400_000, size=300)
        columns["hired"] = (rng.random(300) < columns["id"] / 200).astype(int)
        pd.DataFrame(columns).to_csv(tmp_path / f"log{part}.csv", index=False)
    selves = pd.DataFrame({"id": range(190), "sex": rng.choice(["F", "M"], 190)})
    selves.to_csv(tmp_path / "selves.csv", index=False)
    data = {"join": {"path": "selves.csv", "key": "id"}, "one_per": ["id", "req"]}
    data |= {"person": "id", "date": "at"}
    alone = read(tmp_path, None, name="log*.csv", data=data)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        data["scheduler"] = cluster.scheduler_address
        spread = read(tmp_path, None, name="log*.csv", data=data)
    one, many = (auditlib.impact_ratios(auditlib.selected(r.tally), "sex") for r in (alone, spread))
    assert (one.estimates, alone.ledger, alone.files) == (
        many.estimates,
        spread.ledger,
        spread.files,
    )
    logs = pd.concat(map(pd.read_csv, tmp_path.glob("log*.csv")))
    kept = logs.sort_values("at").drop_duplicates(["id", "req"], keep="last").merge(selves)
    women = kept.hired[kept.sex == "F"]
    assert rates(spread)["Female"] == (women.sum(), len(women))
