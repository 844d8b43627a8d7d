"""The quick sorts agree with NumPy's own."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditlib.intake.keys import count_repeats
from auditlib.intake.sorting import ascending


def by_numpy(values):
    return np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))].tolist()


@given(st.lists(st.floats(-1e100, 1e100) | st.sampled_from([np.nan, 0.0, -0.0, 1.0, -1.0])))
def test_scores_come_in_order_without_the_unknown(values):
    values = np.array(values, dtype=float)
    assert ascending(values).tolist() == by_numpy(values)


@pytest.mark.parametrize("outlier", [1.0, -1e15, 1e15, np.nan])
def test_scores_that_differ_in_their_last_bits_come_in_order(outlier):
    values = 1 + np.random.default_rng(0).integers(-500, 500, 5_000) * 2.0**-52
    values[17] = outlier
    assert ascending(values).tolist() == by_numpy(values)


@given(st.lists(st.sampled_from([0, 1, 2, 2**63 - 1, 2**63, 2**63 + 1, 2**64 - 1])))
def test_repeats_are_counted_among_known_keys(keys):
    known = [key for key in keys if key]
    assert count_repeats(np.array(keys, dtype=np.uint64)) == len(known) - len(set(known))
