"""Checking a bundle against a fresh run, and saying exactly how far that went."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat

from auditlib.compare.join import name, who
from auditlib.publish import agreement
from auditlib.publish.agreement import same
from auditlib.publish.bundle import exports
from auditlib.publish.document import Document, every_block
from auditlib.publish.manifest import (
    PREVIOUS,
    SUPERSEDED,
    Manifest,
    package_versions,
    program_digests,
    read_manifest,
)
from auditlib.publish.rerunning import run_again
from auditlib.report.authored import Authored, copy_of, read_authored
from auditlib.report.superseded import superseded_files
from auditlib.results import words as w
from auditlib.results.claims import Finding, key_of
from auditlib.results.figures import Estimate
from auditlib.results.fonts import bundled_fonts, fonts_for
from auditlib.results.markdown import Block
from auditlib.results.saved import SavedResults
from auditlib.results.views import place
from auditlib.settings.loading import read_yaml, validate
from auditlib.settings.report import Report, with_files
from auditlib.stored.corrections import (
    Replay,
    findings_lacking,
    flags_otherwise,
    judged_otherwise,
    why_changed,
)
from auditlib.stored.results import read_results

_SECTIONS = "sections-code"
_CLOCK = re.compile(r"\b\d\d:\d\d:\d\d\b|\b[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4}")
"""As statsmodels prints the time of a fit."""
_PICTURED = "image", "chart", "attributed"
"""The last holds other blocks."""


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
    corrected = _check_results(found, bundle, saved, fresh.results, exact=program and whole)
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
    documents = Documents(bundle, manifest, fresh, bool(own_code), run_sections, bool(other))
    found.read("The notebook or a report", lambda: documents.faults(_authored(bundle, settings)))
    found.fresh, differing, unlike = fresh, documents.differing, documents.unlike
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
    found.identical, checked = not differing, len(saved.estimates) - corrected.total()
    found.conclusion = w.sentences(
        f"All {checked:,} figures match." if saved.estimates else "The results match.",
        f"{corrected.total():,} more have since been corrected or retired: no fault."
        if corrected
        else "",
        "" if differing else "So do the reports and the notebook, in full.",
        versions if other else "",
    )
    found.unchecked += [f"{w.counted(n, 'figure')}: {what}." for what, n in corrected.items()]
    if judged_otherwise(saved):
        found.unchecked.append("Which findings are established: that release's rules differed.")
    asked = {own["id"] for own in fresh.results["questions"]}
    if asked := asked - {own["id"] for own in saved.questions}:
        found.unchecked.append(f"What this release would also ask: {', '.join(sorted(asked))}.")
    return found


@dataclass
class Documents:
    """A bundle's notebook and reports, against those of its rerun."""

    bundle: Path
    manifest: Manifest
    fresh: Document
    has_sections: bool
    ran_sections: bool
    other_versions: bool
    differing: list[str] = field(default_factory=list)
    """The files that are not the same."""
    unlike: list[str] = field(default_factory=list)
    """The auditor's sections that now show something else."""

    def faults(self, authored: Authored) -> Iterator[str]:
        bundle, files = self.bundle, {*self.manifest.outputs}
        notebook = Document(nbformat.read(bundle / "report.ipynb", 4))
        if self.has_sections and self.ran_sections:
            self.unlike = _unlike_sections(notebook, self.fresh, pictures=not self.other_versions)
        yield from agreement.results_faults(bundle, notebook)
        yield from agreement.section_faults(notebook, authored)
        now = _with_sections_of(notebook, self.fresh) if self.has_sections else self.fresh
        produced = exports(now)
        replaced = superseded_files(bundle / SUPERSEDED) if "supersedes" in now.results else {}
        known = {
            *produced,
            *authored.copies,
            "audit.yml",
            "framework.yml",
            f"{PREVIOUS}/results.json",
            *(f"{SUPERSEDED}/{name}" for name in replaced),
        }
        yield from (
            f"{file} is not something that an audit produces." for file in sorted(files - known)
        )
        lacking = {*produced} - files - ({"results.xlsx"} if self.other_versions else set())
        yield from (f"{file} is missing." for file in sorted(lacking))
        self.differing = [f for f, body in produced.items() if not _is_the_same(bundle / f, body)]
        if self.other_versions or json.loads((bundle / "results.json").read_bytes()) != now.results:
            return
        ours = fonts_for(json.dumps(now.recorded(), ensure_ascii=False)) == (bundled_fonts(), set())
        for file in self.differing:
            if file not in lacking and (ours or not file.endswith((".pdf", ".ipynb"))):
                yield f"{file} is not what these inputs produce."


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
) -> Counter[str]:
    """results.json against the rerun's. Returns how many figures each correction accounts for."""
    replay, corrected = Replay(saved, [Estimate(**e) for e in fresh["estimates"]]), Counter[str]()
    if len({e.key for e in saved.estimates}) < len(saved.estimates):
        found.faults.append("results.json lists a figure twice.")
    for figure, fault in _figure_faults(saved.estimates, replay.now.values(), exact=exact):
        if figure and (what := why_changed(replay, figure)):
            corrected[what] += 1
        elif figure or not flags_otherwise(saved):
            found.faults.append(fault)
    rows = saved.rows.model_dump(exclude_none=True)
    if any(fresh["rows"].get(name) != count for name, count in rows.items()):
        found.faults.append(f"The counts of people were {rows}, and are now {fresh['rows']}.")
    if saved.flags != fresh["flags"] and not flags_otherwise(saved):
        found.faults.append(f"The flagged groups were {saved.flags}, and are now {fresh['flags']}.")
    found.faults += _finding_faults(saved, fresh)
    if exact and not found.faults:
        keys = agreement.differing(json.loads((bundle / "results.json").read_bytes()), fresh)
        if keys := [key for key in keys if key not in ("inputs", "files")]:  # see `_other_data`
            found.faults.append(f"results.json and the rerun disagree on: {', '.join(keys)}.")
    return corrected


