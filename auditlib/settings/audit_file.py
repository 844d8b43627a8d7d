"""The keys of an audit file."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PrivateAttr, model_validator

from auditlib.errors import suggestion
from auditlib.settings.columns import (
    Amount,
    Attribute,
    Control,
    Data,
    Decision,
    Ladder,
    Score,
    Shortlist,
    Stage,
    Tiers,
    Truth,
    Where,
    YesNo,
)
from auditlib.settings.framework import (
    Share,
    Threshold,
)
from auditlib.settings.loading import Date, Label, Number, Settings, Shorthand, as_list
from auditlib.settings.probe import Model, Probe
from auditlib.settings.report import Report
from auditlib.settings.roles import LISTS, Role, Use
from auditlib.settings.statements import Answer, Auditor, Population, Risk, System
from auditlib.settings.terms import Rules, Terms
from auditlib.settings.vocabulary import key, vocabulary

COLUMN = Shorthand("column")
_Control = Annotated[Control, COLUMN]
_SEVERAL = BeforeValidator(as_list, json_schema_input_type=_Control | list[_Control])
_PUBLISHED_SETTINGS = "column", "count", "count_above_median", "favourable"


class Overrides(Settings):
    """Departures from the framework. The report prints them with the reason."""

    threshold: Threshold | None = None
    """A lower impact ratio is flagged."""
    min_share: Annotated[Share | None, Label("Smallest group")] = None
    """A group under this share of its table gets no ratio."""
    reason: Annotated[str, Label("Reason for departing", "long")] = ""
    """Needed if you change either. The report prints it."""


class Method(Settings):
    """Choices on which the frameworks are silent. The report prints them."""

    unknowns: Annotated[Literal["per_table", "all_tables"], Label("Unknown groups leave")] = (
        "per_table"
    )
    """Whether someone missing one attribute leaves only the tables that need it, or all."""
    small_reference: Annotated[bool, Label("Small group as highest")] = False
    """Whether a group that is too small to get a ratio can still be the reference."""
    headline: Annotated[Literal["selection", "scoring"] | None, Label("Leading rate")] = None
    """Which rate leads the summary. By default scoring, if there is a score with no cutoff."""
    drift: Annotated[Literal["month", "quarter"] | None, Label("Periods")] = None
    """For change over time. By default it depends on the amount of data."""
    seed: Annotated[int, Field(ge=0), Label("Random seed")] = 0
    """For the simulation of a fair tool."""
    reference: Annotated[dict[str, str], Label("Reference group")] = {}
    """For an attribute, a group to compare the others with, beside the highest."""


class Alternatives(Settings):
    """The search for a score with less impact. It needs a `score` and a `truth`."""

    tolerated_loss: Annotated[Number, Field(gt=0, lt=0.5), Label("Tolerated loss of accuracy")]
    """In AUC, or in correlation, such as 0.01. Agree on it before you see any result."""
    scores: Annotated[list[_Control], Field(max_length=10), _SEVERAL, Label("Other scores")] = []
    """Columns with the client's other scores for the same people."""


class ToolColumns(Settings):
    """The columns that hold what a tool did."""

    decision: Annotated[Decision, COLUMN] | None = None
    """The tool's yes or no."""
    score: Annotated[Score, COLUMN] | None = None
    """The tool's number for each person."""
    truth: Annotated[Annotated[Truth, COLUMN] | None, Label("Ground truth")] = None
    """What really happened, or a rating."""
    tiers: Annotated[Annotated[Tiers, COLUMN] | None, Label("Class")] = None
    """If the tool sorts people into classes."""
    stages: list[Annotated[Stage, COLUMN]] = []
    """A yes/no column for passing each stage, in order."""
    furthest_stage: Ladder | None = None
    """One column that holds the furthest stage that each person reached."""
    amount: Annotated[Amount, COLUMN] | None = None
    """An outcome that is a number, such as pay or an interest rate."""

    @property
    def outcome_columns(self) -> dict[str, YesNo | Score | Tiers | Ladder | Amount]:
        names = ("decision", "score", "truth", "tiers", "furthest_stage", "amount")
        parts = {name: getattr(self, name) for name in names if getattr(self, name)}
        return parts | {f"stages.{i}": stage for i, stage in enumerate(self.stages)}


class Tool(ToolColumns):
    """One of several tools or competencies."""

    name: Annotated[str, Field(min_length=1, max_length=60), Label("Name of the tool")]
    """As the report calls it."""
    where: Where = {}
    """Its own rows, in an export that has a row for each assessment. As `data.where`."""


