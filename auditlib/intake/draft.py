"""`auditlib init`: a commented audit file, drafted from a data file's own columns."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent, wrap

from auditlib.disclosure import for_a_question, withheld
from auditlib.disk import relative
from auditlib.errors import InputError
from auditlib.intake.answers import legend, needs_no_setting
from auditlib.intake.directions import is_plain_gain, is_standard_score
from auditlib.intake.draft_files import Drafted, arranged
from auditlib.intake.labels import GroupReader
from auditlib.intake.numbers import is_number
from auditlib.intake.preview import Preview
from auditlib.results.questions import listing
from auditlib.settings.columns import Attribute
from auditlib.settings.described import setting
from auditlib.settings.framework import Characteristic, Framework, load_framework
from auditlib.settings.vocabulary import key, vocabulary


def draft_audit(
    files: Sequence[str], out: Path, framework: str | None, sheet: str | None = None
) -> str:
    """The text of an audit file that is to be saved as `out`."""
    main, joins = arranged(files, sheet) if files else (None, [])
    found = main.found if main else None
    if framework is None:
        city = found is not None and {"sex", "race_ethnicity"} <= set(found.attributes)
        framework = vocabulary().drafts["sex_and_race" if city else "otherwise"]
    law = load_framework(framework)
    if not found and law.mode == "quantitative":
        raise InputError(f"{law.name} needs records. Name the data file: `auditlib init DATA`.")

    def from_here(path: str) -> str:
        return _text(relative(Path(path), out.parent).as_posix())

    named = from_here(framework) if framework.lower().endswith((".yml", ".yaml")) else law.id
    source = [f"  path: {from_here(main.path)}"] if main else []
    source += [f"  sheet: {_text(sheet)}"] if sheet else []
    source += ["  join:"] if joins else []
    source += [line for own in joins for line in _join(own, from_here(own.path))]
    lines = [
        "# An auditlib audit file. Blank keys are ignored; lines that start with # are questions.",
        f"framework: {named}  # `auditlib frameworks` lists the others",
        *_statements(law),
        *(data_lines(found, source, law) if found else []),
        *_obligations(law),
    ]
    return "\n".join(lines) + "\n"


def _text(value: str) -> str:
    """Any text as a YAML value. JSON's strings are YAML's too."""
    plain = value.replace("_", "").replace(".", "").replace("/", "").isalnum() and value != "null"
    return value if plain else json.dumps(value, ensure_ascii=False)


def _printable(people: Mapping[str, int]) -> list[str]:
    """The draft's comments are copied into the bundle."""
    rare = withheld(people)
    return for_a_question({text: n for text, n in people.items() if text not in rare})


def _asked(key: str) -> Iterator[str]:
    """A setting's line, with its description and choices. A block's parts follow it."""
    own, margin = setting(key), "  " * key.count(".")
    choices = f"({', '.join(own.choices)})" if own.choices else ""
    said = "" if own.parts else f"{own.advice} {choices}".strip()
    yield f"{margin}{own.name}:{f'  # {said}' if said else ''}"
    for name in (name for name, part in own.parts.items() if not part.parts):
        yield from _asked(f"{key}.{name}")


def _offered(key: str, form: str) -> str:
    """A setting that is left out until it is wanted."""
    return f"# {key}: {form}  # {setting(key).advice}"


def _statements(law: Framework) -> Iterator[str]:
    yield from [*_asked("title"), f"client:  # the {law.wording.client.lower()}", ""]
    yield from [*_asked("system"), "", *_asked("auditor")]


def _join(join: Drafted, path: str) -> Iterator[str]:
    yield f"    - path: {path}"
    if not join.keys:
        yield "      key:  # WHICH COLUMN do the two files share?"
        return
    yield f"      key: {_text(join.keys[0])}"
    if key(join.keys[0]) != key(join.keys[1]):
        yield f"      its_key: {_text(join.keys[1])}"


def data_lines(found: Preview, source: Sequence[str], law: Framework) -> Iterator[str]:
    """`source` are the lines that name the files."""
    roles = {role: _text(column) for role, column in found.roles.items()}
    yield from ["", "data:", *source]
    yield from (f"  {role}: {roles[role]}" for role in ("id", "date", "count") if role in roles)
    if "date" not in roles:
        yield "  # When were these decisions made?"
        yield "  # period: {start: YYYY-MM-DD, end: YYYY-MM-DD}"
    for name in ("source", "kind", "explanation"):
        yield from _asked(f"data.{name}")

    yield from ["", "attributes:  # protected attribute: column"]
    for name in found.attributes:
        yield from _attribute(found, name, law.attributes.get(name, Characteristic()))
    if "born" in roles and "age" not in found.attributes:
        bands = law.attributes.get("age", Characteristic()).bands
        yield from ["  age:", f"    born: {roles['born']}", *([] if bands else ["    bands: [40]"])]
        yield from [] if "date" in roles else [f"    at:  # {setting('attributes.age.at').advice}"]
    required = [name for name, own in law.attributes.items() if own.required]
    for name in required or ([] if found.attributes else ["sex"]):
        if name not in found.attributes and not (name == "age" and "born" in roles):
            yield f"  # {name}: WHICH COLUMN?"

    yield ""
    if found.tools:
        yield f"tools:  # each has its own rows, by {roles['tool']}"
    for name, own in found.tools.items():
        yield from [f"  - name: {_text(name)}", f"    where: {{{roles['tool']}: {_text(name)}}}"]
        yield from (indent(line, "    ") for line in _outcomes(own) if not line.startswith("#"))
    yield from () if found.tools else _outcomes(found)
    yield from (_offered(name, "[WHICH COLUMNS?]") for name in ("controls", "search"))
    by = f"by: {roles['by']}" if "by" in roles else "# by: WHICH COLUMN"
    yield f"{by}  # repeats the tables within each job"
    yield from _asked("exclusion_reason")

    used = {*found.attributes.values(), *found.roles.values()}
    used |= {column for own in found.tools.values() for column in own.roles.values()}
    if rest := [name for name in found.values if name not in used]:
        yield from ["", "# Is any of these columns an attribute, an outcome, a stage or the job?"]
        for name in rest[:50]:
            values = _printable({text: found.counts[name][text] for text in found.spellings(name)})
            few = 0 < len(values) <= len(found.spellings(name)) <= 8 and name not in found.personal
            shown = f": {', '.join(_text(v[:30]) for v in values)}" if few else ""
            yield f"#   {_text(name)}{shown}"


