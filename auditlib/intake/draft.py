"""`auditlib init`: a commented audit file, drafted from a data file's own columns."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap

import pyarrow as pa

from auditlib.errors import InputError
from auditlib.intake.answers import needs_no_setting
from auditlib.intake.files import find_files, open_sheet, reading
from auditlib.intake.identifiers import personal_columns
from auditlib.intake.labels import commonest_spellings
from auditlib.intake.numbers import NumberReader, is_number
from auditlib.settings.framework import Framework, load_framework
from auditlib.settings.vocabulary import key, tidy, vocabulary

_SAMPLE = 20_000


@dataclass(frozen=True)
class Preview:
    """The start of a data file, and what its columns seem to be."""

    values: dict[str, list[str]]
    """Each column's first values."""
    attributes: dict[str, str]
    roles: dict[str, str]
    """The column for id, date, count, score, decision, truth, tiers, by and hispanic."""
    personal: set[str]

    def spellings(self, column: str) -> list[str]:
        """A column's different values that are not blank, commonest first."""
        counts = Counter(v for v in map(tidy, self.values[column]) if not vocabulary().is_blank(v))
        return list(reversed(commonest_spellings(counts).values()))


def preview(path: Path, sheet: str | None = None) -> Preview:
    words = vocabulary()
    known = [*words.columns.values(), *(a.columns for a in words.attributes.values())]
    with reading(path):
        table = open_sheet(path, [name for names in known for name in names], sheet)
        batch = next(table.batches(), None)
    if batch is None:
        raise InputError(f"{path.name} has no rows under its header.")
    values = {
        name: cells[:_SAMPLE].to_pylist()
        for name, cells in zip(table.header, batch, strict=True)
        if name
    }
    free = {key(name): name for name in values}

    def claim(candidates: list[str]) -> str | None:
        return next((free.pop(name) for name in candidates if name in free), None)

    attributes = {
        name: c for name, known in words.attributes.items() if (c := claim(known.columns))
    }
    roles = {role: c for role, names in words.columns.items() if (c := claim(names))}
    # Failing a whole name, a telling word will do: "Match Tier", "Hispanic/Latino?".
    for role in ("hispanic", "tiers", "score"):
        having = [name for name in free if role.removesuffix("s") in re.findall(r"\w+", name)]
        if role not in roles and len(having) == 1:
            roles[role] = free.pop(having[0])
    for role in ("score", "count"):
        if role in roles and not _numeric(values[roles[role]]):
            del roles[role]
    return Preview(values, attributes, roles, set(personal_columns(table.header, batch, None)))


def _numeric(values: list[str]) -> bool:
    try:
        NumberReader("", "point").read(pa.array(values))
    except InputError:
        return False
    return True


def draft_audit(
    data: str | None, out: Path, framework: str | None, sheet: str | None = None
) -> str:
    """The text of an audit file that is to be saved as `out`."""
    found = preview(find_files(data, Path())[0], sheet) if data else None
    if framework is None:
        city = found is not None and {"sex", "race_ethnicity"} <= set(found.attributes)
        framework = vocabulary().drafts["sex_and_race" if city else "otherwise"]
    law = load_framework(framework)
    if not found and law.mode == "quantitative":
        raise InputError(f"{law.name} needs records. Name the data file: `auditlib init DATA`.")

    def relative(path: str) -> str:
        return _text(Path(os.path.relpath(path, out.parent)).as_posix())

    named = relative(framework) if framework.lower().endswith((".yml", ".yaml")) else law.id
    lines = [
        "# An auditlib audit file. Blank keys are ignored; lines that start with # are questions.",
        f"framework: {named}  # `auditlib frameworks` lists the others",
        *_statements(law),
        *(_data(found, relative(data), sheet, law) if found and data else []),
        *_obligations(law),
    ]
    return "\n".join(lines) + "\n"


def _text(value: str) -> str:
    """Any text as a YAML value. JSON's strings are YAML's too."""
    plain = value.replace("_", "").replace(".", "").replace("/", "").isalnum() and value != "null"
    return value if plain else json.dumps(value, ensure_ascii=False)


def _statements(law: Framework) -> Iterator[str]:
    yield from ["title:", f"client:  # the {law.wording.client.lower()}", ""]
    yield from ["system:", "  name:", "  version:", "  description:"]
    yield from ["  distribution_date:  # when it was first used, as year-month-day", ""]
    yield from ["auditor:", "  name:", "  organization:"]
    yield "  relationship:  # independent, internal or self_declared"
    yield "  worked_on_tool:  # yes or no: ever used, developed or distributed it?"
    yield "  employed:  # yes or no: by the client or the vendor, during the audit?"
    yield "  financial_interest:  # yes or no: direct, or material and indirect, in either?"