class Columns(ToolColumns):
    """What the data reader needs."""

    data: Annotated[Data, Shorthand("path")] | None = None
    """The records."""
    attributes: dict[str, Annotated[Attribute, COLUMN]] = {}
    """For each protected attribute, its column. Any attribute name is allowed."""
    tools: Annotated[list[Tool], Field(max_length=20)] = []
    """In place of one decision or score. A `truth` beside them is that of each that has none."""
    by: Annotated[
        str | Annotated[list[str], Field(max_length=5)] | None, Label("Job", "column")
    ] = None
    """A column such as the job, or several. Rates, errors and amounts are also given for each."""
    controls: Annotated[list[_Control], Field(max_length=30), _SEVERAL] = []
    """Columns in which people are to be alike, for an adjusted gap beside the raw one."""
    search: Annotated[
        list[_Control], Field(max_length=8), _SEVERAL, Label("Columns to search")
    ] = []
    """Further columns to cross with the attributes, in the search for the worst subgroup."""
    inputs: Annotated[list[_Control], Field(max_length=50), _SEVERAL] = []
    """The columns that the tool sees, to find any that could stand in for a group."""
    alternatives: Alternatives | None = None
    """The search for a score with less impact. It needs a `score` and a `truth`."""
    method: Method = Method()
    """Choices on which the frameworks are silent. The report prints them."""
    accept: Annotated[
        dict[str, Annotated[str, Field(min_length=1)]], Label("Reason to let it stand")
    ] = {}
    """For an open question's id, the reason why its reading stands. The report prints it."""
    _tool_filters: dict[str, Where] = PrivateAttr(default_factory=dict)

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if len({*map(key, self.by_columns)}) < len(self.by_columns):
            raise ValueError("`by` names a column twice.")
        for name in (name for name in self.method.reference if name not in self.attributes):
            hint = suggestion(name, self.attributes)
            raise ValueError(f'`method.reference`: "{name}" is not one of the `attributes`. {hint}')
        if self.tools and set(self.outcome_columns) - {"truth"}:
            raise ValueError("with `tools`, each decision or score goes under its own tool.")
        if len({key(tool.name) for tool in self.tools}) < len(self.tools):
            raise ValueError("two `tools` have the same name.")
        for tool in (tool for tool in self.tools if not set(tool.outcome_columns) - {"truth"}):
            raise ValueError(f'the tool "{tool.name}" has no outcome. Add `decision` or `score`.')
        sharing = (own for own in self.each_tool.values() if self.truth and own.truth is self.truth)
        if len({own.truth_is_favourable for own in sharing}) > 1:
            raise ValueError(
                "the tools' decisions run opposite ways, so `truth` cannot follow them. Say "
                "whether its yes is the good result, with `favourable: true` or `false`."
            )
        for name, attribute in self.attributes.items():
            if attribute.born and not (attribute.at or (self.data and self.data.date)):
                raise ValueError(
                    f"`attributes.{name}.born` needs the day on which to take the age. Add `at`, "
                    "with a column or a date, or name `data.date`."
                )
        if self.alternatives and not any(
            own.score and own.truth for own in self.each_tool.values()
        ):
            raise ValueError("`alternatives` needs a `score`, and a `truth` to judge accuracy by.")
        if self.alternatives and not (self.inputs or self.alternatives.scores):
            raise ValueError("`alternatives` has nothing to try. Add `inputs`, or its `scores`.")
        for name, own in self.each_tool.items():
            try:
                own._one_use_each()
                own._controls_stand_apart()
                own._published_counts_stand_alone()
            except ValueError as error:
                raise ValueError(f'the tool "{name}": {error}' if name else str(error)) from None
        return self

    def _one_use_each(self) -> None:
        uses = [(f"attributes.{name}", a.column) for name, a in self.attributes.items()]
        uses += [
            (f"attributes.{n}.hispanic", a.hispanic)
            for n, a in self.attributes.items()
            if a.hispanic
        ]
        others = [(name, part.column) for name, part in self.outcome_columns.items()]
        others += [("alternatives.scores", own.column) for own in self.lists["alternatives.scores"]]
        others += [("by", column) for column in self.by_columns]
        others += [(f"attributes.{n}.at", own.at or "") for n, own in self.attributes.items()]
        given = self.data.model_dump(include={"count", "id", "person"}) if self.data else {}
        others += [(f"data.{name}", column or "") for name, column in given.items()]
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

    def _controls_stand_apart(self) -> None:
        given = self.data.model_dump(include={"count", "id", "person"}) if self.data else {}
        roles = {
            key(own): "counts people" if n == "count" else "is an ID"
            for n, own in given.items()
            if own
        }
        roles |= {
            key(part.column): "is an outcome, and would account for any gap in itself"
            for name, part in self.outcome_columns.items()
            if name not in ("truth", "score") or (name == "score" and not self.decision)
        }
        for setting, listed in self.lists.items():
            if len({key(own.column) for own in listed}) < len(listed):
                raise ValueError(f"`{setting}` names a column twice.")
            for own in (own for own in listed if key(own.column) in roles):
                why = roles[key(own.column)]
                raise ValueError(f'`{setting}` names "{own.column}", which {why}. Remove it.')
        if self.amount and self.decision and key(self.amount.column) == key(self.decision.column):
            raise ValueError("`decision` and `amount` name the same column. Correct one of them.")
        if self.truth and self.truth.numeric and not self.score:
            raise ValueError("a `truth` that is a number is set against a score. Add `score`.")

    @property
    def lists(self) -> dict[str, list[Control]]:
        """The settings that name several further columns."""
        scores = self.alternatives.scores if self.alternatives else []
        return dict(zip(LISTS, (self.controls, self.search, self.inputs, scores), strict=True))

    @property
    def variables(self) -> dict[str, Control]:
        """By its setting, each column that is kept for each row."""
        numbers = {"amount": self.amount, "truth": self.truth and self.truth.numeric and self.truth}
        return {
            **{
                n: Control(column=own.column, unknown=own.unknown)
                for n, own in numbers.items()
                if own
            },
            **{f"{name}.{i}": c for name, own in self.lists.items() for i, c in enumerate(own)},
        }

    def _published_counts_stand_alone(self) -> None:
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

    @property
    def published(self) -> str | None:
        """The outcome that is given as a column of counts, if one is."""
        if self.decision and self.decision.count:
            return "decision"
        return "score" if self.score and self.score.count_above_median else None

    @property
    def each_tool(self) -> dict[str, Self]:
        """These settings as they are for each tool. A sole tool's name is empty."""

        def of(i: int, tool: Tool) -> Any:
            own = {name: getattr(tool, name) for name in ToolColumns.model_fields}
            return self._of_tools([i], **own | {"truth": tool.truth or self.truth})

        return {tool.name: of(i, tool) for i, tool in enumerate(self.tools)} or {"": self}

    @property
    def of_any_tool(self) -> Self | None:
        """Where tools have rows of their own, the settings that count all their rows together."""
        if not any(tool.where for tool in self.tools):
            return None
        return self._of_tools(
            [*range(len(self.tools))],
            truth=None,
            controls=[],
            search=[],
            inputs=[],
            alternatives=None,
        )

    def _of_tools(self, places: list[int], **settings: object) -> Self:
        copy = self.model_copy(update=settings | {"tools": []})
        filters = {f"tools.{i}.where": self.tools[i].where for i in places}
        copy._tool_filters = filters if all(filters.values()) else {}
        return copy

    @property
    def tool_filters(self) -> dict[str, Where]:
        """If there are any, a row is counted only if it passes one of these."""
        return self._tool_filters

    @property
    def filters(self) -> dict[str, Where]:
        """Each block of filters that these settings apply, by its key."""
        per = self.amount and self.amount.per
        return {
            "data.where": self.data.where if self.data else {},
            **self.tool_filters,
            "amount.per.where": per.where if per else {},
        }

    @property
    def by_columns(self) -> list[str]:
        return [self.by] if isinstance(self.by, str) and self.by else [*(self.by or [])]

    @property
    def by_settings(self) -> dict[str, str]:
        several = self.by_columns[1:]
        return {f"by.{i}" if several else "by": own for i, own in enumerate(self.by_columns)}

    @property
    def uses(self) -> dict[str, Use]:
        """Each setting that names a column, with the column and its role."""
        return {name: Use(column, role) for name, column, role in self._uses() if column}

    def _uses(self) -> Iterator[tuple[str, str | None, Role]]:
        data, variables = self.data or Data(path=""), self.variables
        for name, own in self.attributes.items():
            yield f"attributes.{name}", own.column, Role.BORN if own.born else Role.ATTRIBUTE
            yield f"attributes.{name}.hispanic", own.hispanic, Role.ETHNICITY
            if own.born and not own.day:
                yield f"attributes.{name}.at", own.at or data.date, Role.DATE
        roles = {"score": Role.SCORE, **dict.fromkeys(variables, Role.QUANTITY)}
        roles[self.published or ""] = Role.PUBLISHED
        for name, part in self.outcome_columns.items():
            yield name, part.column, roles.get(name, Role.LABELLED)
        if amount := self.amount:
            yield "amount.times", amount.times.column if amount.times else None, Role.FACTOR
            yield "amount.per", amount.per.column if amount.per else None, Role.FACTOR
        for block, where in self.filters.items():
            yield from ((f"{block}.{column}", column, Role.FILTER) for column in where)
        yield from ((name, column, Role.JOB) for name, column in self.by_settings.items())
        for name, listed in self.lists.items():
            yield from ((f"{name}.{i}", own.column, LISTS[name]) for i, own in enumerate(listed))
        yield "data.id", data.id, Role.ID
        yield "data.person", data.person, Role.PERSON
        yield "data.employer", self.employer, Role.EMPLOYER
        yield "data.date", data.date, Role.DATE
        yield "data.count", data.count, Role.COUNT
        for i, join in enumerate(data.join):
            yield from (
                (f"data.join.{i}.key.{j}", c, Role.JOIN_KEY) for j, c in enumerate(join.key)
            )
        if one := data.one_per:
            for i, column in enumerate(one.columns):
                yield f"data.one_per.columns.{i}", column, Role.MERGE_KEY
            yield "data.one_per.date", one.date, Role.DATE

    def having(self, *roles: Role) -> dict[str, str]:
        """By its setting, each column that has one of these roles."""
        return {name: use.column for name, use in self.uses.items() if use.role in roles}

    @property
    def by_name(self) -> str | None:
        return " / ".join(self.by_columns) or None

    @property
    def employer(self) -> str | None:
        """The column of employers: as given, or one that pooled data is divided by."""
        pooled = self.by_columns if self.data and self.data.kind == "pooled" else []
        named = (column for column in pooled if key(column) in vocabulary().employers)
        return (self.data and self.data.employer) or next(named, None)

    @property
    def higher_is_better(self) -> bool:
        return self.score is None or self.score.higher_is_better

    @property
    def decision_is_favourable(self) -> bool:
        return self.decision is None or self.decision.stated is not False

    @property
    def rules(self) -> Rules:
        return Rules(small_reference=self.method.small_reference, reference=self.method.reference)

    @property
    def terms(self) -> Terms:
        score_leads = self.score is not None and self.score.cutoff is None
        return Terms(
            selected="selected" if self.decision_is_favourable else "cleared",
            stratum=(self.by_name or "job").replace("_", " "),
            headline=self.method.headline or ("scoring" if score_leads else "selection"),
            unit=self.amount.unit if self.amount else "",
        )

    @property
    def truth_is_favourable(self) -> bool:
        """Whether the ground truth's positive class is the good result."""
        stated = (part.stated for part in (self.truth, self.decision) if part)
        return next((favourable for favourable in stated if favourable is not None), True)


