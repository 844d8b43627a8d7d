"""The framework file: everything that a law or standard decides about an audit."""

import datetime as dt
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from auditlib.errors import InputError, suggestion
from auditlib.resources import FRAMEWORKS
from auditlib.results import words as w
from auditlib.settings.loading import Date, Number, Settings, Texts, read_yaml, validate

Mode = Literal["quantitative", "assessment", "checklist"]
MODES: dict[Mode, str] = {
    "quantitative": "Quantitative audit",
    "assessment": "Impact assessment",
    "checklist": "Compliance checklist",
}
Checked = Literal["primary", "secondary", "unverified"]
"""How a fact was checked: in the legal text, in a secondary source, or not at all."""
CHECKED: dict[Checked, str] = {
    "primary": "checked against the text",
    "secondary": "checked in a secondary source only",
    "unverified": "not verified",
}
Standing = Literal["in_force", "upcoming", "repealed", "bill", "voluntary"]
STATUSES = {
    "in_force": "In force",
    "upcoming": "Duties not yet in force",
    "repealed": "Repealed",
    "bill": "A bill, not law",
    "voluntary": "Voluntary",
}
Check = Literal[
    "required_tables",
    "selection_tables",
    "tier_tables",
    "scoring_tables",
    "unknowns_stated",
    "exclusion_justified",
    "audit_current",
    "independent",
    "data_explained",
    "impact_by_job",
    "components_examined",
    "bias_measured",
    "groups_not_inferred",
    "proxies_checked",
    "proxies_named",
    "alternatives_tried",
]
"""The obligations that an audit's own results can answer."""
Fact = Literal[
    "client",
    "system.name",
    "system.version",
    "system.description",
    "system.vendor",
    "system.distribution_date",
    "auditor.name",
    "auditor.relationship",
    "auditor.worked_on_tool",
    "auditor.employed",
    "auditor.financial_interest",
    "data.source",
    "data.kind",
    "data.explanation",
    "exclusion_reason",
    "risk.accountable",
]
"""The audit file's keys that a framework can require."""
_INDEPENDENCE = "the auditor's declaration of independence in full"
FACTS: dict[str, str] = {
    "client": "the client",
    "system.name": "the tool's name",
    "system.version": "the tool's version",
    "system.description": "what the tool does",
    "system.vendor": "the tool's vendor",
    "system.distribution_date": "when the tool was first used",
    "auditor.name": "the auditor's name",
    "auditor.relationship": "the auditor's relationship to the client",
    "auditor.worked_on_tool": _INDEPENDENCE,
    "auditor.employed": _INDEPENDENCE,
    "auditor.financial_interest": _INDEPENDENCE,
    "data.source": "the source of the data",
    "data.kind": "the kind of data",
    "data.explanation": "why pooled or test data was used",
    "exclusion_reason": "why small groups have no ratio",
    "risk.accountable": "who answers for the remaining risk",
}
"""The same, as a reader is told that they are missing."""
Threshold = Annotated[Number, Field(gt=0, le=1)]
Share = Annotated[Number, Field(ge=0, lt=0.5)]


class Characteristic(Settings):
    """Something that the framework protects."""

    title: str = ""
    """Its name in the report. By default the vocabulary's, or else made from its key."""
    required: bool = False
    """The law prescribes this table, so an audit without it is refused."""
    groups: Texts = []
    """The framework's labels, in order. Those of a required attribute are shown even if empty."""
    aliases: dict[str, Texts] = {}
    """For a label, other spellings or standard labels that it takes in."""
    bands: list[Number] = []
    """Where a number is cut into groups: [40] gives "Under 40" and "40 and over"."""
    unprotected: Texts = []
    """Groups whose lower rate this framework does not treat as harm."""
    tested_by: Texts = []
    """Other attribute names that also test this one, such as race_ethnicity for race."""


@dataclass(frozen=True)
class Unprotected:
    """The labels that a characteristic does not protect. Where that is its lowest band, such as
    "Under 40", it includes any range inside that band, such as "18-29"."""

    characteristic: Characteristic

    def __contains__(self, label: object) -> bool:
        listed, edge = self.characteristic.unprotected, min(self.characteristic.bands, default=0)
        if label in listed or f"Under {edge:g}" not in listed:
            return label in listed
        number, text = r"\d+(?:\.\d+)?", str(label).lower()
        under = re.fullmatch(rf"(?:{number} to )?(?:under|below|<) ?({number})", text)
        up_to = re.fullmatch(rf"{number} ?(?:-|\u2013|to) ?({number})(?: years)?", text)
        return float(under[1]) <= edge if under else bool(up_to and float(up_to[1]) < edge)


