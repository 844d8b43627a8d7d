"""Checking a bundle: its files against the manifest, and its figures against a fresh run."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from auditlib.errors import InputError
from auditlib.publish.bundle import executed, exports
from auditlib.publish.manifest import (
    MANIFEST,
    Manifest,
    package_versions,
    program_digests,
    read_manifest,
)
from auditlib.report.changes import name, who
from auditlib.results.figures import Estimate, defined
from auditlib.results.saved import read_results
from auditlib.settings.audit import load_audit
from auditlib.settings.loading import read_yaml
from auditlib.settings.paths import with_paths
from auditlib.settings.probe import Probe
from auditlib.stats.intervals import ALPHA
from auditlib.text.measures.effects import DIFFERING


def rerun_faults(bundle: Path, data: Path | None = None) -> tuple[list[str], str]:
    """Run the installed master on the bundle's settings. Returns what differs, and a conclusion.

    Only the bundle's two YAML files are read, as data. Its notebook is never executed.
    """
    manifest, saved = read_manifest(bundle), read_results(bundle)
    content = _located(bundle, manifest, data)
    content["date"] = str(saved.date)
    with tempfile.TemporaryDirectory() as folder:
        if data and data.is_file() and len(saved.files) == 1:  # the report prints the file's name
            link = Path(folder, "data", Path(saved.files[0]["name"]).stem + data.suffix)
            link.parent.mkdir()
            link.symlink_to(data.resolve())
            content["data"]["path"] = str(link)
        path = Path(folder, "audit.yml")
        path.write_text(yaml.safe_dump(content, sort_keys=False), "utf-8")
        audit = load_audit(path, today=str(manifest.run_on))
        document = executed(audit, path, lambda step: None)
    fresh = document.results

    versions = package_versions()
    other = [
        f"{p} {v} then, {versions.get(p)} now"
        for p, v in manifest.versions.items()
        if versions.get(p) != v
    ]
    if any(manifest.inputs.get(part) != digest for part, digest in program_digests().items()):
        other.append("auditlib's own code")
    estimates = [Estimate(**e) for e in fresh["estimates"]]
    stricter = _no_longer_clear(saved.estimates, estimates) if saved.metrics is None else {}
    estimates = [stricter.get(e.key, e) for e in estimates]
    faults = list(_figure_faults(saved.estimates, estimates, exact=not other))
    rows = saved.rows.model_dump(exclude_none=True)
    if any(fresh["rows"].get(name) != count for name, count in rows.items()):
        faults.append(f"The counts of people were {rows}, and are now {fresh['rows']}.")
    if saved.flags != fresh["flags"]:
        faults.append(f"The flagged groups were {saved.flags}, and are now {fresh['flags']}.")
    inputs = [role for role, digest in saved.inputs.items() if fresh["inputs"].get(role) != digest]
    if inputs:
        same = (
            ""
            if faults
            else " Every figure matches all the same; a file may have been saved again."
        )
        digests = [file["sha256"] for file in fresh.get("files", [])]
        gone = [file["name"] for file in saved.files if file["sha256"] not in digests]
        which = f" ({', '.join(gone)})" if gone and saved.files[1:] else ""
        faults.insert(0, f"The fingerprint differs for: {', '.join(inputs)}{which}.")
        return faults, f"Cause: other data. These are not the files that were audited.{same}"
    if other:
        why = f"Other versions are installed ({'; '.join(other)})"
        if faults:
            return (
                faults,
                f"Likely cause: other versions. {why}. Rerun with the manifest's to be sure.",
            )
        text = (
            f"All {len(saved.estimates):,} figures match. {why}, so the reports were NOT compared."
        )
        if names := "; ".join(f"{name(e)} for {who(e)}" for e in stricter.values()):
            text += f" By today's stricter rule, fewer effects are clear in: {names}."
        return [], text

    # With the same program and inputs, the documents must come out the same too.
    produced = {name: body for name, body in exports(document).items() if name != "report.ipynb"}
    compared = "So do the reports."
    if "previous" in read_yaml(bundle / "audit.yml") and "previous" not in content:
        produced = {"results.csv": produced["results.csv"]}
        compared = "The reports were NOT compared, since the previous audit's bundle is not here."
    elif saved.estimates != estimates and not faults:
        produced = {name: body for name, body in produced.items() if name.endswith(".html")}
        compared = (
            "So do the HTML reports. The figures' last digits differ, as they can on another "
            "processor, so the PDF and the results files were NOT compared byte for byte."
        )
    for file, body in produced.items():
        if not (bundle / file).is_file() or (bundle / file).read_bytes() != body:
            faults.append(f"{file} is not what these inputs produce.")
    if faults:
        return faults, "Cause: edited results. The data and the versions are the same."
    return [], f"All {len(saved.estimates):,} figures match. {compared}"


def _located(bundle: Path, manifest: Manifest, data: Path | None) -> dict[str, Any]:
    """The bundle's audit file, with each path leading to where the file is now."""
    content = read_yaml(bundle / "audit.yml")
    original = (bundle / (manifest.audit_file or MANIFEST)).resolve()
    folder, typed = original.parent, dict[str, str]()
    if data is not None and not data.is_file() and not data.is_dir() and "*" not in str(data):
        raise InputError(f"--data: there is no file or folder {data}.")
    if data is not None:
        folder = (data if data.is_dir() else data.parent).resolve()
    elif manifest.audit_file and original.is_file():
        # The bundle's copy keeps only the name of an absolute path. The original has the rest.
        with suppress(InputError):
            with_paths(read_yaml(original), lambda p: typed.setdefault(Path(p).name, p))
    elif "data" in content or "probe" in content:
        raise InputError("The original audit file is gone. Say where the data is with --data.")

    if "probe" in content:
        content["probe"].setdefault("transcript", Probe.model_fields["transcript"].default)

    def locate(path: str) -> str:
        return str(folder / Path(typed.get(path, path)).expanduser())

    content = with_paths(content, locate) | {"framework": str((bundle / "framework.yml").resolve())}
    if "data" in content:
        own = content["data"] if isinstance(content["data"], dict) else {"path": content["data"]}
        # A bundle must not be able to send a reviewer's machine to some scheduler.
        content["data"] = {key: value for key, value in own.items() if key != "scheduler"}
        if data is not None and not data.is_dir():
            content["data"]["path"] = str(data.resolve())
    if not Path(content.get("previous", ""), "results.json").is_file():
        content.pop("previous", None)
    return content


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
    """A later version may add figures and tests, so those count only with the same one."""
    before, after = ({e.key: e for e in estimates} for estimates in (saved, fresh))
    if len(before) < len(saved):
        yield "results.json lists a figure twice."
    for key, e in (before | after if exact else before).items():
        title = f"{name(e)} for {who(e)}"
        if key not in before or key not in after:
            yield f"{title} is only in the {'bundle' if key in before else 'rerun'}."
            continue
        a, b = vars(before[key]), vars(after[key])
        added = () if exact else ("family", *(f for f in ("p_value", "p_below") if a[f] is None))
        if field := next(
            (f for f in a if f not in ("reason", *added) and not _same(a[f], b[f])), None
        ):
            yield f"{title}: its {field} is {a[field]} in the bundle, and {b[field]} in the rerun."


def _same(a: object, b: object) -> bool:
    """Another processor can differ in the last digits."""
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-12)
    return a == b
