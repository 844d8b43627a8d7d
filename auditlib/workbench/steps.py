"""The steps that need no data: the framework, the system and auditor, and the method."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations

import ipywidgets as ui

from auditlib.results import words as w
from auditlib.results.exhibits import Facts, Heading
from auditlib.settings.framework import MODES, STATUSES, Framework, bundled_frameworks
from auditlib.workbench.form import Form, starred
from auditlib.workbench.widgets import Panel, hint, labelled

_bundled = cache(bundled_frameworks)
_MET = {name: w.capital(name.replace("_", " ")) for name in ("met", "partly_met", "not_met")}
_MET["not_applicable"] = "Not applicable"


def framework_step(form: Form, choose: Callable[[str], object]) -> Iterator[ui.Widget]:
    """A list for each mode, of which only one has a choice."""
    chosen = str(form.draft.get("framework") or "")
    for mode, title in MODES.items():
        laws = [law for law in _bundled() if law.mode == mode]
        options = [(f"{f.name} · {f.jurisdiction} · {STATUSES[f.status]}", f.id) for f in laws]
        value = chosen if chosen in [law.id for law in laws] else None
        box = labelled(ui.Select, title, width=960, options=options, value=value, rows=len(laws))
        box.observe(lambda change: choose(change.new), "value")
        yield box
    yield form.text("framework", "Id, or your own file", "A path ends in .yml.", write=choose)


def about(law: Framework) -> Panel:
    protects = [own.title or name.replace("_", " ") for name, own in law.attributes.items()]
    pairs = {
        "Mode": MODES[law.mode],
        "Jurisdiction": law.jurisdiction,
        "Status": law.standing,
        "Description": law.description,
        "Attributes": w.capital("; ".join(protects)) or "Any",
        "Threshold": f"{law.threshold:g} ({law.threshold_basis})",
        "Small groups": f"No ratio under {law.min_share * 100:g}% of a table",
    }
    return Panel(Heading(law.name), Facts(pairs))


def system_step(form: Form, law: Framework) -> Iterator[ui.Widget]:
    tool, client = law.wording.tool, law.wording.client
    yield hint("* Under this framework, a report that lacks these is marked as a draft.")
    yield form.text("title", "Title")
    yield form.text(*starred(law, "client", client))
    yield form.text("date", "Audit date", placeholder="The day of the run, or year-month-day")
    yield Panel(Heading(f"The {tool}"))
    yield form.text(*starred(law, "system.name", f"{w.capital(tool)} name"))
    yield form.text(*starred(law, "system.version", "Version"))
    yield form.text(*starred(law, "system.vendor", "Vendor"))
    yield form.text(*starred(law, "system.description", "What it does"), long=True)
    yield form.text(
        *starred(law, "system.distribution_date", "First used"), placeholder="Year-month-day"
    )
    yield Panel(Heading("The auditor"))
    yield form.text(*starred(law, "auditor.name", "Auditor's name"))
    yield form.text("auditor.organization", "Auditor's organization")
    kinds = {"independent": "Independent", "internal": "Internal", "self_declared": "Self-declared"}
    yield form.choice(*starred(law, "auditor.relationship", "Relationship"), kinds)
    either = f"the {client.lower()} or the vendor"
    for key, label, question in (
        ("worked_on_tool", "Worked on it", f"Ever used, developed or distributed the {tool}?"),
        ("employed", "Employed", f"By {either}, during the audit?"),
        ("financial_interest", "Financial interest", f"Direct, or material, in {either}?"),
    ):
        yield form.yes_no(*starred(law, f"auditor.{key}", label), question)
    if law.mode != "quantitative" or "risk.accountable" in law.required_facts:
        yield Panel(Heading("Risk"))
        yield form.text(*starred(law, "risk.accountable", "Accountable person"))
        yield form.text("risk.residual", "Remaining risk", long=True)
        yield form.text("risk.tolerance", "Tolerance")
        yield form.text("risk.rationale", "Why that tolerance", long=True)
        yield form.text("risk.monitoring", "Monitoring", long=True)
    if law.obligations:
        yield ui.Accordion([ui.VBox(list(_obligations(form, law)))], titles=["Obligations"])


def _obligations(form: Form, law: Framework) -> Iterator[ui.Widget]:
    for duty in law.obligations:
        key = f"obligations.{duty.id}"
        computed = " The results answer this where they can." if duty.computed else ""
        yield Panel(Heading(duty.title))
        yield hint(f"{duty.question} ({duty.citation}){computed}")
        yield form.choice(f"{key}.status", "Status", _MET)
        yield form.text(f"{key}.statement", "Statement", long=True)
        yield form.lines(f"{key}.evidence", "Evidence", "One item to a line.")


def method_step(form: Form, law: Framework) -> Iterator[ui.Widget]:
    yield form.text(
        "overrides.threshold",
        "Threshold",
        "A lower impact ratio is flagged.",
        placeholder=f"{law.threshold:g}, as in the framework",
    )
    yield form.text(
        "overrides.min_share",
        "Smallest group",
        "A group under this share of its table gets no ratio.",
        placeholder=f"{law.min_share * 100:g}%, as in the framework",
    )
    why = "Needed if you change either. The report prints it."
    yield form.text("overrides.reason", "Reason for departing", why, long=True)
    why = "Your own justification, if any group is too small."
    yield form.text(*starred(law, "exclusion_reason", "Why exclude small groups"), why, long=True)
    yield _intersections(form, law)


def _intersections(form: Form, law: Framework) -> ui.Widget:
    names, given = list(form.draft.get("attributes") or {}), form.draft.get("intersections")
    usual = [by for by in law.intersections if set(by) <= set(names)]
    chosen = [tuple(by) for by in (usual if given is None else given)]
    others = [by for by in combinations(names, 2) if set(by) not in map(set, chosen)]
    options = [(" and ".join(by).replace("_", " "), by) for by in chosen + others]
    control = labelled(ui.SelectMultiple, "Intersections", options=options, value=chosen, rows=3)

    def write(crossed: list[tuple[str, ...]]) -> None:
        form.draft.set("intersections", list(map(list, crossed)))

    return form.bind("intersections", control, "Ctrl-click or ⌘-click to add or remove one.", write)
