"""The workbook in real JupyterLab and Chromium."""

import io
import time

import pandas as pd
import pytest
from helpers import pdf_pages, unpacked_wheel
from playwright.sync_api import expect
from signing_support import PASSWORD, certificate
from workbench_lab import lab
from workbench_support import coded_workbook

from auditlib.publish.manifest import file_faults
from auditlib.resources import DEFAULT_AUDIT, NOTEBOOKS

TITLE = "Pay of $5 to $6 <b>"
RAN = """code => jupyterapp.shell.currentWidget.sessionContext.session.kernel
    .requestExecute({code}).done.then(reply => reply.content.status == "ok")"""
OPEN = """async path => {
    const opened = await jupyterapp.commands.execute("docmanager:open", {path});
    await Promise.all([opened.context.ready, opened.sessionContext.ready]);
}"""


def tab(book, title):
    book.locator(".lm-TabBar-tab", has_text=title).click()


def pdf_from(page, book):
    with page.expect_download() as download:
        book.get_by_role("link", name="PDF").first.click(modifiers=["Alt"])
    return pdf_pages(io.BytesIO(download.value.path().read_bytes()))


@pytest.mark.browser
def test_an_upload_becomes_a_pdf_and_the_cutoff_moves_the_table(tmp_path):
    people = pd.read_csv(DEFAULT_AUDIT.with_name("applicants.csv"), nrows=2000)
    people["notes"] = "x" * 6000  # 12 MB, which is over Jupyter's usual limit for an upload
    people.drop(columns="job").to_csv(tmp_path / "mine.csv", index=False)
    women = people[people.sex == "Female"]
    notebook = (NOTEBOOKS / "explore.ipynb").read_bytes()
    (tmp_path / "work").mkdir()

    with lab(tmp_path / "work", tmp_path / "home") as page:
        book = page.locator(".audit")

        def click(name):
            book.get_by_role("button", name=name, exact=True).click()

        [connection] = (tmp_path / "home" / "runtime").glob("kernel-*.json")
        assert "curve_secretkey" in connection.read_text(), "the kernel's traffic is encrypted"
        tab(book, "Set up an audit")
        book.get_by_label("Quantitative audit").select_option(index=0)
        click("Next step")
        book.get_by_label("Title", exact=True).fill(TITLE)
        click("Next step")
        with page.expect_file_chooser() as chooser:
            book.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(tmp_path / "mine.csv")
        expect(book.get_by_text("The first five rows")).to_be_visible()
        expect(book.get_by_role("button", name="Upload a file (1)")).to_be_visible()
        click("Next step")
        click("Save and run")
        assert TITLE in pdf_from(page, book)[0]

        click("Explore this audit")
        expect(book.get_by_role("heading", name=TITLE)).to_be_visible()
        book.get_by_label("Groups", exact=True).select_option(index=0)
        selected = book.locator("tr", has_text="Female").first.locator("td").nth(2)
        expect(selected).to_have_text(str((women.advanced == "yes").sum()))
        cutoff = book.get_by_label("Score cutoff", exact=True).first
        start = cutoff.input_value()
        book.locator(".widget-slider").first.click(position={"x": 40, "y": 14})
        expect(cutoff).not_to_have_value(start)
        expect(selected).to_have_text(str((women.model_score >= float(cutoff.input_value())).sum()))

        book.get_by_text("The Python for this table").click()
        click("Copy into a cell")
        expect(page.locator(".jp-CodeCell").last).to_contain_text("tally.with_cutoff(")

    assert (NOTEBOOKS / "explore.ipynb").read_bytes() == notebook


