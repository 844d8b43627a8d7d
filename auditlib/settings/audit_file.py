"""The keys of an audit file."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from auditlib.settings.columns import (
    Attribute,
    Data,
    Decision,
    Ladder,
    Score,
    Shorthand,
    Shortlist,
    Stage,
    Tiers,
    YesNo,
)
from auditlib.settings.framework import (
    Share,
    Threshold,
)
from auditlib.settings.loading import Date, Settings, as_list
from auditlib.settings.probe import Model, Probe
from auditlib.settings.statements import Answer, Auditor, Population, Risk, System
from auditlib.settings.terms import Rules, Terms
from auditlib.settings.vocabulary import key

COLUMN = Shorthand("column")
_PUBLISHED_SETTINGS = "column", "count", "count_above_median", "favourable"


class Overrides(Settings):
    """Departures from the framework. The report prints them with the reason."""

    threshold: Threshold | None = None
    min_share: Share | None = None
    reason: str = ""


class Method(Settings):
    """Choices on which the frameworks are silent. The report prints them."""

    unknowns: Literal["per_table", "all_tables"] = "per_table"
    """Whether someone missing one attribute leaves only the tables that need it, or all."""
    small_reference: bool = False
    """Whether a group that is too small to get a ratio can still be the reference."""
    headline: Literal["selection", "scoring"] | None = None
    """Which rate leads the summary. By default scoring, if there is a score with no cutoff."""
    drift: Literal["month", "quarter"] | None = None
    seed: Annotated[int, Field(ge=0)] = 0


class Columns(Settings):
    """What the data reader needs."""

    data: Annotated[Data, Shorthand("path")] | None = None
    attributes: dict[str, Annotated[Attribute, COLUMN]] = {}
    """For each protected attribute, its column. Any attribute name is allowed."""
    decision: Annotated[Decision, COLUMN] | None = None
    score: Annotated[Score, COLUMN] | None = None
    truth: Annotated[YesNo, COLUMN] | None = None
    tiers: Annotated[Tiers, COLUMN] | None = None
    stages: list[Annotated[Stage, COLUMN]] = []
    """A yes/no column for passing each stage, in order."""
    furthest_stage: Ladder | None = None
    by: str | None = None
    """A column such as the job, within each value of which every table is repeated."""
    method: Method = Method()
    accept: dict[str, Annotated[str, Field(min_length=1)]] = {}
    """For an open question's id, the reason why its reading stands. The report prints it."""

    @model_validator(mode="after")
    def _one_use_each(self) -> Self:
        uses = [(f"attributes.{name}", a.column) for name, a in self.attributes.items()]
        uses += [
            (f"attributes.{n}.hispanic", a.hispanic)
            for n, a in self.attributes.items()
            if a.hispanic
        ]
        others = [(name, part.column) for name, part in self.outcome_columns.items()]
        others += [("by", self.by or ""), ("data.count", (self.data and self.data.count) or "")]
        others += [("data.id", (self.data and self.data.id) or "")]
        for i, (name, column) in enumerate(uses):
            for other, same in uses[:i] + others:
                if key(column) == key(same):
                    raise ValueError(
                        f'`{name}` and `{other}` both name the column "{column}". '
                        "An attribute needs a column of its own."
                    )
        if self.decision and self.truth and key(self.decision.column) == key(self.truth.column):
            raise ValueError("`decision` and `truth` name the same column. Correct one of them.")
        if self.stages and self.furthest_stage:
            raise ValueError("give `stages` or `furthest_stage`, not both.")
        if len({key(stage.name or stage.column) for stage in self.stages}) < len(self.stages):
            raise ValueError("two `stages` have the same name. Give each its own `name`.")
        return self

    @model_validator(mode="after")
    def _published_counts_stand_alone(self) -> Self:
        if name := self.published:
            if not (self.data and self.data.count):
                raise ValueError(
                    f"a count under `{name}` needs `data.count`, the column of people."
                )
            settings = self.outcome_columns[name].model_dump(exclude_defaults=True).keys()
            if len(self.outcome_columns) > 1 or settings - {*_PUBLISHED_SETTINGS}:
                raise ValueError(
                    f"a count under `{name}` says nothing else about those people, so it takes no "
                    "other outcome or setting. Audit each published table on its own."
                )
        return self

    @property
    def published(self) -> str | None:
        """The outcome that is given as a column of counts, if one is."""
        if self.decision and self.decision.count:
            return "decision"
        return "score" if self.score and self.score.count_above_median else None

    @property
    def outcome_columns(self) -> dict[str, YesNo | Score | Tiers | Ladder]:
        names = ("decision", "score", "truth", "tiers", "furthest_stage")
        parts = {name: getattr(self, name) for name in names if getattr(self, name)}
        return parts | {f"stages.{i}": stage for i, stage in enumerate(self.stages)}

    @property
    def higher_is_better(self) -> bool:
        return self.score is None or self.score.higher_is_better

    @property
    def decision_is_favourable(self) -> bool:
        return self.decision is None or self.decision.favourable is not False

    @property
    def rules(self) -> Rules:
        return Rules(small_reference=self.method.small_reference)

    @property
    def terms(self) -> Terms:
        score_leads = self.score is not None and self.score.cutoff is None
        return Terms(
            selected="selected" if self.decision_is_favourable else "cleared",
            stratum=(self.by or "job").replace("_", " "),
            headline=self.method.headline or ("scoring" if score_leads else "selection"),
        )

    @property
    def truth_is_favourable(self) -> bool:
        """Whether the ground truth's positive class is the good result."""
        stated = (part.stated for part in (self.truth, self.decision) if part)
        return next((favourable for favourable in stated if favourable is not None), True)


class Contents(Columns):
    title: str = ""
    what_if: bool = False
    """The settings describe decisions that were never made. The report stays a draft."""
    client: str = ""
    """The employer, lender or other body whose use of the tool is audited."""
    system: Annotated[System, Shorthand("name")] = System()
    auditor: Annotated[Auditor, Shorthand("name")] = Auditor()
    intersections: list[list[str]] | None = None
    """Attributes to cross. By default the framework's."""
    shortlists: Annotated[list[Shortlist], BeforeValidator(as_list), Field(max_length=20)] = []
    """Sizes such as 250, or shares such as 10%, of lists of the best scores."""
    overrides: Overrides = Overrides()
    exclusion_reason: str = ""
    """The auditor's own justification for giving small groups no impact ratio."""
    population: Population | None = None
    model: Model | None = None
    probe: Probe | None = None
    obligations: dict[str, Annotated[Answer, Shorthand("status")]] = {}
    """The auditor's answer to each of the framework's obligations, by its id."""
    risk: Risk = Risk()
    previous: str | None = None
    """The folder of the last audit's bundle, relative to this file."""


class AuditFile(Contents):
    """An auditlib audit file."""

    framework: str
    """The id of a bundled framework, or the path of a framework file."""
    date: Date | None = None
    """The audit's date. By default, the day that it is run."""
