"""The report's charts: on white, with their reference lines, and with labels kept as text."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, partial
from textwrap import shorten
from typing import TYPE_CHECKING, Any

from auditlib.escaping import printable
from auditlib.results.exhibits import Exhibit
from auditlib.results.figures import METRICS, Estimate
from auditlib.results.markup import render_block

if TYPE_CHECKING:  # matplotlib is loaded when a chart is first drawn
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BLUE, RED, GREY = "#1f4e79", "#b3261e", "#6b7280"
WIDTH = 6.8  # inches: the PDF's text width
MOST_ROWS = 48
Margins = tuple[float, float, float]
"""Left, top and bottom, in inches. Fixed margins draw twice as fast as a layout engine."""


@cache
def style() -> Any:
    import seaborn as sns
    from matplotlib.rcsetup import cycler

    return {
        **sns.axes_style("whitegrid", {"grid.color": "#e5e7eb", "axes.edgecolor": "#d1d5db"}),
        "font.family": ["DejaVu Sans", "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "font.size": 8,
        "axes.prop_cycle": cycler(color=sns.color_palette("colorblind")),
        "legend.frameon": False,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "auditlib",
    }


@contextmanager
def _styled() -> Iterator[None]:
    from matplotlib import rc_context

    with rc_context(style()), warnings.catch_warnings():
        # The SVG holds text, which the browser or the PDF sets in a font that has the glyph.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _saved(figure: "Figure", kind: str = "png") -> bytes:
    out, options = io.BytesIO(), dict[str, Any](dpi=130, pil_kwargs={"compress_level": 3})
    if kind == "svg":
        options = {"metadata": {"Date": None, "Creator": None, "Type": None}}
    with _styled():
        figure.savefig(out, format=kind, **options)
    return out.getvalue()


@dataclass(frozen=True)
class Chart(Exhibit):
    """Drawn only when it is shown. An untrusted notebook hides SVG, so it is shown a PNG."""

    caption: str
    alt: str
    draw: Callable[["Axes"], object]
    height: float
    margins: Margins = (0.6, 0.1, 0.45)

    def figure(self, title_room: float = 0.3) -> "Figure":
        from matplotlib.figure import Figure

        (left, top, bottom), height = self.margins, self.height + title_room
        with _styled():
            figure = Figure(figsize=(WIDTH, height))
            size = 1 - (left + 0.15) / WIDTH, (self.height - top - bottom) / height
            self.draw(figure.add_axes((left / WIDTH, bottom / height, *size)))
            if title_room:
                figure.suptitle(short(self.caption, 100), y=1 - 0.1 / height, size=8.5)
        # Without pyplot, a notebook has no other way to show a figure.
        figure._repr_png_ = partial(_saved, figure)  # type: ignore[attr-defined]
        return figure

    @cached_property
    def _drawn(self) -> "Figure":
        return self.figure(title_room=0)

    @cached_property
    def _svg(self) -> str:
        return _saved(self._drawn, "svg").decode()

    @cached_property
    def _png(self) -> str:
        return b64encode(_saved(self._drawn)).decode()

    def fields(self) -> dict[str, Any]:
        return {"caption": self.caption, "alt": self.alt, "svg": self._svg}

    def _repr_html_(self) -> str:
        block = {"kind": "chart", "caption": self.caption, "alt": self.alt, "png": self._png}
        return render_block(block, notebook=True)


def short(label: str, width: int = 46) -> str:
    """A label that fits a chart. The table beside the chart has it in full."""
    label = printable(label)
    fitted = shorten(label, width, placeholder="…")
    return fitted if fitted != "…" else label[: width - 1] + "…"


def interval_chart(
    rows: Sequence[tuple[str, Estimate | None]],
    *,
    caption: str,
    alt: str,
    axis: str,
    line: float | None = None,
    scale: float = 1,
    limits: tuple[float, float] | None = None,
) -> Chart:
    """A dot and its interval for each row, against a dashed line. A row of None is a subheading.

    A flag or a clear effect is a red diamond, so that it shows without colour.
    """
    labels = [short(label) for label, _ in rows]

    def draw(plot: "Axes") -> None:
        for y, (label, (_, e)) in enumerate(zip(labels, rows, strict=True)):
            weight, side = "normal" if e else "bold", plot.get_yaxis_transform()
            plot.text(-0.015, y, label, transform=side, ha="right", va="center", weight=weight)
            if e and e.value is not None:
                alert = e.status == "flag" or e.evidence == "clear_effect"
                colour, marker = (RED, "D") if alert else (BLUE, "o")
                if e.low is not None and e.high is not None:
                    plot.plot([e.low * scale, e.high * scale], [y, y], color=colour, lw=1.3)
                plot.plot(e.value * scale, y, marker, color=colour, ms=4, clip_on=False)
        if line is not None:
            plot.axvline(line, color="black", ls="--", lw=0.9)
        plot.set(yticks=[], ylim=(len(rows) - 0.4, -0.6), xlabel=axis, xlim=limits)

    margins = 0.25 + 0.063 * max(map(len, labels)), 0.1, 0.45
    return Chart(caption, alt, draw, 0.6 + 0.165 * len(rows), margins)


def figures_chart(estimates: Sequence[Estimate]) -> Chart | None:
    """The figures of the first metric among these: the chart of a measure that has no other."""
    known = [e for e in estimates if e.value is not None]
    if not known:
        return None
    metric, own = METRICS[known[0].metric], [e for e in known if e.metric == known[0].metric]
    names = (
        filter(None, (e.label or " and ".join(e.group), *map(str, e.within.values()))) for e in own
    )
    rows = [(", ".join(parts), e) for parts, e in zip(names, own, strict=True)]
    some = f" (the first {MOST_ROWS} of {len(rows):,})" if rows[MOST_ROWS:] else ""
    if others := len(known) - len(own):
        some += f". Figures of other kinds, not drawn: {others:,}"
    alt = f"{metric.title} for each group."
    return interval_chart(rows[:MOST_ROWS], caption=metric.title + some, alt=alt, axis=metric.title)


def ratio_lines(
    x: Sequence[float] | Sequence[str],
    series: Mapping[str, Sequence[Estimate | None]],
    *,
    caption: str,
    alt: str,
    axis: str,
    threshold: float,
    marks: Mapping[str, float] | None = None,
    bands: bool = False,
) -> Chart:
    """Impact ratios along an axis, with the threshold, named upright marks and interval bands."""

    def draw(plot: "Axes") -> None:
        lines = []
        for i, ratios in enumerate(series.values()):
            value, low, high = (
                [getattr(e, end, float("nan")) for e in ratios] for end in ("value", "low", "high")
            )
            dash, marker = ("-", "-.", ":")[i % 3], "o" if len(x) < 25 else ""
            lines += plot.plot(x, value, ls=dash, marker=marker, ms=3)
            if bands:
                plot.fill_between(x, low, high, color=lines[-1].get_color(), alpha=0.13, lw=0)
        plot.axhline(threshold, color="black", ls="--", lw=0.9)
        for name, position in (marks or {}).items():
            plot.axvline(position, color=RED, lw=1)
            plot.annotate(f" {name}", (position, 0.03), color=RED, rotation=90, ha="right")
        if len(x) > 10 and isinstance(x[0], str):
            plot.set_xticks(range(0, len(x), -(-len(x) // 10)))
        plot.set(ylim=(0, 1.04), xlabel=short(axis, 100), ylabel="Lowest impact ratio")
        names = [short(name, 36) for name in series]
        plot.legend(lines, names, ncols=3, loc="lower left", bbox_to_anchor=(0, 1))

    return Chart(caption, alt, draw, 2.5, (0.6, 0.12 + 0.2 * -(-len(series) // 3), 0.45))
