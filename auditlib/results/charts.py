"""The report's charts: on white, with their reference lines, and with labels kept as text."""

import io
import logging
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import accumulate
from textwrap import wrap
from typing import TYPE_CHECKING, Any, NamedTuple
from unicodedata import east_asian_width

from auditlib.escaping import in_order, printable
from auditlib.results.exhibits import Exhibit
from auditlib.results.figures import METRICS, Estimate
from auditlib.results.fonts import bundled_fonts, fonts_for
from auditlib.results.markup import render_block
from auditlib.results.words import UNITS, lower_first

if TYPE_CHECKING:  # matplotlib is loaded when a chart is first drawn
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D

BLUE, RED, YELLOW = "#1f4e79", "#b3261e", "#b58900"
"""Red always means more than chance, and yellow under the threshold."""
LINES = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"]
LINES += ["#ca9161", "#fbafe4", "#949494", "#ece133", "#56b4e9"]
"""seaborn's palette for the colour-blind."""
WIDTH = 6.8  # inches: the PDF's text width
NARROW = 3.2  # inches: a phone's
MOST_ROWS = 48
Margins = tuple[float, float, float]
"""Left, top and bottom, in inches. Fixed margins draw twice as fast as a layout engine."""


@cache
def style() -> Any:
    from matplotlib.rcsetup import cycler

    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # a font may lack a bold
    return {
        **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.color", "ytick.color"], "0.15"),
        **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "white"),
        **dict.fromkeys(["xtick.bottom", "ytick.left"], False),
        **dict.fromkeys(["axes.grid", "axes.axisbelow"], True),
        "grid.color": "#e5e7eb",
        "axes.edgecolor": "#d1d5db",
        "lines.solid_capstyle": "round",
        "font.family": ["DejaVu Sans", "sans-serif"],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],
        "font.size": 8,
        "axes.prop_cycle": cycler(color=LINES),
        "legend.frameon": False,
        "text.parse_math": False,
        "text.hinting": "none",
        "svg.fonttype": "none",
        "svg.hashsalt": "auditlib",
    }


def font_families(text: str) -> list[str]:
    """The usual font, and those of this machine for any of `text` that it lacks."""
    from matplotlib import font_manager

    known = {font.name for font in font_manager.fontManager.ttflist}
    families = []
    for path in (path for path in fonts_for(text)[0] if path not in bundled_fonts()):
        families.append(font_manager.get_font(path).family_name)
        if families[-1] not in known:  # installed since matplotlib last looked
            font_manager.fontManager.addfont(path)
    return ["DejaVu Sans", *families, "sans-serif"]


@contextmanager
def _styled(text: str = "") -> Iterator[None]:
    from matplotlib import rc_context

    with rc_context(style() | {"font.family": font_families(text)}), warnings.catch_warnings():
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
    names: Sequence[str] = ()
    """The user's words in it, which may need other fonts."""
    narrow: "Chart | None" = None
    """The same chart, laid out for a phone."""

    def figure(self, title_room: float = 0.3, width: float = WIDTH) -> "Figure":
        from matplotlib.figure import Figure

        title = wrapped(self.caption, 100)
        title_room += 0.14 * title.count("\n") if title_room else 0
        (left, top, bottom), height = self.margins, self.height + title_room
        with _styled(self._words):
            figure = Figure(figsize=(width, height))
            size = 1 - (left + 0.15) / width, (self.height - top - bottom) / height
            self.draw(figure.add_axes((left / width, bottom / height, *size)))
            if title_room:
                figure.suptitle(title, y=1 - 0.1 / height, size=8.5)
        # Without pyplot, a notebook has no other way to show a figure.
        figure._repr_png_ = partial(_saved, figure)  # type: ignore[attr-defined]
        return figure

    @property
    def _words(self) -> str:
        return "".join([self.caption, *self.names])

    @cached_property
    def _drawn(self) -> "Figure":
        return self.figure(title_room=0)

    @cached_property
    def _svg(self) -> str:
        return _saved(self._drawn, "svg").decode()

    @cached_property
    def _for_phone(self) -> str:
        return _saved(self.figure(0, NARROW), "svg").decode()

    @cached_property
    def _in_notebook(self) -> dict[str, str]:
        """Where this machine has no font for a name, the reader's browser may have one."""
        if fonts_for(self._words)[1]:
            return {"svg": self._svg}
        return {"png": b64encode(_saved(self._drawn)).decode()}

    def fields(self) -> dict[str, Any]:
        narrow = {"narrow": self.narrow._for_phone} if self.narrow else {}
        return {"caption": self.caption, "alt": self.alt, "svg": self._svg, **narrow}

    def _repr_html_(self) -> str:
        block = {"kind": "chart", "caption": self.caption, "alt": self.alt, **self._in_notebook}
        return render_block(block, notebook=True)