class Contents(Columns):
    title: str = ""
    """By default, the kind of report and the system's name."""
    what_if: Annotated[bool, Label("A what-if")] = False
    """The settings describe decisions that were never made. The report stays a draft."""
    client: str = ""
    """The employer, lender or other body whose use of the tool is audited."""
    system: Annotated[System, Shorthand("name")] = System()
    """What is audited."""
    auditor: Annotated[Auditor, Shorthand("name")] = Auditor()
    """Who audits it."""
    intersections: list[list[str]] | None = None
    """Attributes to cross. By default the framework's."""
    shortlists: Annotated[list[Shortlist], BeforeValidator(as_list), Field(max_length=20)] = []
    """Sizes such as 250, or shares such as 10%, of lists of the best scores."""
    overrides: Annotated[Overrides, Label("Departing from the framework")] = Overrides()
    """The report prints each departure with the reason."""
    exclusion_reason: Annotated[str, Label("Why exclude small groups", "long")] = ""
    """The auditor's own justification for giving small groups no impact ratio."""
    population: Population | None = None
    """Shown beside each group's share of the data."""
    model: Model | None = None
    probe: Probe | None = None
    obligations: dict[str, Annotated[Answer, Shorthand("status")]] = {}
    """The auditor's answer to each of the framework's obligations, by its id."""
    risk: Risk = Risk()
    """For an impact assessment."""
    report: Annotated[Report, Label("Your own words, signers and corrections")] = Report()
    """The auditor's part of the report."""
    previous: Annotated[str | None, Label("Previous audit", "bundle")] = None
    """The folder of the last audit's bundle, to report what has changed."""


class AuditFile(Contents):
    """An auditlib audit file."""

    framework: str
    """The id of a bundled framework, or the path of a framework file."""
    date: Annotated[Date | None, Label("Audit date")] = None
    """As year-month-day. By default, the day that it is run."""