class Obligation(Settings):
    id: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]*$")]
    """The key under which the audit file answers it."""
    title: str
    question: str
    """What the auditor must answer."""
    citation: str
    checked: Checked
    computed: Check | None = None
    """The check that answers it from the results, where one can."""


class Wording(Settings):
    people: str = "people"
    tool: str = "tool"
    selected: str = "selected"
    """Completes "120 of 400 were ..."."""
    client: str = "Organization"
    report: str = "Bias audit"


class Framework(Settings):
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
    name: str
    mode: Mode
    jurisdiction: str
    description: str
    status: Standing
    effective: Date | None = None
    """When its duties apply or applied from."""
    status_note: str = ""
    """What a reader should know of its standing, and which sources were read."""
    cover_note: str = ""
    """What the cover says of its standing, if it says anything. By default, `status_note`."""
    status_warning: bool = False
    """Put the note on the cover although the framework is in force."""
    checked_on: Date
    sources: Texts = []
    threshold: Threshold = 0.8
    threshold_basis: Literal["guideline", "convention"] = "convention"
    """Whether the framework itself names the threshold, or the auditor borrows it."""
    threshold_note: str = ""
    min_share: Share = 0.02
    min_share_note: str = ""
    attributes: dict[str, Characteristic] = {}
    attributes_checked: Checked = "unverified"
    intersections: list[list[str]] = []
    wording: Wording = Wording()
    required_facts: list[Fact] = []
    """Without these the report is a draft."""
    valid_months: Annotated[int, Field(gt=0, le=120)] | None = None
    """How long an audit lasts."""
    public_summary: str = ""
    """The citation of a duty to publish results. With it, the bundle has a public summary."""
    obligations: list[Obligation] = []

    def on(self, day: dt.date) -> Self:
        """With the status that its effective date gives it on this day."""
        if self.effective is None or self.status not in ("in_force", "upcoming"):
            return self
        status = "in_force" if self.effective <= day else "upcoming"
        if status == self.status:
            return self
        starts = f"Its duties apply from {w.day(self.effective)}."
        then = f"When it was checked, on {w.day(self.checked_on)}: {self.status_note}"
        notes = {
            "cover_note": starts,
            "status_note": w.sentences(starts, self.status_note and then),
        }
        return self.model_copy(update={"status": status, **notes})

    @property
    def needs_each_job(self) -> bool:
        return any(obligation.computed == "impact_by_job" for obligation in self.obligations)

    @property
    def standing(self) -> str:
        """Its status in a sentence or two."""
        start = f" (effective {self.effective})" if self.effective and not self.status_note else ""
        return f"{STATUSES[self.status]}{start}. {self.status_note}".strip()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        ids = [obligation.id for obligation in self.obligations]
        if repeated := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(f'two obligations have the id "{repeated[0]}". Rename one.')
        for name in (name for names in self.intersections for name in names):
            if name not in self.attributes:
                raise ValueError(f'`intersections` names "{name}", which is not in `attributes`.')
        return self


class FrameworkFile(Settings):
    """A papermill parameter file, whose one parameter is the framework."""

    framework: Framework


def framework_path(name: str, folder: Path = Path()) -> Path:
    """The file of a bundled framework's id, or of a path relative to `folder`."""
    if name.lower().endswith((".yml", ".yaml")):
        return folder / name
    bundled = {path.stem: path for path in sorted(FRAMEWORKS.glob("*.yml"))}
    if name.lower() not in bundled:
        raise InputError(
            f'There is no framework "{name}". {suggestion(name, bundled)} '
            "`auditlib frameworks` lists them; a file of your own must end in .yml."
        )
    return bundled[name.lower()]


def load_framework(name: str, folder: Path = Path()) -> Framework:
    path = framework_path(name, folder)
    return validate(FrameworkFile, read_yaml(path), path.name).framework


@cache
def bundled_frameworks(pattern: str = "*") -> tuple[Framework, ...]:
    """Every bundled framework whose id matches, by mode and then by id."""
    frameworks = [load_framework(path.stem) for path in sorted(FRAMEWORKS.glob(f"{pattern}.yml"))]
    return tuple(sorted(frameworks, key=lambda framework: list(MODES).index(framework.mode)))
