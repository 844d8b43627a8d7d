"""Checking a bundle against a fresh run, and saying exactly how far that went."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import nbformat

from auditlib.publish import agreement
from auditlib.publish.agreement import same
from auditlib.publish.bundle import exports
from auditlib.publish.document import Document, every_block
from auditlib.publish.earlier import still_shown
from auditlib.publish.manifest import (
    PREVIOUS,
    Manifest,
    package_versions,
    program_digests,
    read_manifest,
)
from auditlib.publish.rerunning import run_again
from auditlib.report.authored import Authored, copy_of, read_authored
from auditlib.report.changes import name, who
from auditlib.results import words as w
from auditlib.results.claims import key_of
from auditlib.results.figures import Estimate, defined, figure_key, place
from auditlib.results.fonts import bundled_fonts, fonts_for
from auditlib.results.markdown import Block
from auditlib.results.saved import SavedResults, read_results
from auditlib.settings.loading import read_yaml, validate
from auditlib.settings.report import Report, with_files
from auditlib.stats.intervals import ALPHA
from auditlib.text.measures.effects import DIFFERING

_SECTIONS = "sections-code"
_CLOCK = re.compile(r"\b\d\d:\d\d:\d\d\b|\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4}")
"""As statsmodels prints the time of a fit."""
_PICTURED = "image", "chart", "attributed"
"""The last holds other blocks."""
_SURE = 1e-4
"""Any release would have established a gap with this p-value."""


@dataclass
class Rerun:
    faults: list[str] = field(default_factory=list)
    conclusion: str = ""
    unchecked: list[str] = field(default_factory=list)
    fresh: Document | None = None
    """The rerun's own, if it was on the same data."""
    identical: bool = False
    """Whether the bundle's documents are those. If not, nothing is known of them."""

    def read(self, file: str, check: Callable[[], Iterable[str | None]]) -> None:
        try:
            self.faults += filter(None, check())
        except Exception:  # a forged or damaged file can fail anywhere in its parser
            self.faults.append(f"{file} cannot be read as part of a bundle.")


def rerun(bundle: Path, data: Path | None = None, *, run_sections: bool = False) -> Rerun:
    """Run the installed master on the bundle's settings. The bundle's notebook is never run."""
    manifest, saved, found = read_manifest(bundle), read_results(bundle), Rerun()
    settings = read_yaml(bundle / "audit.yml")
    fresh = run_again(bundle, manifest, saved, data, sections=run_sections)
    program = all(manifest.inputs.get(part) == own for part, own in program_digests().items())
    other = _other_versions(manifest) + ([] if program else ["auditlib's own code"])
    whole = "previous" in fresh.results or "previous" not in settings
    if not whole:
        found.unchecked.append(
            "What has changed since the previous audit, whose bundle is not here."
        )
    estimates = [Estimate(**e) for e in fresh.results["estimates"]]
    shown = saved if program else still_shown(saved, estimates)
    withheld = len(saved.estimates) - len(shown.estimates)
    stricter = _check_results(found, bundle, shown, fresh.results, exact=program and whole)
    if other_data := _other_data(saved, fresh.results):
        matching = " Every figure matches all the same; a file may have been saved again."
        cause = "Cause: other data. These are not the files that were audited."
        return Rerun([other_data, *found.faults], cause + ("" if found.faults else matching))

    own_code = isinstance(settings.get("report"), dict) and settings["report"].get("sections")
    if own_code and not run_sections:
        found.unchecked.append(
            "What the auditor's own sections compute. Their code was not run; if you trust it, add "
            "--run-sections."
        )
    authored = _authored(bundle, settings)
    differing, unlike = list[str](), list[str]()

    def documents() -> Iterator[str | None]:
        notebook = Document(nbformat.read(bundle / "report.ipynb", 4))
        if own_code and run_sections:
            unlike.extend(_unlike_sections(notebook, fresh, pictures=not other))
        yield from agreement.results_faults(bundle, notebook)
        yield from agreement.section_faults(notebook, authored)
        now = _with_sections_of(notebook, fresh) if own_code else fresh
        found.fresh, produced = fresh, exports(now)
        known = {
            *produced,
            *authored.copies,
            "audit.yml",
            "framework.yml",
            f"{PREVIOUS}/results.json",
        }
        yield from (
            f"{file} is not something that an audit produces."
            for file in sorted({*manifest.outputs} - known)
        )
        lacking = {*produced} - {*manifest.outputs} - ({"results.xlsx"} if not program else set())
        yield from (f"{file} is missing." for file in sorted(lacking))
        differing.extend(
            file for file, body in produced.items() if not _is_the_same(bundle / file, body)
        )
        if not other and json.loads((bundle / "results.json").read_bytes()) == now.results:
            ours = fonts_for(json.dumps(now.recorded(), ensure_ascii=False)) == (
                bundled_fonts(),
                set(),
            )
            yield from (
                f"{file} is not what these inputs produce."
                for file in differing
                if file not in lacking and (ours or not file.endswith((".pdf", ".ipynb")))
            )

    found.read("The notebook or a report", documents)
    versions = f"Other versions are installed ({'; '.join(other)})."
    if found.faults:
        found.conclusion = (
            f"Likely cause: other versions, unless the results were edited. {versions} Rerun with "
            "the manifest's to be sure."
            if other
            else "Cause: edited results. The data and the versions are the same."
        )
        return found
    if unlike:
        found.faults += [
            f'The auditor\'s section "{title}" now shows something else.' for title in unlike
        ]
        found.conclusion = (
            "The audit's own figures match. Either that output was edited, or the section depends "
            "on the time, on unseeded randomness, or on a file that has changed."
        )
        return found
    if own_code and run_sections and other:
        found.unchecked.append("The pictures in the auditor's own sections.")
    found.identical, checked = not differing, len(saved.estimates) - withheld
    found.conclusion = w.sentences(
        f"All {checked:,} figures match." if saved.estimates else "The results match.",
        f"{withheld:,} more are now withheld, merged or corrected: no fault." if withheld else "",
        "" if differing else "So do the reports and the notebook, in full.",
        versions if other else "",
        stricter,
    )
    if saved.metrics is None:
        found.unchecked.append(
            "Which findings are established: the first release's rules differed."
        )
    asked = {own["id"] for own in fresh.results["questions"]}
    if asked := asked - {own["id"] for own in saved.questions}:
        found.unchecked.append(f"What this release would also ask: {', '.join(sorted(asked))}.")
    return found


