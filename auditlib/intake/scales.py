"""Whether the values of another column put a score or an amount on different scales."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from auditlib.intake.numbers import MAX_NUMBER
from auditlib.settings.vocabulary import key, vocabulary

_FEWEST = 5


def parts_scales(used: pd.DataFrame, name: str, cells: pd.Series) -> bool:
    """Jobs differ in pay, and those who pass differ in score, so a difference is not enough."""
    rows = _numbers(used, name).assign(value=cells.to_numpy()).dropna(subset="number")
    if not len(rows) or rows.number.min() < 0:
        return False
    fewest = max(_FEWEST, len(rows) / 50)
    lots = {str(v): own.to_numpy() for v, own in rows.groupby("value").number if len(own) >= fewest}
    rising = [*pairwise(sorted(lots, key=lambda value: np.median(lots[value])))]
    if any(_dwarfs(lots[b], lots[a]) for a, b in rising):
        return True
    if name == "score":
        bounded = 4 * rows.number.median() >= rows.number.max()
        return bounded and any(_is_stretched(lots[b], lots[a], a) for a, b in rising)
    return _is_part_time(rows) or any(_is_share_of_full(own) for _, own in rows.groupby("basis"))


def overdivided(used: pd.DataFrame) -> list[str]:
    """The bases of pay on which dividing has left it inversely proportional to the divisor."""
    rows = _numbers(used, "amount").assign(divisor=used["amount.per"].to_numpy())
    bases = rows.dropna().groupby("basis")
    return [key(str(name)) for name, own in bases if _is_proportional(own.number, 1 / own.divisor)]


def _numbers(used: pd.DataFrame, name: str) -> pd.DataFrame:
    number = used[name].where(used[name] <= MAX_NUMBER).to_numpy()
    basis = used["amount.times"].to_numpy() if "amount.times" in used else ""
    return pd.DataFrame({"number": number, "basis": basis})


def _is_cut(high: np.ndarray, low: np.ndarray) -> bool:
    """One lot begins where the other ends, as when a column holds bands of the number itself."""
    return bool(low.max() <= high.min() <= 1.5 * low.max())


def _dwarfs(high: np.ndarray, low: np.ndarray) -> bool:
    apart = np.median(high) >= 6 * np.median(low) > 0 and high.max() >= 4 * low.max()
    return bool(apart) and not _is_cut(high, low)


def _is_stretched(high: np.ndarray, low: np.ndarray, value: str) -> bool:
    """Its quartiles, its top and its spread are all about the same multiple of the other's, as
    marks out of 10 are of marks out of 5."""
    if min(len(high), len(low)) < 2 * _FEWEST or len(np.unique(low)) < 3:
        return False
    a, b = (np.append(np.quantile(own, [0.25, 0.5, 0.75, 1]), own.std()) for own in (high, low))
    multiples = a[b > 0] / b[b > 0]
    if key(value) == f"{low.max():g}" and low.max() > 1.5 * low.min():  # the column says "out of 5"
        return bool(high.max() >= 1.7 * low.max() and high.min() < 0.8 * high.max())
    alike = multiples.min() >= 1.4 and multiples.max() <= 1.7 * multiples.min()
    return bool(alike and high.max() >= 1.7 * low.max()) and not _is_cut(high, low)


def _is_part_time(rows: pd.DataFrame) -> bool:
    said = [own for own in rows.value.unique() if re.search(vocabulary().part_time, key(own))]
    for _, own in rows.groupby("basis"):
        part = own.value.isin(said)
        if part.sum() >= 3 and 1.4 * own.number[part].median() <= own.number[~part].median():
            return True
    return False


def _is_share_of_full(rows: pd.DataFrame) -> bool:
    """Many are at its top value, and the others' amounts fall in proportion: FTE, hours, months."""
    share = pd.to_numeric(rows.value.str.rstrip("% ").str.replace(",", "."), errors="coerce")
    if share.notna().mean() < 0.8 or (share >= 0.9 * share.quantile(0.95)).mean() < 0.3:
        return False
    return _is_proportional(rows.number, share)


def _is_proportional(y: pd.Series, x: pd.Series) -> bool:
    """On logarithms, the slope is near 1 and four standard errors from 0, and it matters."""
    known = (x > 0) & (y > 0)
    a, b = np.log(x[known]), np.log(y[known])
    if len(a) < 2 * _FEWEST or a.std() < 1e-9 or b.std() < 1e-9:
        return False
    slope, r = a.cov(b) / a.var(), a.corr(b)
    return bool(0.6 <= slope <= 1.6 and r**2 * (len(a) - 2) >= 16 * (1 - r**2) and r >= 0.25)
