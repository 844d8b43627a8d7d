"""The judge, on claims whose p-values are given."""

import numpy as np
import pytest
from helpers import table
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import hypergeom
from statsmodels.stats.multitest import multipletests

from auditlib import Estimate, InputError, judge
from auditlib.results.claims import Claim, Family
from auditlib.results.judge import SHARES
from auditlib.results.result import Section
from auditlib.stats.significance import p_behind_within


def judged(*claims):
    """Each claim is a p-value, a family and any table. Gives the judge's answer."""
    made = [
        Claim(Estimate("selection_rate", {"g": str(i)}), p, family, None, *rest)
        for i, (p, family, *rest) in enumerate(claims)
    ]
    return judge(Section([], [claim.figure for claim in made], made))


def upheld(*claims):
    return {int(f.group["g"]) for f in judged(*claims).items if f.certainty == "established"}


def test_the_shares_make_up_one_five_percent_with_most_for_the_main_tables():
    shares = {family: share for family, (share, _) in SHARES.items()}
    assert set(shares) == set(Family)
    assert shares[Family.TABLES] + shares[Family.AMOUNTS] > sum(shares.values()) / 2
    levels = [own.level for own in judged(*((0.5, family) for family in Family)).families]
    assert sum(levels) == approx(0.05)


def test_one_family_alone_is_holms_method():
    p_values = [0.02, 0.001, 0.6, 0.016, 0.012]
    found = judged(*((p, Family.STRATA) for p in p_values))
    assert sorted(found.p_values.values()) == approx(
        sorted(multipletests(p_values, method="holm")[1])
    )
    assert len(found.upheld) == 4


def test_an_absent_family_passes_its_share_on():
    assert upheld((0.049, Family.TABLES)) == {0}
    # Beside the combined tests, the tables have 55/65 of 5%, which is 4.23%, and those 0.77%.
    assert upheld((0.043, Family.TABLES), (0.0076, Family.COMBINED)) == {1}
    assert upheld((0.042, Family.TABLES), (0.0078, Family.COMBINED)) == {0}


def test_a_table_is_one_test_however_many_groups_it_has():
    many = [(1, Family.TABLES, "crossed")] * 14
    assert upheld((0.024, Family.TABLES, "sex"), (1, Family.TABLES, "sex"), *many) == {0}
    assert upheld((0.026, Family.TABLES, "sex"), (1, Family.TABLES, "sex"), *many) == set()


CLAIMS = st.tuples(st.floats(0, 0.06), st.sampled_from(list(Family)[:2]), st.integers(1, 3))


@given(st.lists(CLAIMS, min_size=1, max_size=8), st.integers(0, 7), st.floats(0, 1))
def test_more_evidence_never_removes_a_finding(claims, which, factor):
    stronger = [(p * factor if i == which else p, *rest) for i, (p, *rest) in enumerate(claims)]
    assert upheld(*claims) <= upheld(*stronger)


def test_a_tables_second_finding_survives_its_first_growing_stronger():
    def claims(first):
        return (first, Family.TABLES, "a"), (0.04, Family.TABLES, "a"), (0.002, Family.TABLES, "b")

    assert upheld(*claims(0.003)) == upheld(*claims(0.001)) == {0, 1, 2}


def test_a_real_gap_above_the_threshold_is_established_and_a_lucky_flag_is_not():
    [real] = judge(table(A=(9000, 10000), B=(9600, 10000))).items
    assert (real.certainty, real.metric, real.group) == (
        "established",
        "selection_impact_ratio",
        {"group": "A"},
    )
    assert [f.certainty for f in judge(table(A=(1, 10), B=(3, 20))).items] == ["possible"]


def test_a_result_given_twice_is_one_test_and_two_versions_of_it_are_refused():
    one = table(A=(35, 100), B=(50, 100))  # p is 0.032
    assert len(judge([one, table(A=(35, 100), B=(50, 100))]).upheld) == 1
    with pytest.raises(InputError, match="different figures for A"):
        judge([one, table(A=(36, 100), B=(50, 100))])
    with pytest.raises(InputError, match="Give results"):
        judge([one.to_frame()])


@pytest.mark.parametrize("counts", [(0, 5, 5, 5), (1, 400, 2, 8), (0, 30, 12, 100)])
def test_the_sparse_test_within_strata_is_never_more_eager_than_the_exact_one(counts):
    x1, n1, x2, n2 = counts
    ours = p_behind_within(*(np.array([float(count)]) for count in counts))
    assert hypergeom.cdf(x1, n1 + n2, n1, x1 + x2) <= ours < 0.1