@pytest.mark.browser
def test_a_coded_excel_file_becomes_a_final_pdf_from_an_installed_package(tmp_path):
    coded_workbook(tmp_path / "export.xlsx")
    (tmp_path / "work").mkdir()
    site = unpacked_wheel(tmp_path)

    with lab(tmp_path / "work", tmp_path / "home", site) as page:
        book = page.locator(".audit")

        def click(name):
            book.get_by_role("button", name=name, exact=True).click()

        tab(book, "Set up an audit")
        frameworks = book.get_by_label("Quantitative audit")
        frameworks.focus()
        frameworks.select_option(label=frameworks.locator("option", has_text="Custom").inner_text())
        expect(book.get_by_label("Id, or your own file")).to_have_value("custom")
        expect(frameworks).to_be_focused()
        click("Next step")
        book.get_by_label("System name").fill("Screener")
        book.get_by_label("Auditor's name").press_sequentially("Half typed")
        deadline = time.monotonic() + 60
        kept = tmp_path / "work" / "audits" / ".draft.json"
        while "Half typed" not in kept.read_text() and time.monotonic() < deadline:
            page.wait_for_timeout(100)
        page.reload()
        expect(book.get_by_label("Auditor's name")).to_have_value("Half typed")
        page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(book.get_by_text("the draft that you had not yet saved")).to_be_visible()
        expect(book.get_by_label("Auditor's name")).to_have_value("Half typed")

        click("Next step")
        upload = book.get_by_role("button", name="Upload a file")
        expect(upload).to_be_in_viewport()
        with page.expect_file_chooser() as chooser:
            upload.click()
        chooser.value.set_files(tmp_path / "export.xlsx")
        book.get_by_label("Sheet “Applicants”").check()
        meanings = {"1": "Male", "2": "Female", "9": "Unknown", "Offer": "Yes", "Out": "No"}
        for text, meaning in (meanings | {"Withdrew": "Neither: leave them out"}).items():
            choice = book.get_by_label(f"“{text}” (")
            choice.select_option(label=meaning)
            expect(book.locator(".open").get_by_label(f"“{text}” (")).to_have_count(0)
        expect(book.locator(".values .open")).to_have_count(0)
        book.get_by_label("Reason to let it stand").first.fill("Last year's records.")
        click("Next step")
        expect(book.get_by_label("Threshold").last).to_be_in_viewport()
        click("Save and run")
        cover, front, *_ = pdf_from(page, book)
        assert "DRAFT" not in cover and "Half typed" in cover
        assert "Women were selected less often than men: 30.0% against 50.0%" in front
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        assert page.evaluate(RAN, f"import auditlib; assert {str(site)!r} in auditlib.__file__")

        certificate(tmp_path, "Firm")
        tab(book, "Past audits")
        book.get_by_text("Sign this bundle").click()
        book.get_by_label("Key file").fill(str(tmp_path / "Firm.p12"))
        book.get_by_label("Password or PIN").fill(PASSWORD)
        click("Sign")
        expect(book.get_by_role("link", name="PDF (signed)").last).to_be_visible()

        [report] = (tmp_path / "work").glob("outputs/*/report.ipynb")
        written = report.read_bytes()
        page.evaluate(OPEN, report.relative_to(tmp_path / "work").as_posix())
        page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        assert (report.read_bytes() == written, file_faults(report.parent)) == (False, [])

        page.evaluate(OPEN, "outputs/audit.ipynb")
        assert page.evaluate(RAN, "import os; assert os.path.isdir('audits')")
        formats = page.evaluate("jupyterapp.serviceManager.nbconvert.getExportFormats()")
        assert "pdf" not in formats and "auditlib_pdf" in formats


@pytest.mark.browser
def test_it_comes_back_from_a_reload_after_many_opens(tmp_path):
    (tmp_path / "work").mkdir()
    with lab(tmp_path / "work", tmp_path / "home") as page:
        book = page.locator(".audit")
        for name, title in [("berkeley", "Berkeley"), ("mortgage", "Mortgage")] * 7:
            book.get_by_label("Audit file").fill(f"Example: {name}")
            book.get_by_role("button", name="Open", exact=True).click()
            expect(book.get_by_role("heading", name=title)).to_be_visible()
        page.reload()
        expect(book.get_by_role("heading", name="Mortgage")).to_be_visible()
        book.get_by_text("Do groups get different amounts?").click()
        expect(book.get_by_role("columnheader", name="Median").first).to_be_visible()
