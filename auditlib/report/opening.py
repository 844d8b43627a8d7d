"""An audit file, opened: its settings, with its data read and its transcript replayed."""

import datetime as dt
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import InstanceOf

from auditlib.errors import InputError
from auditlib.intake.records import Records, load_records, without_records
from auditlib.report.authored import Authored, read_authored
from auditlib.report.superseded import Replaced, read_superseded
from auditlib.resources import DEFAULT_AUDIT
from auditlib.results import words as w
from auditlib.results.exhibits import Facts
from auditlib.results.questions import Question
from auditlib.results.saved import SavedResults
from auditlib.settings.audit import Audit, make_audit
from auditlib.settings.loading import read_yaml
from auditlib.settings.terms import Rules, Terms
from auditlib.stored.results import read_results
from auditlib.tally import Tally
from auditlib.text.responses import Responses


class OpenAudit(Audit):
    """Each key of the audit file is an attribute, beside `tally`, `groupings` and `rules`."""

    path: Path
    records: InstanceOf[Records] | None
    replayed: InstanceOf[Responses] | None
    authored: InstanceOf[Authored]
    earlier: InstanceOf[SavedResults] | None
    """The results of the `previous` audit."""
    superseded: InstanceOf[Replaced] | None

    @property
    def tally(self) -> Tally:
        """The records, counted. It is empty if the audit has none."""
        return self.records.tally if self.records else without_records(self)

    @property
    def expires(self) -> dt.date | None:
        """A correction does not lengthen an audit's life."""
        own, old = super().expires, self.superseded and self.superseded.results.expires
        return min(own, old) if own and old else own

    @property
    def rules(self) -> Rules:
        return self.tally.rules if self.records else super().rules

    @property
    def terms(self) -> Terms:
        return self.tally.terms if self.records else super().terms

    @property
    def questions(self) -> Sequence[Question]:
        """What is in doubt about the reading of the data, or about what the audit states."""
        return self.tally.questions

    @property
    def responses(self) -> Responses:
        """A language model's answers, from the transcript."""
        if self.replayed is None:
            raise InputError(
                f"{self.path.name} has no `model` and `probe`, so it has no responses."
            )
        return self.replayed

    @property
    def population_shares(self) -> dict[str, dict[str, float]]:
        """The audit file's reference shares, under the labels that the tally uses."""
        return self.records.population if self.records else {}

    @property
    def fingerprints(self) -> dict[str, str]:
        """The SHA-256 of each file that was read, by its role."""
        data = {"data": self.records.fingerprint} if self.records else {}
        return data | (self.replayed.inputs if self.replayed else {})

    def _table(self) -> Facts:
        rules, terms = self.rules, self.terms
        unprotected = (own.unprotected for own in map(self.characteristic, self.attributes))
        return Facts(
            {
                "Framework": f"{self.framework.name} ({self.framework.id})",
                "Audit date": w.day(self.date),
                "Records": f"{self.tally.count.sum():,} {terms.people}" if self.records else "",
                "Tools": w.groups(self.tally.tools),
                "Open questions": w.listed(question.id for question in self.questions),
                "Model": self.model.name if self.model else "",
                "groupings": "; ".join(map(terms.grouping, self.groupings)),
                "rules.threshold": rules.limit,
                "rules.min_share": rules.small,
                "rules.small_reference": str(rules.small_reference),
                "rules.unprotected": w.listed(g for own in unprotected for g in own) or "None",
                "rules.reference": w.groups(rules.reference.values()),
                "shortlists": w.listed(map(str, self.shortlists)),
                "method.seed": str(self.method.seed),
            }
        )

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()

    def __repr__(self) -> str:
        return self._table().plain()

    __str__ = __repr__


def open_audit(
    audit_file: "str | Path | OpenAudit | dict[str, Any] | None" = None,
    *,
    framework: str | Mapping[str, Any] | None = None,
    today: str | None = None,
) -> OpenAudit:
    """Read an audit file and its data, by default the synthetic example. No model is called.

    An audit that is already open is read again. `framework` replaces the file's: an id, a path, or
    a framework file's content. `today` is the audit's date if the file gives none. Warnings about
    the data are in `.tally.warnings`.

    >>> audit = auditlib.open_audit()
    >>> audit.groupings
    [('sex',), ('race_ethnicity',), ('sex', 'race_ethnicity')]
    >>> audit.rules.threshold, audit.tally.has("decision", "score")
    (0.8, True)
    """
    given = audit_file.path if isinstance(audit_file, OpenAudit) else audit_file
    if not isinstance(given, str | PathLike | dict | None):
        raise InputError("`open_audit` needs an audit file's path. For a frame, use `tally_frame`.")
    if isinstance(given, dict):  # a rerun passes the content, having found each file afresh
        path, content = Path("audit.yml"), given
    else:
        path = DEFAULT_AUDIT if given is None else Path(given)
        content = read_yaml(path)
    audit = make_audit(content, path, framework, today)
    superseded = read_superseded(audit)
    return OpenAudit.model_construct(
        **dict(audit),
        path=path,
        authored=read_authored(audit.report, audit.folder),
        records=load_records(audit),
        replayed=_replayed(audit),
        earlier=read_results(audit.folder / audit.previous) if audit.previous else None,
        superseded=superseded,
    )


def _replayed(audit: Audit) -> Responses | None:
    if not (audit.model and audit.probe):
        return None
    from auditlib.text.replay import replay  # slow to import, and seldom needed

    return replay(audit.model, audit.probe, audit.folder)
