"""The Audit that an audit file makes together with its framework."""

import datetime as dt
import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from dateutil.relativedelta import relativedelta
from pydantic import model_validator

from auditlib.errors import InputError, suggestion
from auditlib.resources import FRAMEWORKS
from auditlib.results import words as w
from auditlib.settings.audit_file import AuditFile, Contents
from auditlib.settings.framework import (
    Characteristic,
    Framework,
    Unprotected,
    load_framework,
)
from auditlib.settings.loading import Date, Settings, read_yaml, validate
from auditlib.settings.probe import NAMES_SIGNAL
from auditlib.settings.terms import Rules, Terms
from auditlib.settings.vocabulary import key, vocabulary


class Audit(Contents):
    """An audit file with its framework loaded, and checked against it."""

    framework: Framework
    date: dt.date
    today: dt.date
    folder: Path

    @property
    def threshold(self) -> float:
        return self.overrides.threshold or self.framework.threshold

    @property
    def min_share(self) -> float:
        chosen = self.overrides.min_share
        return self.framework.min_share if chosen is None else chosen

    @property
    def rules(self) -> Rules:
        return Rules(
            threshold=self.threshold,
            min_share=self.min_share,
            small_reference=self.method.small_reference,
            reference=self.method.reference,
            unprotected={
                name: Unprotected(own)
                for name in [*self.framework.attributes, *self.attributes]
                if (own := self.characteristic(name)).unprotected
            },
        )

    @property
    def terms(self) -> Terms:
        wording, own = self.framework.wording, self.report.wording
        usual = wording.selected if self.decision_is_favourable else super().terms.selected
        return replace(
            super().terms,
            people=own.people or wording.people,
            tool=wording.tool,
            selected=own.selected or usual,
            titles={name: self._in_a_sentence(name) for name in self.attributes},
            required=[name for name, own in self.framework.attributes.items() if own.required],
            cutoff="supposed" if self.what_if else "real",
            **own.model_dump(include={"rejected", "qualified", "unqualified"}),
        )

    def _in_a_sentence(self, name: str) -> str:
        """Our own titles are common nouns. The user's can be names, and stay as they were typed."""
        listed = self.framework.attributes.get(name)
        if listed and listed.title:
            ours = (FRAMEWORKS / f"{self.framework.id}.yml").is_file()
            return w.lower_first(listed.title) if ours else listed.title
        known = vocabulary().attributes.get(name)
        return w.lower_first(known.title) if known and known.title else name.replace("_", " ")

    @property
    def standing(self) -> Framework:
        """The framework on the audit's date, with any check of the auditor's own as its note."""
        law = self.framework.on(self.date)
        if not (own := self.report.framework_status):
            return law
        note = f"The auditor's own check, on {w.day(own.checked_on)}: {own.note}"
        changed = {"status": own.status, "effective": None} if own.status else {}
        return law.model_copy(update={"status_note": note, "cover_note": note, **changed})

    def inferences(self, *, required_only: bool = False) -> dict[str, str]:
        """A sentence for each attribute whose groups the client inferred."""
        return {
            name: w.sentences(
                f"{self.attribute_title(name)} was inferred: {own.inferred.rstrip('.')}."
            )
            for name, own in self.attributes.items()
            if own.inferred and (self.characteristic(name).required or not required_only)
        }

    def characteristic(self, name: str) -> Characteristic:
        """What the framework says of an attribute. Its bands hold under another name too."""
        alike = self.framework.attributes.get(vocabulary().shared_name(name), Characteristic())
        return self.framework.attributes.get(name, alike if alike.bands else Characteristic())

    @property
    def groupings(self) -> list[tuple[str, ...]]:
        """Each attribute alone, and then each intersection."""
        crossed = self.intersections
        if crossed is None:
            crossed = [by for by in self.framework.intersections if set(by) <= set(self.attributes)]
        once = {frozenset(by): tuple(by) for by in reversed(crossed)}
        return [(name,) for name in self.attributes] + list(reversed(once.values()))

    @property
    def uncrossed(self) -> bool:
        """Whether some two or three attributes have no table together."""
        sets = (own for k in (2, 3) for own in combinations(self.attributes, k))
        return bool({*map(frozenset, sets)} - {*map(frozenset, self.groupings)})

    @property
    def client_role(self) -> str:
        """What the cover calls the client. Pooled data can be audited for a vendor, or for one
        employer that relies on it."""
        vendor, usual = key(self.system.vendor), self.framework.wording.client
        if vendor and vendor == key(self.client):
            return "Vendor"
        if vendor or not (self.data and self.data.kind == "pooled"):
            return usual
        return "Vendor" if self.employer else "Client"

    @property
    def publishes(self) -> bool:
        """Whether the bundle has a summary for the public."""
        return (
            bool((self.data or self.probe) and self.framework.public_summary) and not self.what_if
        )

    @property
    def tests_texts(self) -> bool:
        """Whether a model's answers are all its data, which a law then counts as test data."""
        return bool(self.probe and not self.data)

    @property
    def expires(self) -> dt.date | None:
        """The last day on which the framework lets this audit be relied on."""
        months = self.framework.valid_months
        return self.date + relativedelta(months=months) if months else None

    def attribute_title(self, name: str) -> str:
        own = self.framework.attributes.get(name)
        known = vocabulary().attributes.get(name)
        title = (own and own.title) or (known and known.title) or name.replace("_", " ")
        return w.capital(title)

    @model_validator(mode="after")
    def _has_something_to_measure(self) -> Self:
        mapped = bool(self.attributes or self.outcome_columns or self.tools)
        if bool(self.model) != bool(self.probe):
            raise ValueError("a text-model audit needs both `model` and `probe`. Add the other.")
        if not self.data:
            if mapped or (self.framework.mode == "quantitative" and not self.probe):
                raise ValueError("`data` is missing. Add `data: {path: applicants.csv}`.")
            return self
        if not self.attributes:
            raise ValueError("`attributes` is missing. Add one, as in `attributes: {sex: Gender}`.")
        if not (self.tools or set(self.outcome_columns) - {"truth"}):
            raise ValueError(
                "there is no outcome to measure. Add `decision: {column: ...}` or "
                "`score: {column: ...}`, or `amount`, `tiers` or `stages`."
            )
        scored = any(own.score and not own.published for own in self.each_tool.values())
        if self.shortlists and not scored:
            raise ValueError("`shortlists` are ranked by score. Add `score: {column: ...}`.")
        return self

    @model_validator(mode="after")
    def _report_fits(self) -> Self:
        if (check := self.report.framework_status) and check.checked_on > max(
            self.today, self.date
        ):
            raise ValueError("`report.framework_status.checked_on` is in the future.")
        for name in (name for name in self.report.publish if name not in self.attributes):
            hint = suggestion(name, self.attributes)
            raise ValueError(f'`report.publish`: "{name}" is not one of the `attributes`. {hint}')
        if self.report.public_jobs and not self.by:
            raise ValueError("`report.public_jobs` needs the column of jobs. Name it with `by`.")
        return self

    @model_validator(mode="after")
    def _fits_the_framework(self) -> Self:
        law, shares = self.framework, self.population.shares if self.population else {}
        required = [name for name, own in law.attributes.items() if own.required]
        for name in required:
            if self.probe and self.tests_texts and name in NAMES_SIGNAL:
                self.probe.check_rates_by_name(law.name)
            elif name not in self.attributes:
                raise ValueError(
                    f"{law.name} requires a table by `{name}`. Add `{name}: <column>` under "
                    "`attributes`, or choose another framework, such as custom."
                )
        for by in self.intersections or []:
            if len(set(by)) < max(len(by), 2):
                raise ValueError("each of `intersections` needs two or more different attributes.")
        for name in [*(name for by in self.intersections or [] for name in by), *shares]:
            if name not in self.attributes:
                hint = suggestion(name, self.attributes)
                raise ValueError(f'"{name}" is not one of the `attributes`. {hint}')
        for by in law.intersections:
            if self.data and set(by) <= set(required) and set(by) not in map(set, self.groupings):
                raise ValueError(f"{law.name} requires [{', '.join(by)}] in `intersections`.")
        for name, own in shares.items():
            if min(own.values(), default=0) < 0 or math.fsum(own.values()) > 1.02:
                raise ValueError(f"`population.shares.{name}` must be shares such as 0.47 or 47%.")
        departs = (self.threshold, self.min_share) != (law.threshold, law.min_share)
        if departs and not self.overrides.reason:
            raise ValueError("`overrides` needs a `reason`, which the report prints. Add one.")
        return self