def _data(found: Preview, path: str, sheet: str | None, law: Framework) -> Iterator[str]:
    roles = {role: _text(column) for role, column in found.roles.items()}
    yield from ["", "data:", f"  path: {path}", *([f"  sheet: {_text(sheet)}"] if sheet else [])]
    yield from (f"  {role}: {roles[role]}" for role in ("id", "date", "count") if role in roles)
    if "date" not in roles:
        yield "  # When were these decisions made?"
        yield "  # period: {start: YYYY-MM-DD, end: YYYY-MM-DD}"
    yield "  source:  # where the data came from"
    yield "  kind:  # historical, pooled or test"
    yield "  explanation:  # needed for pooled or test data"

    yield from ["", "attributes:  # protected attribute: column"]
    for name, column in found.attributes.items():
        extra = (
            f", hispanic: {roles['hispanic']}"
            if name == "race_ethnicity" and "hispanic" in roles
            else ""
        )
        if name == "age" and any(map(is_number, found.spellings(column))):
            extra = "" if name in law.attributes and law.attributes[name].bands else ", bands: [40]"
        yield f"  {name}: " + (f"{{column: {_text(column)}{extra}}}" if extra else _text(column))
    required = [name for name, own in law.attributes.items() if own.required]
    for name in required or ([] if found.attributes else ["sex"]):
        if name not in found.attributes:
            yield f"  # {name}: WHICH COLUMN?"

    yield ""
    for role, question in (
        ("decision", "the tool's yes/no decision"),
        ("truth", "the ground truth"),
    ):
        yield from _yes_no(found, role, question)
    if "score" in roles:
        yield from ["score:", f"  column: {roles['score']}"]
        yield "  cutoff:  # is there a score from which people are selected?"
        yield "  higher_is_better: true"
    else:
        yield "# score: {column: WHICH COLUMN holds a score, if any?}"
    if "tiers" in roles and len(classes := sorted(found.spellings(found.roles["tiers"]))) <= 20:
        yield from ["tiers:", f"  column: {roles['tiers']}"]
        yield "  # Are the classes ranked? Then list them best first, or they give no findings."
        yield f"  # order: [{', '.join(map(_text, classes))}]"
    else:
        yield "# tiers: {column: WHICH COLUMN holds classes, if any?, order: [best, next, worst]}"
    by = f"by: {roles['by']}" if "by" in roles else "# by: WHICH COLUMN"
    yield f"{by}  # repeats every table within each job"
    yield "exclusion_reason:  # your justification, if a group is too small to get a ratio"

    used = {*found.attributes.values(), *found.roles.values()}
    if rest := [name for name in found.values if name not in used]:
        yield from ["", "# Is any of these columns an attribute, an outcome, a stage or the job?"]
        for name in rest[:50]:
            values = found.spellings(name)
            few = (
                0 < len(values) <= min(8, len(found.values[name]) // 2)
                and name not in found.personal
            )
            shown = f": {', '.join(_text(v[:30]) for v in values)}" if few else ""
            yield f"#   {_text(name)}{shown}"


def _yes_no(found: Preview, role: str, question: str) -> Iterator[str]:
    if role not in found.roles:
        yield f"# {role}: {{column: WHICH COLUMN holds {question}, if any?}}"
        return
    yield from [f"{role}:", f"  column: {_text(found.roles[role])}"]
    values = found.spellings(found.roles[role])
    if not all(map(needs_no_setting, values)):
        yield f"  positive:  # which of these mean yes? [{', '.join(map(_text, values[:12]))}]"
    yield "  favourable:  # false, if yes is the bad result"


def _obligations(law: Framework) -> Iterator[str]:
    if law.obligations:
        yield from ["", "obligations:  # status: met, partly met, not met or not applicable"]
    for obligation in law.obligations:
        note = " The results answer this where they can." if obligation.computed else ""
        question = f"{obligation.question} ({obligation.citation}){note}"
        yield from (f"  # {line}" for line in wrap(question, 94))
        yield from [f"  {obligation.id}:", "    status:", "    statement:", "    evidence:"]
    if law.mode != "quantitative":
        yield from ["", "risk:", "  mitigations:  # kinds: data, model, prompt, filtering, process"]
        yield "  #   - {name: ..., kind: process, description: ..., effect: ...}"
        yield from [
            "  residual:",
            "  tolerance:",
            "  rationale:",
            "  monitoring:",
            "  accountable:",
        ]
