"""Bias audits of automated decision tools and language models.

The names in `__all__` are the public Python interface. Every submodule is internal. The
examples in their docstrings use this synthetic `frame` and its `tally`:

>>> import auditlib, pandas
>>> frame = pandas.DataFrame({
...     "sex":       ["Male"] * 4 + ["Female"] * 4,
...     "people":    [400, 100, 100, 400, 250, 50, 250, 450],
...     "hired":     [1, 1, 0, 0] * 2,
...     "offer":     [1, 0, 0, 0] * 2,
...     "qualified": [1, 0, 1, 0] * 2,
...     "score":     [9, 7, 4, 3] * 2,
...     "grade":     ["A", "B", "C", "C"] * 2,
...     "job":       ["Clerk", "Driver"] * 4,
...     "day":       ["2026-01-01", "2026-06-30"] * 4,
... })
>>> tally = auditlib.tally_frame(
...     frame, ["sex"], count="people", decision="hired", score="score", truth="qualified",
...     tiers={"column": "grade", "order": ["A", "B", "C"]}, stages=["hired", "offer"],
...     by="job", date="day",
... )
>>> auditlib.impact_ratios(auditlib.selected(tally), "sex").ratios[1].value
0.6
"""

import lazy_loader

# The names are in __init__.pyi, where editors see them. Each is loaded on first use, so that the
# command starts without pandas and SciPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