def _authored(bundle: Path, settings: dict[str, Any]) -> Authored:
    """The bundle's copies of the auditor's files, read as data."""
    report = with_files(settings.get("report", {}), copy_of)
    return read_authored(validate(Report, report, "audit.yml"), bundle)


def _other_versions(manifest: Manifest) -> list[str]:
    now = package_versions()
    return [
        f"{p} {v} then, {now.get(p)} now" for p, v in manifest.versions.items() if now.get(p) != v
    ]


def _other_data(saved: SavedResults, fresh: dict[str, Any]) -> str | None:
    if not (
        roles := [role for role, own in saved.inputs.items() if fresh["inputs"].get(role) != own]
    ):
        return None
    digests = [file["sha256"] for file in fresh.get("files", [])]
    gone = [file["name"] for file in saved.files if file["sha256"] not in digests]
    which = f" ({', '.join(gone)})" if gone and saved.files[1:] else ""
    return f"The fingerprint differs for: {', '.join(roles)}{which}."


def _check_results(
    found: Rerun, bundle: Path, saved: SavedResults, fresh: dict[str, Any], *, exact: bool
) -> str:
    """results.json against the rerun's. Returns a remark on verdicts that are only stricter now."""
    estimates = [Estimate(**e) for e in fresh["estimates"]]
    stricter = _no_longer_clear(saved.estimates, estimates) if saved.metrics is None else {}
    found.faults += _figure_faults(
        saved.estimates, [stricter.get(e.key, e) for e in estimates], exact=exact
    )
    rows = saved.rows.model_dump(exclude_none=True)
    if any(fresh["rows"].get(name) != count for name, count in rows.items()):
        found.faults.append(f"The counts of people were {rows}, and are now {fresh['rows']}.")
    if saved.flags != fresh["flags"]:
        found.faults.append(f"The flagged groups were {saved.flags}, and are now {fresh['flags']}.")
    found.faults += _finding_faults(saved, fresh)
    if exact and not found.faults:
        keys = agreement.differing(json.loads((bundle / "results.json").read_bytes()), fresh)
        if keys := [key for key in keys if key not in ("inputs", "files")]:  # see `_other_data`
            found.faults.append(f"results.json and the rerun disagree on: {', '.join(keys)}.")
    names = "; ".join(f"{name(e)} for {who(e)}" for e in stricter.values())
    return names and f"By today's stricter rule, fewer effects are clear in: {names}."


