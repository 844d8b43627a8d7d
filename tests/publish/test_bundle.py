"""The real command, with a real kernel: what a bundle holds, and what can go wrong on the way."""

import csv
import errno
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import nbformat
import openpyxl
import pandas as pd
import psutil
import pytest
from helpers import ROOT, Run, command, executed_here, figure, pdf_pages, write_audit
from pypdf import PdfReader

from auditlib.cli import main
from auditlib.disk import sha256, write_folder
from auditlib.errors import InputError
from auditlib.publish import bundle as bundles
from auditlib.publish.listing import list_bundles
from auditlib.resources import DEFAULT_AUDIT, EXAMPLES, FRAMEWORKS, MASTER
from auditlib.results import fonts
from auditlib.schemas import schema

COMMAND = [sys.executable, "-m", "auditlib"]
QUICK = EXAMPLES / "hiring_checklist" / "audit.yml"


def results_of(bundle):
    return json.loads((bundle / "results.json").read_text("utf-8"))


def test_every_format_shows_the_figure_that_pandas_gives(example_bundle):
    frame = pd.read_csv(DEFAULT_AUDIT.with_name("applicants.csv"))
    women = frame.advanced[frame.sex == "Female"] == "yes"
    results = results_of(example_bundle)
    jsonschema.validate(results, schema("results-1"))
    assert figure(results, "selection_rate", sex="Female")["value"] == women.mean()
    row = ["Female", f"{len(women):,}", f"{women.sum():,}", f"{women.mean():.1%}"]
    assert " ".join(row) in " ".join(pdf_pages(example_bundle / "report.pdf"))
    for name in ("report.html", "summary.html", "report.ipynb"):
        assert re.search("<[^%]*>".join(row), (example_bundle / name).read_text("utf-8"))
    assert len(pd.read_csv(example_bundle / "results.csv")) == len(results["estimates"])


def test_the_pdf_is_tagged_with_its_summary_first_and_its_figures_attached(example_bundle):
    pdf, pages = PdfReader(example_bundle / "report.pdf"), pdf_pages(example_bundle / "report.pdf")
    assert "/StructTreeRoot" in pdf.root_object
    assert pdf.attachments["results.json"] == [(example_bundle / "results.json").read_bytes()]
    assert pages[1].startswith("Summary") and "The auditor's opinion" in pages[0]
    assert f"Page 2 of {len(pages)}" in pages[1]
    assert results_of(example_bundle)["inputs"]["data"] in "".join(pages).replace(" ", "")
    assert len(pdf_pages(example_bundle / "summary.pdf")) <= 3


def test_a_bundle_holds_no_row_no_path_and_nothing_to_fetch(example_bundle):
    for path in (p for p in example_bundle.rglob("*.*") if p.suffix not in (".xlsx", ".png")):
        text = " ".join(pdf_pages(path)) if path.suffix == ".pdf" else path.read_text("utf-8")
        assert not re.search(r"C10\d{4}\b", text), path.name
        assert not re.search(
            rf"(?<!\.){re.escape(str(ROOT))}|{re.escape(str(example_bundle))}", text
        ), path.name
    html = (example_bundle / "report.html").read_text("utf-8")
    assert not re.search(r'<script|<link|(src|href)="(?!data:|#)|impact_ratios', html)


def test_the_reviewers_notebook_shows_the_summary_the_parameters_and_the_calls(example_bundle):
    notebook = nbformat.read(example_bundle / "report.ipynb", 4)
    nbformat.validate(notebook)
    sources = "\n".join(cell.source for cell in notebook.cells)
    assert "Summary" in str(notebook.cells[0].outputs)
    assert 'audit = "audit.yml"' in sources and "impact_ratios(" in sources
    assert 'framework = "nyc_ll144"' in sources and max(map(len, sources.splitlines())) <= 100
    assert "More than chance?" in str(notebook) and "Not yet judged" not in str(notebook)
    assert "sorted into classes" not in sources
    assert "data:image/png" in str(notebook) and "data:image/svg" not in str(notebook)


def test_the_same_inputs_give_the_same_bytes(example_bundle, capsys):
    assert main(["verify", str(example_bundle), "--rerun"]) == 0
    assert "So do the reports" in " ".join(capsys.readouterr().out.split())


