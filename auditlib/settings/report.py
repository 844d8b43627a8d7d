"""The `report` block of an audit file: the auditor's own words, marks and sections."""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from auditlib.settings.framework import Standing
from auditlib.settings.loading import KEYWORD, Date, Label, Settings, Shorthand, Texts, as_list

PASSAGES = "opinion", "procedures", "recommendations", "response"
_Phrase = Annotated[str, Field(max_length=60)]


class Signatory(Settings):
    name: Annotated[str, Field(min_length=1, max_length=200), Label("Signatory's name")]
    title: Annotated[str, Field(max_length=200), Label("Signatory's title")] = ""


class Reviewer(Settings):
    name: Annotated[str, Field(min_length=1, max_length=200), Label("Reviewer's name")]
    title: Annotated[str, Field(max_length=200), Label("Reviewer's title")] = ""


class Supersedes(Settings):
    bundle: Annotated[str, Field(min_length=1), Label("Report that this corrects", "bundle")]
    """The folder of its bundle."""
    reason: Annotated[str, Field(min_length=1, max_length=600), Label("Why it is replaced", "long")]
    """For the cover, and for that of the public summary."""


class StatusCheck(Settings):
    """The auditor's own check of the framework's standing, in place of the bundled note."""

    note: Annotated[str, Field(min_length=1), Label("Your check of the law", "long")]
    """In place of the bundled note on the framework's standing."""
    checked_on: Date
    status: Annotated[Standing, KEYWORD] | None = None
    """Only if it is no longer the framework file's."""


class OwnTerms(Settings):
    """What the report calls the people and their results."""

    people: Annotated[_Phrase, Label("Word for the people")] = ""
    """Such as "defendants"."""
    selected: Annotated[_Phrase, Label("Word for selected")] = ""
    """The favourable decision. It completes "120 were ...", such as "rated low risk"."""
    rejected: Annotated[_Phrase, Label("Word for rejected")] = ""
    """The other decision, such as "marked as high risk"."""
    qualified: Annotated[_Phrase, Label("Words for a good truth")] = ""
    """The good ground truth. It completes "people who ...", such as "did not reoffend"."""
    unqualified: Annotated[_Phrase, Label("Words for a bad truth")] = ""
    """The bad ground truth, such as "reoffended"."""


class Report(Settings):
    number: Annotated[str, Field(max_length=60), Label("Report number")] = ""
    """The firm's own, such as 2027-014."""
    signatory: Annotated[Signatory, Shorthand("name")] | None = None
    reviewer: Annotated[Reviewer, Shorthand("name")] | None = None
    """A second person, who has a line to sign on too."""
    supersedes: Annotated[Supersedes | None, Label("Correction")] = None
    """Makes this a corrected issue, which lists what has changed."""
    logo: Annotated[str, Label(control="file")] = ""
    """A PNG, JPEG or SVG file."""
    marking: Annotated[str, Field(max_length=100)] = ""
    """Words for the top of every page, such as "Privileged and confidential"."""
    opinion: Annotated[str, Label(control="long")] = ""
    """Markdown, or the name of a file of it. So are the procedures, recommendations and
    response."""
    procedures: Annotated[str, Label(control="long")] = ""
    recommendations: Annotated[str, Label(control="long")] = ""
    response: Annotated[str, Label("Client's response", "long")] = ""
    """The client's response."""
    notes: Annotated[dict[str, str], Label("Notes on sections", "long")] = {}
    """A note for a section, by the section's id."""
    sections: Annotated[
        list[str],
        BeforeValidator(as_list, json_schema_input_type=str | list[str]),
        Field(max_length=20),
        Label("Your own notebooks"),
    ] = []
    """The auditor's own notebooks. Their code runs whenever the audit does."""
    omit: Annotated[Texts, Label("Sections to leave out")] = []
    """The ids of optional sections to leave out."""
    in_full: Annotated[bool, Label("Print every table")] = False
    """Whether the PDF has all that the HTML report has, such as every job's tables."""
    lead: Annotated[Texts, Label("Conclusion to lead with")] = []
    """The group, and if need be the tool, job or outcome, of the conclusion to put first."""
    reasons: Annotated[dict[str, str], Label("Reasons for warnings", "long")] = {}
    """Words to print beside a warning, by the warning's code."""
    framework_status: StatusCheck | None = None
    publish: Annotated[Texts, Label("Also publish")] = []
    """Attributes for the public summary, beyond those that the framework requires."""
    public_jobs: Annotated[bool, Label("Publish each job")] = False
    """Whether the public summary also has each job's tables."""
    wording: OwnTerms = OwnTerms()


def names_a_file(value: str) -> bool:
    """Whether a passage is one word, or one line that ends as a file's name does."""
    return bool(re.fullmatch(r"\S*[^\s.!?]|[^\n]*\S\.[A-Za-z]{2,8}", value.strip()))


def with_files(report: dict[str, Any], change: Callable[[str], str]) -> dict[str, Any]:
    """A `report` block's content, with each file that it names changed."""

    def changed(value: Any, always: bool) -> Any:
        if isinstance(value, list):
            return [changed(item, always) for item in value]
        if isinstance(value, dict):
            return {name: changed(item, always) for name, item in value.items()}
        named = isinstance(value, str) and value.strip() and (always or names_a_file(value))
        return change(value.strip()) if named else value

    files = dict.fromkeys((*PASSAGES, "notes"), False) | {"logo": True, "sections": True}
    return {key: changed(own, files[key]) if key in files else own for key, own in report.items()}
