"""A page of every edit, and a sheet of every answer. Both hold the texts, so no bundle has them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal
from pathlib import Path

from markupsafe import escape

from auditlib.results.exhibits import Bullets, Exhibit, Heading, Paragraph, Place, Quotation
from auditlib.text.calls import Call
from auditlib.text.measures.examples import marked
from auditlib.text.plan import Asked, Contrast, Plan
from auditlib.text.responses import Response
from auditlib.text.sheets import write_new, write_sheet

_AS_WRITTEN = {"repeat": "Asked again", "order": "Options reversed"}
_HEAD = (
    '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{0}</title><meta http-equiv='
    "\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\"><style>"
    "body {{ font: 14px/1.4 system-ui, sans-serif; margin: 1rem }} figure {{ margin: 1rem 0 }} "
    ".versions {{ display: flex; flex-wrap: wrap; gap: 1rem }} "
    "blockquote {{ flex: 1 1 16rem; min-width: 0; margin: 0; "
    "padding: 0 .6rem; background: #f3f5f8; overflow-wrap: anywhere }}"
    "</style><h1>{0}</h1>"
)


def _edits(plan: Plan) -> list[Contrast]:
    """The tests of the auditor's own texts, without those that only pool others' versions."""
    own = (c for c in plan.contrasts if c.about["kind"] == "edit")
    return [c for c in own if not c.pools or "crossed" in c.about]


def write_page(plan: Plan, path: Path) -> None:
    shown: list[Exhibit] = [Paragraph("Each version is marked against the text as written.")]
    tests = {c.about["title"]: c.reasons for c in _edits(plan)} or {"Slates": plan.unranked}
    if skipped := [
        f"{title}: {count:,} of {len(reasons):,}. Each {why}."
        for title, reasons in tests.items()
        for why, count in Counter(filter(None, reasons)).most_common()
    ]:
        shown.append(Bullets(skipped, lead="Skipped"))
    if plan.texts.blanks:
        shown.append(Bullets(plan.texts.blanks, lead="With no text to read, so left out"))
    for i, entry in enumerate(plan.texts.entries):
        skips = {c.about["title"]: c.reasons[i] for c in _edits(plan) if c.reasons[i]}
        skips |= {"Slates": plan.unranked[i]} if plan.unranked and plan.unranked[i] else {}
        shown.append(Heading(entry.source, level=2))
        shown += [Paragraph(f"it {why}.", f"{title}, skipped:") for title, why in skips.items()]
        for title in dict.fromkeys(c.about["title"] for c in _edits(plan) if not c.reasons[i]):
            versions = _versions([c for c in _edits(plan) if c.about["title"] == title], i)
            quoted = [
                (name, marked(entry.text, own.texts[i] or "")[1], "") for name, own in versions
            ]
            shown.append(
                Place(title, [Quotation("", quoted[j : j + 3]) for j in range(0, len(quoted), 3)])
            )
    for number, slate in enumerate(plan.slates, 1):
        first, second = slate[0][0].prompt, slate[2][0].prompt
        turns = zip(("As dealt", "After one turn"), marked(first, second), strict=True)
        shown.append(Place(f"Slate {number}", [Quotation("", [(*own, "") for own in turns])]))
    body = "".join(exhibit._repr_html_() for exhibit in shown)
    write_new(path, _HEAD.format(escape(f"Every edit for {plan.caller.model.name}")) + body)


def _versions(test: list[Contrast], i: int) -> list[tuple[str, Asked]]:
    first = test[0]
    start = "As written" if first.about.get("added") else first.about["baseline"]
    labels = [start, *(c.about["group"] for c in test), "Control"]
    if first.about.get("backward", [False] * (i + 1))[i]:
        labels[:2] = labels[1::-1]
    asked = [first.reference, *(c.edited for c in test), first.control]
    return [(label, own) for label, own in zip(labels, asked, strict=True) if own.texts[i]]


def write_answers(plan: Plan, answers: Mapping[str, Response], path: Path) -> int:
    """A row for each version of each text or case. Returns how many there are."""
    rows = [
        (
            *about,
            str(call.repeat + 1),
            own.outcome,
            own.why,
            "" if own.choice is None else call.form.options[own.choice],
            *(None if n is None else Decimal(f"{n:.10g}") for n in (own.probability, own.score)),
            " ".join(str(i + 1) for i in own.order),
            own.reply,
            call.prompt,
        )
        for about, call in _calls(plan)
        for own in [answers[call.key]]
    ]
    header = "source test version repeat outcome why answer probability score order reply prompt"
    write_sheet(path, header.split(), rows)
    return len(rows)


def _calls(plan: Plan) -> Iterator[tuple[tuple[str, str, str], Call]]:
    tests = dict.fromkeys(c.about["test"] for c in _edits(plan))
    repeats = [c for c in plan.contrasts if c.about["kind"] in _AS_WRITTEN]
    for i, entry in enumerate(plan.texts.entries):
        yield from (((entry.source, "", "As written"), call) for call in plan.unchanged.calls[i])
        for c in repeats:
            label = _AS_WRITTEN[c.about["kind"]]
            yield from (((entry.source, "", label), call) for call in c.edited.calls[i])
        for test in tests:
            for label, asked in _versions([c for c in _edits(plan) if c.about["test"] == test], i):
                yield from (((entry.source, test, label), call) for call in asked.calls[i])
    others = (c for c in plan.contrasts if c.about["kind"] in ("red_team", "pairs", "stereotype"))
    versions = {
        asked: (c.about["test"], label)
        for c in others
        for asked, label in (
            (c.control, "Control"),
            (c.reference, c.about["baseline"]),
            (c.edited, c.about["group"]),
        )
    }
    for asked, about in versions.items():
        for i, calls in enumerate(asked.calls, 1):
            yield from (((f"case {i}", *about), call) for call in calls)
    for number, slate in enumerate(plan.slates, 1):
        for call, groups in slate:
            yield (
                (f"slate {number}", "names", "; ".join(" / ".join(g.values()) for g in groups)),
                call,
            )