def _outcomes(found: Preview) -> Iterator[str]:
    """A direction is written only where it is known."""
    roles = {role: _text(column) for role, column in found.roles.items()}
    yield from _yes_no(found, "decision", "the tool's yes/no decision")
    yield from _yes_no(found, "truth", "the ground truth")
    if "score" in roles:
        yield from ["score:", f"  column: {roles['score']}"]
        if key(found.roles["score"]) not in vocabulary().columns["score"]:
            yield "  # Is that the tool's own score? If the tool only reads it, delete this block."
        yield from _asked("score.cutoff")
        yield _direction(is_standard_score(found.roles["score"]))
    else:
        yield "# score: {column: WHICH COLUMN holds a score, if any?}"
    if "tiers" in roles and len(classes := sorted(found.spellings(found.roles["tiers"]))) <= 20:
        yield from ["tiers:", f"  column: {roles['tiers']}"]
        yield "  # Are the classes ranked? Then list them best first, or they give no findings."
        yield f"  # order: [{', '.join(map(_text, classes))}]"
    else:
        yield "# tiers: {column: WHICH COLUMN holds classes, if any?, order: [best, next, worst]}"
    if "amount" in roles and "decision" not in roles:  # beside a decision, it may be an input
        yield from ["amount:", f"  column: {roles['amount']}", *_asked("amount.unit")]
        yield _direction(is_plain_gain(found.roles["amount"]))
        yield "  # times: {column: WHICH COLUMN has the basis?, values: {Hourly: 2080, Annual: 1}}"
        yield "  # per: WHICH COLUMN has the share of full time?"
    else:
        yield _offered("amount", f"{{column: {roles.get('amount', 'WHICH COLUMN?')}}}")


def _direction(known: bool) -> str:
    return f"  higher_is_better: {'true' if known else ' # true or false?'}"


def _yes_no(found: Preview, role: str, question: str) -> Iterator[str]:
    if role not in found.roles:
        yield f"# {role}: {{column: WHICH COLUMN holds {question}, if any?}}"
        return
    yield from [f"{role}:", f"  column: {_text(found.roles[role])}"]
    column = found.roles[role]
    values = found.spellings(column)
    if not all(map(needs_no_setting, values)):
        shown = listing(_printable({text: found.counts[column][text] for text in values}))
        yield from (f"  # {line}" for line in wrap(legend(column), 94))
        yield f"  positive:  # which of these mean yes? {shown}"
        yield "  negative:  # which mean no?"
        yield "  unknown:  # which mean neither, such as a withdrawal?"
    yield "  favourable:  # true if yes is good news, else false"


def _attribute(found: Preview, name: str, law: Characteristic) -> Iterator[str]:
    """Its column, and the answers to fill in for any label that would be a question."""
    column, own = found.attributes[name], dict[str, str]()
    if name == "race_ethnicity" and "hispanic" in found.roles:
        own["hispanic"] = _text(found.roles["hispanic"])
    counts, values = found.counts[column], found.spellings(column)
    if name == "age" and not law.bands and 2 * sum(map(is_number, values)) > len(values):
        own["bands"] = "[40]"
    reader = GroupReader(name, Attribute(column=column), law)
    if reader.edges or "bands" in own:
        values = [text for text in values if not is_number(text)]
    doubtful = {text: counts[text] for text in reader.doubtful(values)}
    if "hispanic" in own:
        answers = found.counts[found.roles["hispanic"]].items()
        doubtful |= {text: n for text, n in answers if reader.ethnicity(text) == "?"}
    if not doubtful:
        more = "".join(f", {part}: {value}" for part, value in own.items())
        yield f"  {name}: " + (f"{{column: {_text(column)}{more}}}" if own else _text(column))
        return
    yield from [f"  {name}:", f"    column: {_text(column)}"]
    yield from (f"    {part}: {value}" for part, value in own.items())
    shown = listing(_printable(doubtful)).replace("[]", "rare values, which `check` finds")
    yield f"    # Not recognised: {shown}"
    yield "    unknown:  # which of them mean unknown?"
    yield "    keep:  # which are groups of their own?"
    yield "    labels:  # which are spellings of a group? As in {Its label: [a spelling]}"


def _obligations(law: Framework) -> Iterator[str]:
    if law.obligations:
        yield from ["", "obligations:  # status: met, partly met, not met or not applicable"]
    for obligation in law.obligations:
        note = " The results answer this where they can." if obligation.computed else ""
        question = f"{obligation.question} ({obligation.citation}){note}"
        yield from (f"  # {line}" for line in wrap(question, 94))
        yield from [f"  {obligation.id}:", "    status:", "    statement:", "    evidence:"]
    if law.mode != "quantitative":
        yield from ["", *_asked("risk")]
        kinds = ", ".join(setting("risk.mitigations.kind").choices)
        yield f"  mitigations:  # kinds: {kinds}"
        yield "  #   - {name: ..., kind: process, description: ..., effect: ...}"
