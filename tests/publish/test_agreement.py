"""Forgeries whose hashes were updated to match, which only a rerun can find."""

import json
import shutil

import nbformat
import pytest
from helpers import command, edit_json, forge, records, rehash, write_audit
from pypdf import PdfWriter
from pypdf.annotations import Rectangle

from auditlib import run_audit
from auditlib.disk import sha256
from auditlib.publish import rerunning
from auditlib.publish.document import Document

pytestmark = pytest.mark.usefixtures("no_kernel")
PAYLOAD = "application/vnd.auditlib+json"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    frame = records({("F",): (300, 1000), ("M",): (500, 1000)}, "sex")
    path, kept = write_audit(folder, frame, data={"count": "n"}), []
    with pytest.MonkeyPatch.context() as patch:
        made = rerunning.executed
        patch.setattr(
            "auditlib.publish.bundle.executed", lambda *a: kept.append(made(*a)) or kept[0]
        )
        run_audit(path, out=folder / "bundle")
    return folder, kept[0].notebook


@pytest.fixture
def bundle(original, tmp_path, monkeypatch):
    """The rerun is the original's own run, which saves a kernel for each test."""
    monkeypatch.setattr(rerunning, "executed", lambda *_, **__: Document(original[1]))
    return shutil.copytree(original[0], tmp_path / "copy") / "bundle"


def replace(bundle, names, old, new):
    for name in names:
        text = (bundle / name).read_text("utf-8")
        assert old in text
        (bundle / name).write_text(text.replace(old, new), "utf-8")


def without_findings(results):
    results.update(findings=[], flags=0)


def in_the_notebook_too(bundle):
    notebook = nbformat.read(bundle / "report.ipynb", 4)
    notebook.cells[0].outputs[0].data[PAYLOAD][0]["results"] = (bundle / "results.json").read_text()
    nbformat.write(notebook, bundle / "report.ipynb")


def moved_a_little(results):
    results["findings"] = []
    results["estimates"][0]["value"] += 1e-12


def covered(bundle):
    pdf = PdfWriter(clone_from=bundle / "report.pdf")
    pdf.add_annotation(1, Rectangle((0, 0, 612, 792), interior_color="ffffff"))
    pdf.write(bundle / "report.pdf")


FORGERIES = {
    "a figure as the notebook shows it": lambda b: replace(
        b, ["report.ipynb"], ">30.0%<", ">45.0%<"
    ),
    "a figure all through the notebook": lambda b: replace(b, ["report.ipynb"], "30.0%", "45.0%"),
    "the notebook and the HTML": lambda b: replace(
        b, ["report.ipynb", "report.html"], "30.0%", "45.0%"
    ),
    "a flag in the HTML": lambda b: replace(b, ["report.html"], ">Flag<", ">Not flagged<"),
    "the CSV": lambda b: replace(b, ["results.csv"], ",0.6,", ",0.9,"),
    "the findings and flags": lambda b: forge(b, without_findings),
    "the findings, and a last digit": lambda b: forge(b, moved_a_little),
    "the findings everywhere": lambda b: (forge(b, moved_a_little), in_the_notebook_too(b)),
    "the draft's status": lambda b: forge(b, lambda results: results.update(status="final")),
    "an added page": lambda b: (
        (b / "addendum.html").touch(),
        edit_json(b / "manifest.json", lambda own: own["outputs"].update({"addendum.html": ""})),
    ),
    "a report taken out": lambda b: (
        (b / "report.html").unlink(),
        edit_json(b / "manifest.json", lambda own: own["outputs"].pop("report.html")),
    ),
    "a page of the PDF, covered": covered,
    "the PDF": lambda b: (b / "report.pdf").write_bytes(b"%PDF"),
}
DISGUISES = {
    "as it is": lambda manifest: None,
    "another library": lambda manifest: manifest["versions"].update(scipy="0"),
    "another auditlib": lambda manifest: manifest["inputs"].update(library="0"),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_forgery_fails_whatever_the_manifest_says_of_versions(bundle, capsys, forgery, disguise):
    FORGERIES[forgery](bundle)
    edit_json(bundle / "manifest.json", DISGUISES[disguise])
    rehash(bundle)
    status, printed = command(capsys, "verify", bundle, "--rerun")
    assert "So do the reports" not in printed
    assert status in ((1,) if disguise == "as it is" else (1, 3))


@pytest.mark.parametrize("disguise", DISGUISES)
def test_an_honest_bundle_passes(bundle, capsys, disguise):
    edit_json(bundle / "manifest.json", DISGUISES[disguise])
    status, printed = command(capsys, "verify", bundle, "--rerun")
    assert (status, "So do the reports and the notebook, in full" in printed) == (0, True)


def test_documents_that_differ_pass_only_if_something_vouches(bundle, capsys, tmp_path):
    replace(bundle, ["report.html"], "</main>", "</main> ")
    edit_json(bundle / "manifest.json", DISGUISES["another library"])
    rehash(bundle)
    status, printed = command(capsys, "verify", bundle, "--rerun", "--out", tmp_path / "fresh")
    assert (status, "nothing vouches" in printed) == (3, True)
    assert (tmp_path / "fresh/report.pdf").read_bytes() == (bundle / "report.pdf").read_bytes()
    digest = sha256(bundle / "manifest.json")
    assert command(capsys, "verify", bundle, "--rerun", "--digest", digest)[0] == 0
    assert command(capsys, "verify", bundle, "--rerun", "--digest", digest[::-1])[0] == 1


def test_the_first_releases_findings_cannot_be_deleted_and_its_limits_are_said(saved, capsys):
    status, printed = command(capsys, "verify", saved, "--rerun")
    assert (status, "NOT checked: - Which findings are established" in printed) == (3, True)
    forge(saved, lambda results: results.update(findings=[]))
    status, printed = command(capsys, "verify", saved, "--rerun")
    assert (status, "lacks findings that its own figures call for" in printed) == (1, True)


def test_a_repeat_audit_is_checked_in_full_without_the_previous_bundle(saved, capsys):
    path = saved.with_name("audit.yml")
    path.write_text(path.read_text() + "\nprevious: bundle\n")
    later = run_audit(path, out=saved.with_name("later"))
    shutil.rmtree(saved)
    status, printed = command(capsys, "verify", later, "--rerun")
    assert (status, "in full" in printed, "NOT" in printed) == (0, True, False)


def test_files_left_by_editors_are_noted_and_are_no_fault(bundle, capsys):
    (bundle / ".ipynb_checkpoints").mkdir()
    for name in (".ipynb_checkpoints/report-checkpoint.ipynb", ".DS_Store", "~$results.xlsx"):
        (bundle / name).touch()
    status, printed = command(capsys, "verify", bundle)
    assert (status, '".DS_Store"' in printed, "report-checkpoint" in printed) == (0, True, True)
    assert json.loads(command(capsys, "list", bundle.parent, "--json")[1])[0]["status"] == "draft"
