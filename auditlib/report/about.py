"""What was audited, by whom and how, and what the audit cannot show."""

from collections.abc import Iterator, Sequence

from auditlib.intake.factors import what_was_done
from auditlib.intake.filters import describe
from auditlib.intake.interpreting import FAVOURABLE, Reading
from auditlib.measures.contrasts import FEWEST
from auditlib.measures.tools import RATES
from auditlib.report.as_run import changes_in
from auditlib.report.data import NOT_STATED
from auditlib.report.obligations import edits_tested
from auditlib.report.opening import OpenAudit
from auditlib.results import words as w
from auditlib.results.claims import Family
from auditlib.results.exhibits import (
    Bullets,
    Column,
    Exhibit,
    Facts,
    Note,
    Paragraph,
    Table,
    not_assessed,
    text_columns,
)
from auditlib.results.figures import METRICS, defined
from auditlib.results.judge import findings_in
from auditlib.results.result import Results, Section
from auditlib.settings.framework import CHECKED, MODES
from auditlib.settings.vocabulary import key, vocabulary
from auditlib.tally import Tally
from auditlib.text.scope import LIMITATIONS, texts_compared

_ROLES = {"model": "model's Python file", "judge": "judge's Python file", "custom": "custom tests"}
_CONFLICTS = (
    "Ever used, developed or distributed the tool",
    "Employed by the client or the vendor during the audit",
    "Had a direct or material indirect financial interest in either",
)
_TERMS = {
    "95% interval": "The range of values that the data leaves plausible. Ranges made this way hold "
    "the true value in at least about 95 of 100 audits.",
    "More than chance?": "Yes: allowing for every test in this report. At most 5 in 100 audits of "
    "a tool that treats all groups alike would have any such gap. Taken alone: its own interval "
    "leaves out equality, but not once the other tests are allowed for. Not shown: neither, which "
    "does not show that there is no gap.",
    "Holm's method": "A stricter standard of evidence, used because looking at many tables gives "
    "chance many tries.",
    "p-value": "How often chance alone would give a difference this large if there were none. "
    "Under 0.05 is commonly called significant.",
    "Percentage point": "The unit of a difference between percentages: 30% is 5 points above 25%.",
}


def system(audit: OpenAudit) -> Section:
    own, date, answers = audit.system, audit.system.distribution_date, audit.auditor.conflicts
    undated = NOT_STATED if audit.data else ""
    facts = {
        "Name": own.name or NOT_STATED,
        "Version": own.version or NOT_STATED,
        "Vendor": own.vendor,
        "Description": own.description or NOT_STATED,
        "Distribution date": f"{w.day(date)} (first use)" if date else undated,
    }
    shown: list[Exhibit] = [Facts(facts)]
    if any(a is not None for a in answers) or "auditor.employed" in audit.framework.required_facts:
        said = {True: "Yes: not independent", False: "No", None: "Not declared"}
        columns = [Column("Test", 0), Column("Declared", lambda row: said[row[1]])]
        rows = [*zip(_CONFLICTS, answers, strict=True)]
        caption = "The auditor's declaration of independence"
        shown.append(Table(caption, rows, columns, flagged=lambda row: row[1]))
    return Section(shown, facts={"system": own.model_dump(mode="json")})


def framework(audit: OpenAudit) -> Section:
    law = audit.standing
    facts = {
        "Framework": f"{law.name} ({MODES[law.mode].lower()})",
        "Jurisdiction": law.jurisdiction,
        "Scope": law.description,
        "Status": law.standing,
        "Other facts checked" if audit.report.framework_status else "Facts checked": w.day(
            law.checked_on
        ),
    }
    # With records, the section on method has the departures.
    return Section([Facts(facts)] if audit.data else [Facts(facts), *departures(audit)])


