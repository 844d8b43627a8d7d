"""A saved bundle, read back for analysis."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from auditlib.errors import InputError
from auditlib.publish.manifest import MANIFEST, file_faults
from auditlib.results.claims import Finding
from auditlib.results.figures import Estimate
from auditlib.results.frames import frame
from auditlib.stored.results import read_results


@dataclass(frozen=True, eq=False, repr=False)
class Bundle:
    title: str
    status: str
    estimates: pd.DataFrame
    findings: pd.DataFrame
    warnings: pd.DataFrame

    def __repr__(self) -> str:
        sizes = f"{len(self.estimates):,} estimates, {len(self.findings):,} findings"
        return f"<Bundle {self.title!r} ({self.status}): {sizes}, {len(self.warnings):,} warnings>"


def read_bundle(folder: str | Path) -> Bundle:
    """A bundle's estimates, findings and warnings as DataFrames, whichever release saved it.

    It is refused if its results.json does not match its manifest.

    >>> figures = auditlib.read_bundle("tests/fixtures/format-1/bundle").estimates
    >>> figures.loc[figures.metric == "selection_impact_ratio", ["group", "value", "status"]]
        group  value status
    2    Male    1.0   pass
    3  Female    0.6   flag
    """
    saved = read_results(Path(folder))
    if faults := [f for f in file_faults(Path(folder)) if f.startswith((MANIFEST, "results.json"))]:
        raise InputError(f"{folder} cannot be trusted: {faults[0]}")
    warnings = pd.DataFrame(map(vars, saved.warnings), columns=["code", "message"])
    frames = frame(saved.estimates, Estimate), frame(saved.findings, Finding), warnings
    return Bundle(saved.title, saved.status, *frames)