def _finding_faults(saved: SavedResults, fresh: dict[str, Any]) -> Iterator[str]:
    """A later version may test more figures, so only findings on the bundle's own must be there."""
    kinds = "established", "possible"
    findings = [
        Finding(**{k: v for k, v in f.items() if k != "provisional"}) for f in fresh["findings"]
    ]
    findings = [f for f in findings if f.metric and f.certainty in kinds]
    if saved.status == "final" and fresh["missing"]:
        yield "The bundle is marked final, but the rerun is a draft."
    if judged_otherwise(saved):
        yield from findings_lacking(saved, findings)
        return
    then = {key_of(f): f.certainty for f in saved.findings if f.metric and f.certainty in kinds}
    now = {key_of(f): f.certainty for f in findings}
    for e in saved.estimates:
        if (a := then.get(e.key)) != (b := now.get(e.key)):
            verdicts = f"{a or 'absent'} in the bundle, and {b or 'absent'} in the rerun"
            yield f"{name(e)} for {who(e)}: its finding is {verdicts}."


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


def _figure_faults(
    saved: Iterable[Estimate], fresh: Iterable[Estimate], *, exact: bool
) -> Iterator[tuple[Estimate | None, str]]:
    """Each with the bundle's figure, if it has one. A later version may add figures and tests, so
    those count only with the same one, unless they are flags in the whole data."""
    before, after = ({e.key: e for e in estimates} for estimates in (saved, fresh))
    flagged = {
        key: e
        for key, e in after.items()
        if e.status == "flag" and e.family and not place(e.within)
    }
    for key, e in (before | (after if exact else flagged)).items():
        title = f"{name(e)} for {who(e)}"
        if key not in before or key not in after:
            yield (
                before.get(key),
                f"{title} is only in the {'bundle' if key in before else 'rerun'}.",
            )
            continue
        a, b = before[key].fields(), after[key].fields()
        added = (
            ()
            if exact
            else ("family", "chance", *(f for f in ("p_value", "p_below") if a[f] is None))
        )
        if field := next(
            (f for f in a if f not in ("reason", *added) and not same(a[f], b[f])), None
        ):
            yield (
                before[key],
                f"{title}: its {field} is {a[field]} in the bundle, and {b[field]} in the rerun.",
            )