@dataclass(frozen=True)
class Intervals(Chart):
    """The HTML and the PDF lay this one out themselves, so that it fits any width."""

    layout: Mapping[str, Any] = field(default_factory=dict)

    def fields(self) -> dict[str, Any]:
        return {"caption": self.caption, "alt": self.alt, **self.layout}


def _length(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)


def wrapped(label: str, width: int = 46) -> str:
    """A label on as many lines as it needs. None of it is cut."""
    label = printable(label)
    return in_order("\n".join(wrap(label, max(width * len(label) // max(_length(label), 1), 1))))


def mark(figure: Estimate, place: Callable[[float], float], alert: bool) -> dict[str, Any]:
    """A figure's point and interval, as shares of a track. A reference needs no interval.
    `alert` is whether it is more than chance."""
    ends = (None, None) if figure.reference == figure.group else (figure.low, figure.high)
    at, low, high = (x if x is None else round(place(x), 4) for x in (figure.value, *ends))
    colour = {"alert": alert, "under": figure.status == "flag"}
    return {"at": at, "low": None if high is None else low, "high": high, **colour}


def interval_chart(
    rows: Sequence[tuple[str, Estimate | None]],
    *,
    caption: str,
    alt: str,
    axis: str,
    line: float | None = None,
    scale: float = 1,
    limits: tuple[float, float] | None = None,
    show: Callable[[float | None], str] | None = None,
) -> Chart:
    """A dot and its interval for each row, against a dashed line. A row of None is a subheading.

    A flag or a clear effect is a diamond, so that it shows without colour.
    """
    from matplotlib.ticker import MaxNLocator

    figures = [e for _, e in rows if e]
    values = [x * scale for e in figures for x in (e.value, e.low, e.high) if x is not None]
    values += [] if line is None else [line]
    ends = limits or (min(values, default=0), max(values, default=1))
    ends = ends if ends[1] - ends[0] > 1e-9 else (ends[0] - 1, ends[1] + 1)
    ticks = [round(float(x), 10) + 0 for x in MaxNLocator(5, steps=[1, 2, 5]).tick_values(*ends)]
    start, length = ticks[0], ticks[-1] - ticks[0]

    def marked(e: Estimate) -> dict[str, Any]:
        if e.value is None:
            return {}
        alert = e.evidence == "clear_effect"
        text = (show or UNITS[METRICS[e.metric].unit])(e.value)
        return mark(e, lambda x: (x * scale - start) / length, alert) | {"text": text}

    marks = [(label, marked(e) if e else None) for label, e in rows]
    labels = [wrapped(label) for label, _ in rows]
    heights = [1 + 0.8 * label.count("\n") for label in labels]

    def draw(plot: "Axes") -> None:
        for label, (_, own), end, height in zip(
            labels, marks, accumulate(heights), heights, strict=True
        ):
            y, side = end - height / 2, plot.get_yaxis_transform()
            weight = "bold" if own is None else "normal"
            plot.text(-0.015, y, label, transform=side, ha="right", va="center", weight=weight)
            if own:
                colour, marker = (
                    (RED, "D") if own["alert"] else (YELLOW, "D") if own["under"] else (BLUE, "o")
                )
                if own["low"] is not None:
                    span = [start + length * own[side] for side in ("low", "high")]
                    plot.plot(span, [y, y], color=colour, lw=1.3)
                plot.plot(start + length * own["at"], y, marker, color=colour, ms=4, clip_on=False)
        if line is not None:
            plot.axvline(line, color="black", ls="--", lw=0.9)
        plot.set(yticks=[], ylim=(sum(heights) + 0.1, -0.1), xticks=ticks, xlim=(start, ticks[-1]))
        plot.set_xlabel(wrapped(axis, 100))

    layout = {
        "rows": marks,
        "axis": axis,
        "line": None if line is None else round((line - start) / length, 4),
        "ticks": [(round((x - start) / length, 4), f"{x:g}") for x in ticks],
    }
    widest = max(_length(part) for label in labels for part in label.split("\n"))
    size = 0.6 + 0.165 * sum(heights), (0.25 + 0.063 * widest, 0.1, 0.45)
    return Intervals(caption, alt, draw, *size, names=[*labels, axis], layout=layout)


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


class Point(NamedTuple):
    x: float
    y: float
    label: str = ""
    marked: bool = False
    shape: str = "o"


def scatter_chart(
    points: Sequence[Point], caption: str, axes: tuple[str, str], lines: tuple[float, float]
) -> Chart:
    """It has two dashed lines. A label goes where it covers nothing, or nowhere."""
    from matplotlib.transforms import Bbox

    def draw(plot: "Axes") -> None:
        plot.axvline(lines[0], color="black", ls="--", lw=0.9)
        plot.axhline(lines[1], color="black", ls="--", lw=0.9)
        for own in points:
            colour = YELLOW if own.marked else BLUE
            plot.plot(own.x, own.y, "D" if own.marked else own.shape, color=colour, ms=5)
        plot.margins(0.12)
        plot.set(xlabel=axes[0], ylabel=axes[1], xlim=plot.get_xlim(), ylim=plot.get_ylim())
        dots = plot.transData.transform([own[:2] for own in points])
        taken = [Bbox([(x - 3, y - 3), (x + 3, y + 3)]) for x, y in dots]
        for own in sorted((own for own in points if own.label), key=lambda own: not own.marked):
            for x, y in (6, 2), (-6, 2), (6, -9), (-6, -9), (0, 7), (0, -13):
                side = "left" if x > 0 else "right" if x else "center"
                label = plot.annotate(
                    wrapped(own.label, 30), own[:2], (x, y), textcoords="offset points", ha=side
                )
                box = label.get_window_extent()
                if not box.count_overlaps(taken) and plot.bbox.x0 < box.x0 < box.x1 < plot.bbox.x1:
                    taken.append(box)
                    break
                label.remove()

    alt = f"{axes[1]} against {lower_first(axes[0])}. The table has the figures."
    plain = Chart(caption, alt, draw, 2.8, (0.6, 0.1, 0.45), [own.label for own in points])
    return replace(plain, narrow=plain)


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

    def draw(across: int, plot: "Axes") -> list["Line2D"]:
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
            plot.axvline(position, color="0.3", lw=1)
            plot.annotate(f" {name}", (position, 0.03), color="0.15", rotation=90, ha="right")
        if len(x) > 3 * across + 1 and isinstance(x[0], str):
            plot.set_xticks(range(0, len(x), -(-len(x) // (3 * across + 1))))
        plot.set(ylim=(0, 1.04), xlabel=axis, ylabel="Lowest impact ratio")
        return lines

    return with_legend(Chart(caption, alt, id, 2.3, (0.5, 0.12, 0.45)), [*series], draw)


def with_legend(
    plain: Chart, labels: Sequence[str], lines: Callable[[int, "Axes"], list["Line2D"]]
) -> Chart:
    """The chart with these lines, and their legend above: three across, or one on a phone."""
    names, (left, top, bottom) = [wrapped(label, 30) for label in labels], plain.margins

    def chart(across: int) -> Chart:
        def draw(plot: "Axes") -> None:
            place: Any = {"ncols": across, "loc": "lower left", "bbox_to_anchor": (0, 1)}
            plot.legend(lines(across, plot), names, **place)

        room = -(-len(names) // across) * max(0.2 + 0.12 * name.count("\n") for name in names)
        size = plain.height + room, (left, top + room, bottom)
        return Chart(plain.caption, plain.alt, draw, *size, [*names, *plain.names])

    return replace(chart(3), narrow=chart(1))
