"""The workbook in real JupyterLab and Chromium."""

import io

import pandas as pd
import pytest
from helpers import pdf_pages
from playwright.sync_api import expect
from workbench_lab import lab

from auditlib.resources import DEFAULT_AUDIT, NOTEBOOKS

TITLE = "Pay of $5 to $6 <b>"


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

        book.locator(".lm-TabBar-tab", has_text="Set up an audit").click()
        book.get_by_label("Quantitative audit").select_option(index=0)
        click("Next step")
        book.get_by_label("Title", exact=True).fill(TITLE)
        click("Next step")
        with page.expect_file_chooser() as chooser:
            book.get_by_role("button", name="Upload a file").click()
        chooser.value.set_files(tmp_path / "mine.csv")
        expect(book.get_by_text("The first five rows")).to_be_visible()
        click("Next step")
        click("Save and run")
        with page.expect_download() as download:
            book.get_by_role("link", name="PDF").first.click(modifiers=["Alt"])
        assert TITLE in pdf_pages(io.BytesIO(download.value.path().read_bytes()))[0]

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

    assert (NOTEBOOKS / "explore.ipynb").read_bytes() == notebook