def method(audit: OpenAudit, results: Results) -> Section:
    """The settings that decide a flag, and whose choice each one was."""
    if not audit.data:
        return Section([])
    law, rules, terms = audit.framework, audit.rules, audit.terms
    standing = {
        "guideline": "Here that is a rule of thumb for evidence, not a pass mark.",
        "convention": "Here that is a convention, not a legal limit.",
    }[law.threshold_basis]
    standing = law.threshold_note or standing
    if rules.threshold != law.threshold:
        standing = f"That is the auditor's own choice. {law.threshold_note}"
    leaves = (
        "every table" if audit.method.unknowns == "all_tables" else "only the tables that need it"
    )
    tools = audit.tally.tools.values() or [audit.tally]
    if rated := any(own.has(rate) for own in tools for rate in RATES):
        items = [
            f"A ratio under {rules.limit} is flagged. {standing}",
            f"A group under {rules.small} of the {audit.tally.unit} in a table keeps its count and "
            f"rate but gets no ratio, and {'can still' if rules.small_reference else 'cannot'} be "
            f"the reference. {law.min_share_note}"
            if rules.min_share
            else "No group is left without a ratio for being small.",
        ]
    else:
        small = f", or under {rules.small} of the {audit.tally.unit}," if rules.min_share else ""
        items = [
            "This audit has amounts and no rates, so it has no impact ratio and no flag. Each "
            "group's mean amount is compared with a reference group's.",
            f"A group of under {FEWEST} people{small} is not compared.",
        ]
    items.append(f"Someone missing an attribute is left out of {leaves}.")
    items.append("Groups are as the records give them.")
    items += audit.inferences().values()
    items += what_counts(audit)
    if audit.tally.repeats:
        how = "by Kish's design effect or, in a regression, " if rated else ""
        items.append(
            f"The figures count {terms.people}, of which one person can have several. Every "
            f"interval and test allows for that, {how}by clustering each person's rows."
        )
    items += [
        f"By {terms.grouping([name])}, groups are also compared with {label}, which the auditor "
        "named. That ratio can be over 1, and gives no flag."
        for name, label in rules.reference.items()
        if rated
    ]
    items += [
        f"The framework does not treat a lower rate for {w.listed(own.unprotected)} as harm, so "
        "no group within it is flagged."
        for own in map(audit.characteristic, audit.attributes)
        if own.unprotected
    ]
    edits = (Note(c.message, "As run:", warning=True) for c in changes_in(audit, results))
    return Section([Bullets([item.strip() for item in items]), *departures(audit), *edits])


def what_counts(audit: OpenAudit) -> Iterator[str]:
    """What each tool's favourable outcomes are, in the file's own values."""
    for tool, own in audit.each_tool.items():
        tally = audit.tally.tools.get(tool, audit.tally)
        readings = [r for r in defined(audit.records).readings if r.tool in ("", tool)]
        said = _what_counts(own, tally, readings)
        yield from (f"{tool}: {text}" if tool else text for text in said)


def _what_counts(audit: OpenAudit, tally: Tally, readings: Sequence[Reading]) -> Iterator[str]:
    selected = tally.terms.selected
    for where in audit.tool_filters.values():
        private = defined(audit.records).private
        rules = (describe(c, rule, private=c in private) for c, rule in where.items())
        yield f"Its records are those where {' and '.join(rules)}."
    if audit.amount and (done := what_was_done(audit.amount)):
        yield f"To put everyone on one scale, “{audit.amount.column}” was {done}."
    if (own := audit.decision) and own.count:
        side = "" if audit.decision_is_favourable else "not "
        yield f"Those {side}counted under “{own.count}” were {selected}."
    elif own:
        read = (r for r in readings if key(r.column) == key(own.column) and r.meaning == FAVOURABLE)
        if values := w.listed(dict.fromkeys(f"“{r.text or '(blank)'}”" for r in read), 8):
            yield f"Those recorded as {values} under “{own.column}” count as {selected}."
    elif audit.score and audit.score.cutoff is not None:
        side = "more" if audit.higher_is_better else "less"
        yield f"A score of {w.exact(audit.score.cutoff)} or {side} counts as {selected}."
    if tally.stages:
        names = w.listed(f"“{stage}”" for stage in tally.stages)
        yield f"Each stage's rate counts those who passed it, of those who reached it: {names}."
        yield "The bottom line counts those who passed every stage."
    if audit.score:
        side = "above" if audit.higher_is_better else "below"
        yield f"A scoring rate counts those who scored {side} the median."


def departures(audit: OpenAudit) -> Iterator[Exhibit]:
    law, rules, changes = audit.framework, audit.rules, []
    if rules.threshold != law.threshold:
        changes.append(f"the threshold is {rules.limit}, not {law.threshold:.2f}")
    if rules.min_share != law.min_share:
        changes.append(
            f"the share for a small group is {rules.small}, not {law.min_share * 100:g}%"
        )
    if changes:
        text = f"{w.listed(changes)}. The auditor's reason: {audit.overrides.reason}"
        yield Note(text, lead="Departure from the framework:", warning=True)
    if audit.exclusion_reason:
        yield Paragraph(audit.exclusion_reason, "The auditor's justification for small groups:")


