"""Ratios as a grid of shaded cells, each with its point and interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from auditlib.results.exhibits import Exhibit


class Cell(NamedTuple):
    text: str = ""
    word: str = ""
    state: Literal["established", "flag", "plain", "empty"] = "empty"
    """Its shade, which only repeats what the text and the word say."""
    mark: dict[str, Any] | None = None


class Facet(NamedTuple):
    title: str
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Grid(Exhibit):
    """Panels that share their rows."""

    caption: str
    alt: str
    rows: Sequence[str]
    panels: Sequence[Facet]
    line: float
    note: str
    key: str
    """What the points and lines mean, where they are drawn."""

    def fields(self) -> dict[str, Any]:
        panels = [
            own._asdict() | {"cells": [[cell._asdict() for cell in row] for row in own.cells]}
            for own in self.panels
        ]
        return super().fields() | {"panels": panels}
