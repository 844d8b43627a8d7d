"""The auditor's own notebooks, in a real kernel, and each kind of output that they can give."""

import json
import shutil

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from helpers import Run, command, html_text, pdf_pages, records, rehash, write_audit, write_notebook
from pypdf import PdfReader

from auditlib import InputError, run_audit
from auditlib.disk import sha256
from auditlib.publish.outputs import converted

FRAME = records({("F",): (300, 1000), ("M",): (500, 1000)}, "sex")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sections")
    write_notebook(
        folder / "pay.ipynb",
        "# Pay\n\nWe looked at **pay** too.",
        "%matplotlib inline\nimport pandas as pd, seaborn as sns, matplotlib.pyplot as plt\n"
        f"open({str(folder / 'ran')!r}, 'w').close()\nprint('<b>printed</b>')",
        "frame = pd.read_csv('data.csv')\nframe.groupby('sex').n.sum().to_frame('people')",
        "pd.DataFrame({'step': [f'row {i}' for i in range(70)]})",
        "plt.plot([1, 2])",
        "sns.set_theme()\nsns.catplot(frame, x='sex', y='n')",
        "'hidden';",
        "mine = auditlib.impact_ratios(auditlib.selected(tally), 'sex', threshold=0.55)\nmine",
        "auditlib.judge(results['chance'])\nresults.clear()\naudit = results = None",
    )
    write_notebook(folder / "second.ipynb", "print(len(results) > 3, 'frame' in dir())")
    saved = nbformat.read(folder / "pay.ipynb", 4)
    saved.cells[1].outputs = [nbformat.v4.new_output("stream", text="an applicant's row")]
    nbformat.write(saved, folder / "pay.ipynb")
    report = {"sections": ["pay.ipynb", "second.ipynb"]}
    return run_audit(
        write_audit(folder, FRAME, data={"count": "n"}, report=report), out=folder / "b"
    )


def test_every_kind_of_output_reaches_the_html_and_the_pdf(bundle):
    html = (bundle / "report.html").read_text("utf-8")
    for text in (html_text(html), " ".join(pdf_pages(bundle / "report.pdf"))):
        own = text[text.rindex(". Pay The auditor's own section.") :]
        for words in ("We looked at pay too.", "<b>printed</b>", "sex people F 1000 M 1000"):
            assert words in own
        assert all(f"row {i} " in own for i in range(70))
        assert "Female 1,000 300 30.0% 0.60" in own and "Not judged:" in own
        assert ". second The auditor's own section" in own and "True False" in own
        assert not any(noise in text for noise in ("Line2D", "FacetGrid", "hidden", "read_csv"))
    assert len(BeautifulSoup(html, "html.parser").select(".attributed img")) == 2
    assert sum(len(page.images) for page in PdfReader(bundle / "report.pdf").pages) == 2


def test_a_section_changes_no_figure_or_finding(bundle):
    results = json.loads((bundle / "results.json").read_text("utf-8"))
    assert results == Run(bundle.with_name("audit.yml"), today=results["date"]).results


def test_the_manifest_covers_the_files_and_the_copy_has_no_saved_output(bundle):
    manifest = json.loads((bundle / "manifest.json").read_text())
    assert manifest["inputs"]["report.sections.0"] == sha256(bundle.with_name("pay.ipynb"))
    assert manifest["outputs"]["auditor/pay.ipynb"] == sha256(bundle / "auditor" / "pay.ipynb")
    assert "applicant's row" not in (bundle / "auditor" / "pay.ipynb").read_text()


def test_a_rerun_runs_the_bundles_code_only_when_asked(bundle, capsys):
    (ran := bundle.with_name("ran")).unlink()
    status, printed = command(capsys, "verify", bundle, "--rerun")
    assert (status, ran.exists(), "Their code was not run" in printed) == (0, False, True)
    status, printed = command(capsys, "verify", bundle, "--rerun", "--run-sections")
    assert (status, ran.exists(), "NOT checked" in printed) == (0, True, False)


@pytest.mark.parametrize(
    ("old", "new", "more"), [("range(70)", "range(7)", []), ("looked", "ran", ["--run-sections"])]
)
def test_an_edited_notebook_is_noticed(bundle, tmp_path, capsys, old, new, more):
    copy = shutil.copytree(bundle, tmp_path / "b")
    (path := copy / "auditor" / "pay.ipynb").write_text(path.read_text().replace(old, new))
    rehash(copy)
    assert command(capsys, "verify", copy, "--rerun", "--data", bundle.parent, *more)[0] == 1


def test_a_power_keeps_its_meaning_and_a_table_of_statsmodels_its_headings():
    [words] = shown(text_html="p = 10<sup>-5</sup>")
    [table] = shown(
        text_html="<table><tr><td></td><th>coef</th></tr><tr><th>x</th><td>1</td></tr></table>"
    )
    assert (words["text"], table["columns"]) == ("p = 10^(-5)", ["", "coef"])


def test_a_cell_that_fails_is_one_message_and_no_bundle(tmp_path, capsys):
    write_notebook(tmp_path / "s.ipynb", "# Title", "1 / 0")
    path = write_audit(tmp_path, FRAME, data={"count": "n"}, report={"sections": "s.ipynb"})
    status, printed = command(capsys, "run", path, "--out", tmp_path / "b")
    assert (status, (tmp_path / "b").exists()) == (2, False)
    assert printed.endswith("Error: s.ipynb, cell 2: ZeroDivisionError: division by zero")


def shown(**data):
    data = {name.replace("_", "/"): own for name, own in data.items()}
    output = nbformat.v4.new_output("display_data", {"text/plain": "x"} | data)
    return converted(output, "s.ipynb", ["Candidate ID"])


def test_a_table_with_two_levels_keeps_every_label():
    index = pd.MultiIndex.from_product([["a"], ["x", "y"]], names=["job", "sex"])
    columns = pd.MultiIndex.from_product([["pay"], ["mean", "max"]])
    [table] = shown(text_html=pd.DataFrame([[1.5, 2], [3, 4]], index, columns)._repr_html_())
    assert table["columns"] == ["job", "sex", "pay / mean", "pay / max"]
    assert table["rows"] == [["a", "x", "1.5", "2"], ["a", "y", "3.0", "4"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"application_vnd.jupyter.widget-view+json": {}}, "jupyter.widget-view"),
        ({"application_vnd.plotly.v1+json": {}, "text_html": "<div></div>"}, "plotly"),
        ({"text_html": "<script>draw()</script>"}, "HTML with <script>"),
        ({"text_latex": "$x$"}, "text/latex"),
        ({"text_plain": "<a.Model object at 0x7f00>"}, r"a bare object \(a.Model\)"),
        ({"image_png": "AAAA"}, "not a picture"),
        ({"text_html": pd.DataFrame({"a": range(99)})._repr_html_()}, "cut a table short"),
        ({"text_html": pd.DataFrame({"a": range(501)}).to_html()}, "501 rows"),
        ({"text_html": pd.DataFrame({"Candidate ID": [7]}).to_html()}, "identifies people"),
        ({"text_plain": str(pd.Series([7, 8], name="Candidate ID"))}, "identifies people"),
        ({"text_plain": "['a@example.com', 'b@example.com']"}, "e-mail addresses"),
        ({"text_plain": str(pd.DataFrame({"Candidate ID": [7, 8]}))}, "identifies people"),
    ],
)
def test_output_that_cannot_be_exported_is_an_error(data, message):
    with pytest.raises(InputError, match=f"s.ipynb: .*{message}"):
        shown(**data)
