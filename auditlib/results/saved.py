"""results.json as it is saved."""

import datetime as dt
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from auditlib import descriptions
from auditlib.results.claims import Finding
from auditlib.results.figures import Caution, Estimate, Group, Metric, Within

SCHEMA = 1
"""The version of results.json."""
EDITION = 3
"""It rises whenever a release corrects or retires a figure. `stored/` has what each differs in."""


class _Saved(BaseModel):
    # Later releases may add keys without changing the version.
    model_config = ConfigDict(
        extra="allow", use_attribute_docstrings=descriptions.wanted, defer_build=True
    )


class Rows(_Saved):
    """Counts of applications, not of lines. Where nobody repeats, those are people."""

    read: int = 0
    analysed: int = 0
    """Those read, less those outside the `where` filter."""
    unknown: int = 0
    """Those analysed who lack any attribute."""
    persons: int | None = None
    """The different people among those analysed, where `data.person` or `data.id` says."""


class FrameworkUsed(_Saved):
    id: str
    name: str
    mode: Literal["quantitative", "assessment", "checklist"]


class SettingsUsed(_Saved):
    threshold: float
    min_share: float
    cutoff: float | None
    by: str | None
    unknowns: str
    small_reference: bool
    seed: int
    reference: dict[str, str] = {}
    tools: dict[str, dict[str, Any]] = {}
    controls: list[str] = []
    search: list[str] = []
    filters: list[str] = []
    """The columns of `data.where`."""
    amount: dict[str, Any] = {}


class SavedConclusion(_Saved):
    """That one group is behind in one kind of outcome."""

    text: str
    metric: str
    """With `within`, that of the finding which leads it."""
    group: Group
    """Who is behind."""
    within: Within
    findings: list[int]
    """The positions in `findings` that it stands for, with the leading one first."""


class SavedFigures(_Saved):
    """What a comparison needs of an audit."""

    edition: int = EDITION
    """Of the rules by which the figures were found."""
    date: dt.date | None = None
    framework: FrameworkUsed
    settings: SettingsUsed
    rows: Rows = Rows()
    inputs: dict[str, str] = {}
    """The SHA-256 of the data, the texts and the transcript."""
    period: dict[str, dt.date] | None = None
    ledger: list[dict[str, Any]] = []
    """From the rows read to the rows analysed."""
    texts: dict[str, Any] = {}
    """For a text audit: the model, and how many texts and calls there were."""
    pairing: dict[str, Any] | None = None
    """For a text audit, each text's outcome in each test, with nothing that identifies the text."""
    questions: list[dict[str, Any]] = []
    """What is in doubt about the reading of the data. While there is any, the audit is a draft."""
    accepted: list[dict[str, Any]] = []
    """The questions that `accept` closed, each with its `reason`."""
    warnings: list[Caution] = []
    metrics: list[Metric] = []
    """What each metric among the estimates is."""
    conclusions: list[SavedConclusion] = []
    findings: list[Finding] = []
    estimates: list[Estimate]
    supersedes: dict[str, Any] | None = None
    """The report that this one corrects, its manifest's `digest`, and each thing that changed."""

    @property
    def what_if(self) -> bool:
        return any(warning.code == "what_if" for warning in self.warnings)


class SavedResults(SavedFigures):
    """The results of an auditlib audit."""

    schema_: Annotated[Literal[1], Field(alias="schema")]
    title: str
    number: str = ""
    date: dt.date
    expires: dt.date | None
    status: Literal["draft", "final"]
    missing: list[str]
    """The audit file's keys whose absence makes this a draft."""
    independent: bool | None
    flags: int
    """How many different groups are flagged in tables of the whole data."""
    system: dict[str, Any]
    files: list[dict[str, str]] = []
    joins: list[dict[str, Any]] = []
    """For each joined file, the rows that were matched, unmatched and conflicting."""
    employers: list[dict[str, Any]] = []
    private_filters: list[str] = []
    """The columns whose values in `where` are hidden in the bundle's audit file."""
    hidden_settings: list[list[str | int]] = []
    """Where each value is that the bundle's audit file hides."""
    tables: list[dict[str, Any]] = []
    """From the people analysed to those in each table."""
    readings: list[dict[str, Any]] = []
    """How each value in the file was read."""
    coverage: list[dict[str, Any]] = []
    obligations: list[dict[str, Any]] = []
    mitigations: list[dict[str, Any]] = []
    risk: dict[str, str] = {}
    previous: dict[str, Any] | None = None
    """The earlier audit that this one names, and each main figure's change since."""
