"""The sections that are words about an audit, and not measures of it."""

from collections.abc import Callable
from typing import Literal

from auditlib.errors import InputError, suggestion
from auditlib.report import about, changes, cover, data, obligations
from auditlib.report.opening import OpenAudit
from auditlib.results.result import Results, Section
from auditlib.text.scope import overview

Topic = Literal[
    "system", "framework", "data", "method", "model", "limitations", "inputs",
    "changes", "obligations", "risk", "coverage", "glossary", "public",
]  # fmt: skip
_OF_THE_AUDIT: dict[Topic, Callable[[OpenAudit], Section]] = {
    "system": about.system,
    "framework": about.framework,
    "data": data.data,
    "method": about.method,
    "model": lambda audit: overview(audit.responses),
    "limitations": about.limitations,
    "inputs": about.inputs,
}
_OF_THE_RESULTS: dict[Topic, Callable[[OpenAudit, Results], Section]] = {
    "changes": changes.since_last_audit,
    "obligations": obligations.obligations,
    "risk": obligations.risk,
    "coverage": about.coverage,
    "glossary": about.glossary,
    "public": cover.public_summary,
}


def describe(audit: OpenAudit, topic: Topic, results: Results = ()) -> Section:
    """One of the report's sections of words. It is empty if this audit has nothing for it.

    From "changes" on, a topic also needs the `results` so far, with the judge's among them.

    >>> print(repr(auditlib.describe(auditlib.open_audit(), "system")).splitlines()[0])
    Name: Example resume screener
    """
    if not isinstance(audit, OpenAudit):
        raise InputError("`describe` needs what `open_audit` returns.")
    if topic in _OF_THE_RESULTS:
        return _OF_THE_RESULTS[topic](audit, results)
    if topic in _OF_THE_AUDIT:
        return _OF_THE_AUDIT[topic](audit)
    hint = suggestion(topic, [*_OF_THE_AUDIT, *_OF_THE_RESULTS])
    raise InputError(f'There is no topic "{topic}". {hint}')
