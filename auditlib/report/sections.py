"""The sections that are words about an audit, and not measures of it."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from auditlib.errors import InputError, suggestion
from auditlib.report import about, changes, corrections, data, jobs, obligations, own_words, public
from auditlib.report.opening import OpenAudit
from auditlib.results.judge import Findings
from auditlib.results.result import Results, Section, each
from auditlib.text.scope import overview

Topic = Literal[
    "system", "framework", "data", "method", "model", "limitations", "inputs",
    "changes", "corrections", "obligations", "risk", "coverage", "glossary", "public", "jobs",
    "opinion", "procedures", "recommendations", "response", "notes", "signature",
]  # fmt: skip
_OF_THE_AUDIT: dict[Topic, Callable[[OpenAudit], Section]] = {
    "system": about.system,
    "framework": about.framework,
    "data": data.data,
    "model": lambda audit: overview(audit.responses),
    "limitations": about.limitations,
    "inputs": about.inputs,
    "opinion": partial(own_words.passage, "opinion"),
    "procedures": partial(own_words.passage, "procedures"),
    "recommendations": partial(own_words.passage, "recommendations"),
    "response": partial(own_words.passage, "response"),
    "notes": own_words.notes,
}
_OF_THE_RESULTS: dict[Topic, Callable[[OpenAudit, Results], Section]] = {
    "method": about.method,
    "changes": changes.since_last_audit,
    "corrections": corrections.corrections,
    "obligations": obligations.obligations,
    "risk": obligations.risk,
    "coverage": about.coverage,
    "glossary": about.glossary,
    "public": public.public_summary,
    "jobs": jobs.jobs,
    "signature": own_words.signature,
}


def describe(audit: OpenAudit, topic: Topic, results: Results = ()) -> Section:
    """One of the report's sections of words. It is empty if this audit has nothing for it.

    A topic that sums up, such as "coverage", also needs the `results`, with the judge's among them.

    >>> print(repr(auditlib.describe(auditlib.open_audit(), "system")).splitlines()[0])
    Name: Example resume screener
    """
    if not isinstance(audit, OpenAudit):
        raise InputError("`describe` needs what `open_audit` returns.")
    if topic in _OF_THE_RESULTS:
        section = _OF_THE_RESULTS[topic](audit, results)
        section.stamp = next((r.stamp for r in each(results) if isinstance(r, Findings)), "")
        return section
    if topic in _OF_THE_AUDIT:
        return _OF_THE_AUDIT[topic](audit)
    hint = suggestion(topic, [*_OF_THE_AUDIT, *_OF_THE_RESULTS])
    raise InputError(f'There is no topic "{topic}". {hint}')