class _Today(Settings):
    today: Date | None


def load_audit(
    path: str | Path,
    framework: str | Mapping[str, Any] | None = None,
    today: str | None = None,
) -> Audit:
    """Read an audit file.

    `framework` replaces the file's: an id, a path, or the parameter that papermill passes.
    `today` is the audit's date if the file gives none, and what its age is judged by.
    """
    return make_audit(read_yaml(Path(path)), Path(path), framework, today)


def make_audit(
    content: Mapping[str, Any],
    path: Path,
    framework: str | Mapping[str, Any] | None = None,
    today: str | None = None,
) -> Audit:
    """The Audit that a file at `path` with this content would give."""
    file = validate(AuditFile, {"framework": "", **content} if framework else content, path.name)
    if isinstance(framework, Mapping):
        law = validate(Framework, framework, "The framework file")
    else:
        law = (
            load_framework(framework) if framework else load_framework(file.framework, path.parent)
        )
    answers, ids = file.obligations, [obligation.id for obligation in law.obligations]
    if answers and file.framework and load_framework(file.framework, path.parent).id != law.id:
        answers = {}  # they answer another framework's questions, even where the ids match
    if strays := [name for name in answers if name not in ids]:
        raise InputError(
            f"{path.name}: `obligations.{strays[0]}` is not an obligation of {law.id}. "
            f"{suggestion(strays[0], ids)}"
        )
    resolved = {"framework": law, "folder": path.parent, "obligations": answers}
    now = validate(_Today, {"today": today or None}, "Parameters").today or dt.date.today()
    dates = {"date": file.date or now, "today": now}
    return validate(Audit, {**dict(file), **resolved, **dates}, path.name)