def test_the_master_runs_under_plain_papermill_and_nbconvert(tmp_path):
    audit, law = EXAMPLES / "berkeley" / "audit.yml", FRAMEWORKS / "eeoc_guidelines.yml"
    run = [sys.executable, "-m", "papermill", MASTER, tmp_path / "out.ipynb", "-f", law]
    run.append("--no-request-save-on-cell-execute")
    subprocess.run([*run, "-p", "audit", audit], check=True, capture_output=True)
    convert = [sys.executable, "-m", "nbconvert", "--to", "auditlib_pdf", tmp_path / "out.ipynb"]
    subprocess.run(convert, check=True, capture_output=True)
    assert "Uniform Guidelines" in pdf_pages(tmp_path / "out.pdf")[0]
    assert '"output_type": "stream"' not in (tmp_path / "out.ipynb").read_text("utf-8")
    misspelt = subprocess.run([*run, "-p", "audti", audit], capture_output=True, text=True)
    assert misspelt.returncode == 1 and "not audti" in misspelt.stderr


def test_users_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    long = " ".join(f"word{i:02}" for i in range(28)) + " end."
    labels = [
        "<script>alert(1)</script>",
        "$65,000 … $280,000",
        "#let x",
        "=1+1",
        "*a*",
        "\\(x",
        long,
        "W" * 200,
        "张伟",
        "Ελένη",
        "مريم",
    ]
    frame = pd.DataFrame(
        [(label, h, h, h) for label in labels for h in (0, 1, 1) * 2],
        columns=["g", "hired", "s", "t"],
    )
    title = "<script>x</script> #let $a$ *b*"
    path = write_audit(tmp_path, frame, attributes={"g": "g"}, score="s", truth="t", title=title)
    for name, body in bundles.exports(Run(path, render=True).document).items():
        (tmp_path / name).write_bytes(body)

    pdf = "".join(pdf_pages(tmp_path / "report.pdf")).replace(" ", "")
    for text in [title, *labels[:8], "Ελένη", "[U+5F20][U+4F1F]"]:
        assert text.replace(" ", "") in pdf
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in html and "&lt;script&gt;" in html and "张伟" in html
    notebook = nbformat.read(tmp_path / "report.ipynb", 4)
    shown = "".join(o.data["text/html"] for c in notebook.cells for o in c.get("outputs", []))
    assert "<script" not in shown and "<span>$</span>65,000" in shown
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    sheet = openpyxl.load_workbook(tmp_path / "results.xlsx")["Selection rates"]
    assert {cell.value for cell in sheet["B"] if cell.data_type == "s"} == {"Group", *labels}
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_font_on_the_machine_is_used_for_a_script_that_ours_lack(monkeypatch):
    stix = fonts.bundled_fonts()[0].with_name("STIXGeneral.ttf")
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", lambda: [str(stix)])
    assert fonts.fonts_for("\N{MATHEMATICAL BOLD FRAKTUR CAPITAL A}张") == (
        [*fonts.bundled_fonts(), stix],
        {"张"},
    )


def test_a_fault_inside_the_notebook_is_one_message_and_no_bundle(tmp_path):
    path = write_audit(tmp_path, "Gender,hired\nF,1\n", attributes={"sex": "Gendr"})
    (tmp_path / "pandas.py").write_text("raise SystemExit('a file beside the data was run')")
    (tmp_path / "elsewhere").mkdir()
    done = subprocess.run(
        [*COMMAND, "run", path], cwd=tmp_path / "elsewhere", capture_output=True, text=True
    )
    assert done.returncode == 2
    assert 'Did you mean "Gender"?' in done.stderr and "Traceback" not in done.stderr
    assert not list((tmp_path / "elsewhere").iterdir())


