"""Every figure of two audits, side by side: an outer join on the figure's key."""

from dataclasses import replace
from math import sqrt
from typing import Any, NamedTuple

from auditlib.compare.pairing import Pairing, paired_texts
from auditlib.results import words as w
from auditlib.results.figures import Estimate, defined
from auditlib.results.saved import SavedFigures
from auditlib.results.views import DIMENSIONS, dimension_in, place_label
from auditlib.settings.vocabulary import key


class Change(NamedTuple):
    """One figure in two audits. It can be missing from either."""

    old: Estimate | None
    new: Estimate | None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    paired: bool = False

    @property
    def figure(self) -> Estimate:
        return defined(self.new or self.old)

    def to_json(self) -> dict[str, Any]:
        e, flagged = self.figure, [bool(x and x.status == "flag") for x in (self.old, self.new)]
        return {
            **{"metric": e.metric, "group": e.group, "within": e.within},
            **{"old": self.old and self.old.value, "new": self.new and self.new.value},
            **{"change": self.value, "low": self.low, "high": self.high, "paired": self.paired},
            **{"gained": flagged == [False, True], "lost": flagged == [True, False]},
        }


def changes(old: SavedFigures, new: SavedFigures, people: Pairing | None) -> list[Change]:
    """New less old. A gap between two groups has no change if the second is another than before."""
    before, after = ({e.key: e for e in audit.estimates} for audit in (old, new))
    metrics = {metric.name: metric for audit in (old, new) for metric in audit.metrics}
    texts, correlations, found = paired_texts(old, new), people.correlations if people else {}, []
    for at in after | before:
        a, b = before.get(at), after.get(at)
        if (
            a is None
            or b is None
            or a.value is None
            or b.value is None
            or (a.reference != b.reference and not (a.status or a.lowest))
        ):
            found.append(Change(a, b))
        elif paired := texts.get(at):
            found.append(Change(a, b, *paired.difference, paired=True))
        else:
            r, limits = correlations.get(at), a.metric in metrics and metrics[a.metric].limits
            interval = (None, None) if limits else change_interval(a, b, r or 0)
            found.append(Change(a, b, b.value - a.value, *interval, r is not None))
    return found


def change_interval(a: Estimate, b: Estimate, r: float) -> tuple[float | None, float | None]:
    """For b less a, where the two have the correlation r: the method of variance estimates
    recovery (Zou and Donner, 2008)."""
    if a.value is None or a.low is None or a.high is None:
        return None, None
    if b.value is None or b.low is None or b.high is None:
        return None, None

    def joint(x: float, y: float) -> float:
        return sqrt(max(x * x + y * y - 2 * r * x * y, 0))

    change = b.value - a.value
    down, up = joint(b.value - b.low, a.high - a.value), joint(b.high - b.value, a.value - a.low)
    return change - down, change + up


def parts_in(audit: SavedFigures, dimension: str) -> set[str]:
    return {str(e.within[dimension]) for e in audit.estimates if dimension in e.within}


def spelled_as(new: SavedFigures, old: SavedFigures) -> SavedFigures:
    """The old audit, with the new one's spelling of each job and employer. As within one file,
    names that differ only in case or spacing are the same."""
    renamed: dict[tuple[str, object], str] = {}
    for kind in (dimension.key for dimension in DIMENSIONS):
        a, b = parts_in(old, kind), parts_in(new, kind)
        gone, added = ({key(name): name for name in sorted(names)} for names in (a - b, b - a))
        renamed |= {(kind, gone[same]): added[same] for same in gone.keys() & added.keys()}

    def moved(row: Any) -> Any:
        within = row.within and {k: renamed.get((k, name), name) for k, name in row.within.items()}
        return replace(row, within=within)

    rows = {name: [*map(moved, getattr(old, name))] for name in ("estimates", "findings")}
    return old.model_copy(update=rows) if renamed else old


def where(within: dict[str, Any]) -> str:
    """ "Video, top 250, Sales"."""
    dimension, bare = dimension_in(within), ("tool", "stage", "test")
    others = ((k, v) for k, v in within.items() if not (dimension and k == dimension.key))
    said = [str(value) if kind in bare else f"{kind} {value}" for kind, value in others]
    return ", ".join(filter(None, [*said, place_label(within)]))


def name(figure: Estimate) -> str:
    """ "Selection impact ratio (top 250)"."""
    return w.sentences(
        w.spaced(figure.metric), (figure.within and f"({where(figure.within)})") or ""
    )


def who(figure: Estimate) -> str:
    return figure.label or " and ".join(figure.group).replace("_", " ") or "All"