def coverage(audit: OpenAudit, results: Results) -> Section:
    """Each protected characteristic, and whether any figure of this audit compares its groups."""
    compared = [e for e in findings_in(results).figures if e.value is not None]
    compared = [e for e in compared if e.evidence or e.family == Family.AMOUNTS]
    in_records = {name for e in compared if "test" not in e.within for name in e.group}
    in_texts = {name for e in edits_tested(results) for name in e.group}
    in_texts |= {vocabulary().edits.get(name, name) for name in in_texts}
    law, rows, facts = audit.framework, [], []
    aliases = {name: {name, *listed.tested_by} for name, listed in law.attributes.items()}
    claimed = {alias for names in aliases.values() for alias in names}
    tried = {name for e in findings_in(results).figures if "test" in e.within for name in e.group}
    tried |= {vocabulary().edits.get(name, name) for name in tried}
    own = [*audit.attributes, *(name for name in vocabulary().attributes if name in tried)]
    aliases |= {name: {name} for name in own if name not in claimed}
    for name, names in aliases.items():
        ways = {"in the records": in_records, _by_edits(audit, names): in_texts}
        how, title = [way for way in ways if names & ways[way]], audit.attribute_title(name)
        if law.attributes and name not in law.attributes:
            title += " (not listed by the framework)"
        missed = "Not tested: no ratio is defined" if names & {*audit.attributes} else "Not tested"
        missed = (
            "Not tested: too few texts had a safe edit and a usable answer"
            if names & tried
            else missed
        )
        if name == "national_origin" and any("Hispanic" in e.label for e in compared):
            missed = "Not tested, except that Hispanic or Latino is a group under race or ethnicity"
        rows.append([title, f"Tested {w.listed(how)}" if how else missed])
        facts.append({"attribute": name, "tested": bool(how)})
    note = f"The framework's list is {CHECKED[law.attributes_checked]}." if law.attributes else ""
    table = Table("Coverage", rows, text_columns("Characteristic", "In this audit"), note)
    shown: list[Exhibit] = [table] if rows else []
    needs = {
        "selection rates (no decision or cutoff was supplied)": ["decision"],
        "scoring rates (no score was supplied)": ["score"],
        "error rates (they need both a decision and a ground truth)": ["decision", "truth"],
    }
    if not audit.data and not audit.probe:
        why = "no records and no model were supplied, so there are no rates, ratios or error rates."
        shown.append(not_assessed(f"{why} A quantitative analysis is recommended."))
    elif audit.data:
        lacking = [what for what in needs if not audit.tally.has(*needs[what])]
        lacking += ["amounts in single periods"] * audit.tally.has("amount", "month")
        shown += [not_assessed(w.listed(lacking) + ".")] if lacking else []
    return Section(shown, facts={"coverage": facts} if rows else {})


def _by_edits(audit: OpenAudit, names: set[str]) -> str:
    if not audit.replayed:
        return "by text edits"
    tests, edits = audit.responses.comparisons, vocabulary().edits
    own = [c for c in tests if {c.attribute, edits.get(c.attribute)} & names]
    if all(c.usable < 2 for c in own) and own:
        return "by text edits, but only for refused or unreadable replies"
    fewer = texts_compared(own, audit.responses.count)
    return f"by text edits, on {fewer}" if fewer else "by text edits"


def limitations(audit: OpenAudit) -> Section:
    tool = audit.terms.tool
    items = [
        f"The audit describes the version of the {tool} and the period that it covers, and "
        "nothing after. It is not legal advice, and it does not show that the tool is fair or that "
        "its use is lawful.",
        "Facts about the tool, the data and the auditor are as the auditor declared them.",
    ]
    if audit.data:
        items += [
            "A gap between groups does not show its cause, and the absence of a flag does not show "
            f"that any individual was treated fairly. Those who never reached the {tool} are not "
            "in the data.",
            "The intervals allow for chance. They do not allow for errors in the records, or for "
            "unknown groups.",
        ]
    if audit.data and not audit.tally.repeats:
        items.append(
            "Each record is taken to be a different person. If some people appear more than once, "
            "the intervals are too narrow."
        )
    if audit.data and not audit.by:
        items.append(
            "All records are pooled. If they cover different jobs or places, pooling can create a "
            "gap or hide one."
        )
    if audit.controls:
        items.append(
            "An adjusted gap depends on which controls were chosen. One that is missing or badly "
            "measured can leave a gap, and one that carries an earlier bias can hide one."
        )
    if audit.tally.has("numeric_truth"):
        items.append("A ground truth such as a rating can carry bias of its own.")
    if audit.tally.has("truth"):
        items.append(
            "Error rates are only as good as the ground truth, which can carry bias of its own and "
            "is often known only for those who were selected."
        )
    return Section([Bullets(items + LIMITATIONS if audit.probe else items)])


def inputs(audit: OpenAudit) -> Section:
    """The inputs' fingerprints, and the commands that check them."""
    facts = {
        f"SHA-256 of the {_ROLES.get(role, role)}": own for role, own in audit.fingerprints.items()
    }
    rerun = "auditlib verify BUNDLE --rerun"
    what = "FOLDER" if audit.data and audit.data.join else "FILE"
    facts["Random seed"] = str(audit.method.seed)
    facts["To check the files"] = "auditlib verify BUNDLE"
    if audit.report.signatory or audit.report.reviewer:
        facts["To check a signature"] = "auditlib verify BUNDLE --trust CERTIFICATE"
    facts["To recompute the figures"] = f"{rerun} --data {what}" if audit.data else rerun
    return Section([Facts(facts)])


def glossary(audit: OpenAudit, results: Results) -> Section:
    """The terms that this report's metrics bring with them."""
    used = {estimate.metric for estimate in findings_in(results).figures}
    terms = _TERMS | {term: own for name in used for term, own in METRICS[name].glossary.items()}
    return Section([Facts({t: terms[t] for t in sorted(terms, key=str.casefold)})] if used else [])
