"""Verifying and listing bundles, including one saved by the first release."""

import json
import shutil

import jsonschema
import nbformat
import pytest
from helpers import Run, command, edit_json, forge, gate, lower_womens_ratio

from auditlib.disk import sha256
from auditlib.publish import verify
from auditlib.publish.manifest import file_faults, litter, program_digests
from auditlib.resources import MASTER
from auditlib.results.saved import SavedResults
from auditlib.schemas import schema
from auditlib.stored.results import read_results

pytestmark = pytest.mark.usefixtures("no_kernel")


def test_a_bundle_of_the_first_release_can_be_read_verified_rerun_and_compared(saved, capsys):
    jsonschema.validate(
        json.loads((saved / "results.json").read_text("utf-8")), schema("results-1")
    )
    status, out = command(
        capsys, "verify", saved, "--rerun", "--digest", sha256(saved / "manifest.json")
    )
    assert (status, "figures match" in out) == (0, True)
    today = SavedResults.model_validate(Run(saved.with_name("audit.yml")).results)
    assert gate(read_results(saved), today, tolerance=0).answer == "passed"


@pytest.mark.parametrize(
    ("tamper", "message"),
    [
        (lambda b: (b / "report.pdf").write_bytes(b"x"), "report.pdf is changed"),
        (lambda b: (b / "audit.yml").unlink(), "audit.yml is missing"),
        (lambda b: (b / "extra.txt").touch(), "extra.txt is added"),
        (lambda b: (b / "manifest.json").unlink(), "manifest.json is missing"),
        (lambda b: (b / "manifest.json").write_text("{"), "manifest.json is damaged"),
        (
            lambda b: edit_json(b / "manifest.json", lambda m: m["outputs"].clear()),
            "results.json is added",
        ),
    ],
)
def test_each_kind_of_tampering_is_named(saved, capsys, tamper, message):
    tamper(saved)
    status, out = command(capsys, "verify", saved)
    assert (status, message in out) == (1, True)
    assert '"status": "damaged"' in command(capsys, "list", saved.parent, "--json")[1]


def test_a_forged_manifest_is_caught_by_the_digest_and_by_a_rerun(saved, capsys, monkeypatch):
    digest, manifest = (
        sha256(saved / "manifest.json"),
        json.loads((saved / "manifest.json").read_text()),
    )
    forge(saved, lower_womens_ratio)
    assert command(capsys, "verify", saved)[0] == 0
    assert command(capsys, "verify", saved, "--digest", digest)[0] == 1

    monkeypatch.setattr(verify, "program_digests", dict)
    monkeypatch.setattr(verify, "package_versions", lambda: manifest["versions"])
    status, out = command(capsys, "verify", saved, "--rerun")
    assert (status, "is 0.5 in the bundle" in out, "Cause: edited results" in out) == (
        1,
        True,
        True,
    )
    monkeypatch.setattr(verify, "package_versions", lambda: manifest["versions"] | {"scipy": "9"})
    assert "Likely cause: other versions" in command(capsys, "verify", saved, "--rerun")[1]


def test_a_moved_bundle_needs_its_data_and_other_data_is_named(saved, tmp_path, capsys):
    moved = shutil.move(saved, tmp_path / "moved")
    status, out = command(capsys, "verify", moved, "--rerun")
    assert (status, "--data" in out) == (2, True)
    other = tmp_path / "other.csv"
    other.write_text(saved.with_name("counts.csv").read_text().replace(",30\n", ",31\n"))
    status, out = command(capsys, "verify", moved, "--rerun", "--data", other)
    assert (status, "Cause: other data" in out) == (1, True)


def test_list_shows_each_status_and_sorts(saved, capsys):
    changes = {
        "old": {"expires": "2020-01-01", "flags": 7},
        "done": {"status": "final", "flags": 3},
    }
    for name, change in changes.items():
        forge(
            shutil.copytree(saved, saved.with_name(name)),
            lambda results, c=change: results.update(c),
        )
    listed = json.loads(
        command(capsys, "list", saved.parent, "--sort", "flags", "--reverse", "--json")[1]
    )
    assert [(e["bundle"], e["status"]) for e in listed] == [
        ("old", "expired"),
        ("done", "final"),
        ("bundle", "draft"),
    ]
    assert "Saved by the first release" in command(capsys, "list", saved.parent)[1]


def test_a_notebook_saved_unedited_and_a_mark_of_windows_are_no_damage(example_bundle, tmp_path):
    bundle = shutil.copytree(example_bundle, tmp_path / "b")
    notebook = nbformat.read(bundle / "report.ipynb", 4)
    notebook.metadata["language_info"]["version"] = "3.99"
    nbformat.write(notebook, bundle / "report.ipynb")
    (bundle / "report.pdf:Zone.Identifier").write_text("[ZoneTransfer]")
    assert (file_faults(bundle), litter(bundle)) == ([], ["report.pdf:Zone.Identifier"])
    notebook.cells[-1].source += " "
    nbformat.write(notebook, bundle / "report.ipynb")
    assert file_faults(bundle)[0].startswith("report.ipynb is changed")


def test_windows_line_ends_leave_the_programs_digest_alone(tmp_path, monkeypatch):
    before = program_digests()
    (tmp_path / "master").write_bytes(MASTER.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setattr("auditlib.publish.manifest.MASTER", tmp_path / "master")
    assert program_digests() == before
