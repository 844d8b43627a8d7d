"""What every measure returns: figures that show themselves."""

import json
import zlib
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

import pandas as pd
from IPython.display import display

from auditlib.errors import InputError
from auditlib.results.charts import Chart, figures_chart
from auditlib.results.claims import Claim, Finding, Verdicts
from auditlib.results.exhibits import UNJUDGED, Exhibit
from auditlib.results.figures import Caution, Estimate
from auditlib.results.frames import frame
from auditlib.results.gaps import Footnote
from auditlib.results.markup import PAYLOAD

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _plain(shown: Sequence[Exhibit]) -> str:
    lines = [line for exhibit in shown for line in exhibit.plain().splitlines()]
    more = [f"... and {len(lines) - 20:,} more lines"] if lines[20:] else []
    return "\n".join(lines[:20] + more) or "Nothing to show."


def stamp_of(content: object) -> str:
    return sha256(json.dumps(content, default=float).encode()).hexdigest()[:12]


class Basis(NamedTuple):
    """The records and the rules that a measure was really given."""

    tool: str
    records: int
    cutoff: float | None
    """That which made the decisions, if they are not the audit's own."""
    rules: Mapping[str, Any]


class Result:
    """A measure sets the attributes that it has, and overrides what depends on the verdicts."""

    estimates: Sequence[Estimate] = ()
    claims: Sequence[Claim] = ()
    warnings: Sequence[Caution] = ()
    chart: Chart | None = None
    footnotes: Sequence[tuple[object, Footnote]] = ()
    """Each with the key of a figure, perhaps another result's, whose findings must carry it."""
    facts: Mapping[str, Any] = {}
    """Further top-level keys of results.json."""
    leads: bool = False
    """Whether its findings come first."""
    bases: Sequence[Basis] = ()
    """What each tool's figures were worked out from."""
    made_from: Sequence[str] = ()
    """The stamps of any results that it was worked out from."""
    _shown_as = ""
    _verdicts = Verdicts()

    @cached_property
    def stamp(self) -> str:
        """It changes whenever the figures do, so an export can tell that a summary is stale."""
        figures = [(e.value, e.low, e.status) for e in self.estimates]
        given = [
            (b.records, b.cutoff, b.rules["threshold"], b.rules["min_share"]) for b in self.bases
        ]
        return stamp_of([figures, [claim.p for claim in self.claims], given]) if figures else ""

    def exhibits(self, verdicts: Verdicts) -> Iterable[Exhibit]:
        return ()

    def remarks(self, verdicts: Verdicts) -> Iterable[Finding]:
        """Findings that are not about one claim. None may be called established."""
        return ()

    def example(self, claim: Claim) -> Exhibit | None:
        """One case of what this claim is about, if it is this result's and can be shown."""
        return None

    def cautions(self, verdicts: Verdicts) -> Iterable[Caution]:
        return self.warnings

    def as_judged(self, verdicts: Verdicts) -> Iterable[Estimate]:
        return self.estimates

    def to_frame(self) -> pd.DataFrame:
        """A row for each figure, unrounded."""
        return frame(self.estimates, Estimate)

    def drawn(self) -> Chart | None:
        return self.chart

    def plot(self) -> "Figure":
        """The chart as a new matplotlib figure, which displays itself in a notebook."""
        chart = self.drawn() or figures_chart([c.figure for c in self.claims] or self.estimates)
        if chart is None:
            raise InputError("There is nothing to plot: this result has no defined figure.")
        return chart.figure()

    def __repr__(self) -> str:
        return _plain(self._exhibits())

    def _repr_html_(self) -> str:
        return "".join(exhibit._repr_html_() for exhibit in self._exhibits())

    def _ipython_display_(self) -> None:
        self._shown_as = self._shown_as or uuid4().hex
        display(self._bundle(), raw=True, display_id=self._shown_as)

    def show_again(self, verdicts: Verdicts) -> None:
        """Bring the verdicts into the notebook's earlier output of this result."""
        self._verdicts = verdicts
        if self._shown_as and self.claims:
            display(self._bundle(), raw=True, display_id=self._shown_as, update=True)

    def seal(self) -> None:
        """Leave the notebook's earlier output as it is, whatever is judged or shown later."""
        self._shown_as = ""

    def _exhibits(self) -> list[Exhibit]:
        shown = list(self.exhibits(self._verdicts))
        return [*shown, UNJUDGED] if self.claims and not self._verdicts.judged else shown

    def _bundle(self) -> dict[str, Any]:
        """The notebook's HTML and the exporters' payload, from the same exhibits."""
        shown = self._exhibits()
        html = "".join(exhibit._repr_html_() for exhibit in shown)
        return {"text/plain": _plain(shown), "text/html": html, PAYLOAD: self._payload(shown)}

    def _payload(self, shown: Sequence[Exhibit]) -> list[dict[str, Any]]:
        return [{"block": e.block(), "appendix": e.appendix, "stamp": self.stamp} for e in shown]


@dataclass(eq=False, repr=False)
class Section(Result):
    """A result whose display does not depend on the verdicts. Most measures need no other."""

    shown: Sequence[Exhibit]
    estimates: Sequence[Estimate] = ()
    claims: Sequence[Claim] = ()
    notes: Sequence[Finding] = ()
    warnings: Sequence[Caution] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)

    def drawn(self) -> Chart | None:
        return next((exhibit for exhibit in self.shown if isinstance(exhibit, Chart)), None)

    def exhibits(self, verdicts: Verdicts) -> Iterable[Exhibit]:
        return self.shown

    def remarks(self, verdicts: Verdicts) -> Iterable[Finding]:
        return self.notes


@dataclass(eq=False, repr=False)
class Summary(Section):
    """The front of a report, which carries results.json to the exporters."""

    saved: Mapping[str, Any] = field(default_factory=dict)
    omit: Sequence[str] = ()
    """The sections that the exporters are to leave out."""
    stamps: Sequence[str] = ()
    """Those of the results that it sums up."""
    supporting: Sequence[str] = ()
    """And of those that it draws on."""
    in_full: bool = False
    """Whether the PDF is to have all that the HTML has."""

    def _payload(self, shown: Sequence[Exhibit]) -> list[dict[str, Any]]:
        first, *rest = super()._payload(shown)
        # Tens of thousands of figures would otherwise be most of the notebook, and slow it down.
        saved = zlib.compress(json.dumps(self.saved, allow_nan=False).encode(), 3)
        about = {name: list(getattr(self, name)) for name in ("omit", "stamps", "supporting")}
        return [
            first | about | {"packed": b64encode(saved).decode(), "in_full": self.in_full},
            *rest,
        ]


Results = Result | Iterable[Result] | Mapping[str, Result]


def each(results: Results) -> list[Result]:
    """One result, a list or a dictionary of them, as a list."""
    if isinstance(results, Mapping):
        results = results.values()
    found = list(results) if isinstance(results, Iterable) else [results]
    if not all(isinstance(result, Result) for result in found):
        raise InputError("Give results such as those of `impact_ratios`: one, a list or a dict.")
    return found