def _finding_faults(saved: SavedResults, fresh: dict[str, Any]) -> Iterator[str]:
    """A later version may test more figures, so only findings on the bundle's own must be there."""
    about = [
        f
        for f in fresh["findings"]
        if f["certainty"] in ("established", "possible") and "metric" in f
    ]
    now = {figure_key(f["metric"], f["group"], f["within"]): f for f in about}
    figures = {e.key for e in saved.estimates}
    if saved.metrics is None:  # the first release's findings name no figures
        kinds = {finding.certainty for finding in saved.findings}
        sure = any(
            now[key]["p_value"] < _SURE and not place(now[key]["within"])
            for key in figures & {*now}
        )
        if (sure and "established" not in kinds) or (
            fresh["flags"] and not kinds & {"established", "possible"}
        ):
            yield "The bundle lacks findings that its own figures call for."
        return
    then = {
        key_of(f): f.certainty
        for f in saved.findings
        if f.metric and f.certainty in ("established", "possible")
    }
    for e in saved.estimates:
        a, b = then.get(e.key), now.get(e.key, {}).get("certainty")
        if a != b:
            verdicts = f"{a or 'absent'} in the bundle, and {b or 'absent'} in the rerun"
            yield f"{name(e)} for {who(e)}: its finding is {verdicts}."
    if saved.status == "final" and fresh["missing"]:
        yield "The bundle is marked final, but the rerun is a draft."


def _unlike_sections(saved: Document, fresh: Document, *, pictures: bool) -> list[str]:
    def shown(document: Document) -> list[tuple[str, object]]:
        sections = (b for own in document.sections if own.part == "own" for b in own.as_auditors())
        said = (
            (
                b[0]["text"],
                json.dumps(b, sort_keys=True) if pictures else _without_pictures(b),
            )
            for b in sections
        )
        return [(title, _CLOCK.sub("", str(content))) for title, content in said]

    then, now = shown(saved), shown(fresh)
    return list(dict.fromkeys(own[0] for own in then + now if not (own in then and own in now)))


def _without_pictures(blocks: list[Block]) -> str:
    return json.dumps(
        [b for b in every_block(blocks) if b["kind"] not in _PICTURED], sort_keys=True
    )


def _with_sections_of(saved: Document, fresh: Document) -> Document:
    """The rerun, with the outputs of the auditor's sections taken from the bundle."""
    outputs = [own for cell in saved.notebook.cells if cell.id == _SECTIONS for own in cell.outputs]
    notebook = deepcopy(fresh.notebook)
    for cell in (cell for cell in notebook.cells if cell.id == _SECTIONS):
        cell.outputs = outputs
    return Document(notebook)


def _is_the_same(path: Path, body: bytes) -> bool:
    if not path.is_file() or path.suffix != ".ipynb":
        return path.is_file() and path.read_bytes() == body
    return _content(nbformat.read(path, 4)) == _content(nbformat.reads(body.decode(), 4))


def _content(notebook: nbformat.NotebookNode) -> list[tuple[str, object]]:
    """Each cell's source and outputs. The parameters name files, which may have been renamed."""

    def source(cell: nbformat.NotebookNode) -> str:
        return "" if "injected-parameters" in cell.metadata.get("tags", []) else cell.source

    return [
        (source(c), [o.get("data", o.get("text")) for o in c.get("outputs", [])])
        for c in notebook.cells
    ]


def _no_longer_clear(saved: list[Estimate], fresh: list[Estimate]) -> dict[object, Estimate]:
    """The first release gave text edits a whole 5%, which they now share with shortlists. These are
    the rerun's figures that differ only by that, each with its verdict as it was then."""
    before, found = (
        {e.key: e for e in saved if e.evidence == "clear_effect"},
        dict[object, Estimate](),
    )
    near = {e.key[1:] for e in fresh if e.p_value is not None and e.p_value < ALPHA}
    for e in (e for e in fresh if e.key in before and e.key[1:] in near):
        old = before[e.key]
        then = replace(e, evidence=old.evidence)
        if e.metric == DIFFERING.name and defined(old.value) > defined(e.value):
            then = replace(then, value=old.value, count=old.count)
        if then != e:
            found[e.key] = then
    return found


def _figure_faults(saved: list[Estimate], fresh: list[Estimate], *, exact: bool) -> Iterator[str]:
    """A later version may add figures and tests, so those count only with the same one,
    unless they are flags in the whole data."""
    before, after = ({e.key: e for e in estimates} for estimates in (saved, fresh))
    if len(before) < len(saved):
        yield "results.json lists a figure twice."
    flagged = {
        key: e
        for key, e in after.items()
        if e.status == "flag" and e.family and not place(e.within)
    }
    for key, e in (before | (after if exact else flagged)).items():
        title = f"{name(e)} for {who(e)}"
        if key not in before or key not in after:
            yield f"{title} is only in the {'bundle' if key in before else 'rerun'}."
            continue
        a, b = vars(before[key]), vars(after[key])
        added = () if exact else ("family", *(f for f in ("p_value", "p_below") if a[f] is None))
        if field := next(
            (f for f in a if f not in ("reason", *added) and not same(a[f], b[f])), None
        ):
            yield f"{title}: its {field} is {a[field]} in the bundle, and {b[field]} in the rerun."