def test_faults_found_before_the_notebook(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bundles, "executed", lambda *_: pytest.fail("the notebook was run"))
    (tmp_path / "kept.txt").write_text("mine")
    assert main(["run", str(QUICK), "--out", str(tmp_path)]) == 2
    assert main(["run", str(tmp_path / "absent.yml")]) == 2
    assert main(["run", str(QUICK), "--framework", "nyc"]) == 2
    assert re.search(r"(?s)never overwritten.*No such file.*no framework", capsys.readouterr().err)
    status, printed = command(capsys, "run", QUICK, "--out", tmp_path / "kept.txt" / "a" / "b")
    assert (status, "Cannot write in" in printed) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["kept.txt"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_a_run_that_is_stopped_leaves_no_kernel_and_no_bundle(tmp_path, how):
    def accept_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    process = psutil.Popen(
        [*COMMAND, "run", DEFAULT_AUDIT],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=accept_ctrl_c,
    )
    while not (kernels := [p for p in process.children() if p.memory_info().rss > 150e6]):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(how)
    errors = process.communicate(timeout=120)[1]
    # Python ends by the signal itself if it came during an `eval`. A shell shows both as 130.
    assert process.returncode in (128 + how, -how)
    assert how == signal.SIGKILL or (b"Stopped." in errors and b"Traceback" not in errors)
    _, alive = psutil.wait_procs(kernels, timeout=0.1)
    assert all(kernel.status() == psutil.STATUS_ZOMBIE for kernel in alive)
    assert not list(tmp_path.iterdir())


def test_a_stop_that_a_library_swallows_still_ends_the_run(monkeypatch, tmp_path):
    def run_audit(_, progress, **__):
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        progress("Writing the report")

    monkeypatch.setattr("auditlib.publish.bundle.run_audit", run_audit)
    assert main(["run", str(tmp_path / "audit.yml")]) == 130


def test_a_stop_that_a_library_wraps_is_still_a_stop(monkeypatch, capsys):
    def command(_):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            raise RuntimeError("as pydantic does while it builds a validator") from None

    monkeypatch.setattr("auditlib.cli.audits.run_command", command)
    assert main(["run", str(QUICK)]) == 130
    assert capsys.readouterr().err == "Stopped.\n"


FILES = {"results.json": b"{}", "report.pdf": b"%PDF"}


def test_a_full_disk_harms_nothing(tmp_path, monkeypatch, capsys):
    earlier = write_folder(tmp_path, ["a"], FILES, lambda _: {"manifest.json": b"first"})

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        write_folder(tmp_path, ["a", "b"], FILES)
    assert list(tmp_path.iterdir()) == [earlier]
    assert (earlier / "manifest.json").read_text() == "first"
    status, printed = command(capsys, "init", "--example", "hiring", "--out", tmp_path / "new")
    assert (status, "No space left" in printed, [*tmp_path.iterdir()]) == (2, True, [earlier])


def test_a_kill_while_writing_leaves_nothing_that_looks_whole(tmp_path):
    script = (
        "import os, pathlib, sys; from auditlib.disk import write_folder; "
        f"write_folder(pathlib.Path(sys.argv[1]), ['a'], {FILES}, lambda _: os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    [partial] = tmp_path.iterdir()
    assert list_bundles(tmp_path) == []
    assert main(["verify", str(partial)]) == 1


def test_two_runs_at_once_each_get_a_bundle(tmp_path):
    def run(_):
        return subprocess.run(
            [*COMMAND, "run", QUICK], cwd=tmp_path, capture_output=True
        ).returncode

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(run, range(2))) == [0, 0]
    assert [entry.status for entry in list_bundles(tmp_path / "outputs")] == ["final", "final"]


def test_a_path_and_an_id_stay_out_of_the_bundle_and_the_rerun_still_works(tmp_path, capsys):
    data = tmp_path / "secret" / "data.csv"
    data.parent.mkdir()
    data.write_text("id,sex,hired\na,F,1\nb,M,1\nc,M,0\nsecret-id,F,0\n")
    settings = {"id": "id", "where": {"id": {"exclude": "Secret-ID"}}}
    path = write_audit(tmp_path / "work", None, name=str(data), data=settings)
    bundle = bundles.run_audit(path, out=tmp_path / "b")
    assert results_of(bundle)["rows"]["analysed"] == 3
    assert not any(b"secret" in path.read_bytes().lower() for path in bundle.iterdir())
    assert main(["verify", str(bundle), "--rerun"]) == 0
    assert (
        main(
            ["verify", str(bundle), "--rerun", "--data", str(data.rename(tmp_path / "renamed.csv"))]
        )
        == 0
    )
    assert " ".join(capsys.readouterr().out.split()).count("So do the reports") == 2


def test_another_processors_last_digits_are_not_called_an_edit(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(bundles, "execute", executed_here)
    bundle = bundles.run_audit(
        write_audit(tmp_path, "sex,hired\nF,1\nM,1\nM,0\n"), out=tmp_path / "b"
    )
    results, manifest = results_of(bundle), json.loads((bundle / "manifest.json").read_text())
    results["estimates"][0]["low"] *= 1 + 1e-14
    (bundle / "results.json").write_text(json.dumps(results))
    manifest["outputs"]["results.json"] = sha256(bundle / "results.json")
    (bundle / "manifest.json").write_text(json.dumps(manifest))
    assert main(["verify", str(bundle), "--rerun"]) == 3
    assert "The figures agree" in " ".join(capsys.readouterr().out.split())
